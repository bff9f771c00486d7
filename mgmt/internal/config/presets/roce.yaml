# Lossless RoCEv2. Data is DSCP 26, so class 3, and CNPs are DSCP 48, so class 6.
wred:
  # PFC holds back what ignores ECN, so the lossless queue never drops it.
  roce: {min: 150KB, max: 1500KB, probability: 100%, ecn: true, not-ect: queue}
  roce-lossy: {min: 150KB, max: 1500KB, probability: 100%, ecn: true}
maps:
  class-to-queue:
    roce: {"0..2,4,5,7": 0, 3: 3, 6: 6}
  class-to-group:
    roce: {"0..2,4..7": 0, 3: 3}
buffers:
  pools:
    ingress: {direction: ingress, share: 50%}
    roce: {direction: ingress, share: 50%}
  profiles:
    roce: {pool: roce}
dcbx:
  applications: {udp: {4791: 3}}
ports:
  all:
    trust: dscp
    maps: {class-to-queue: roce, class-to-group: roce}
    pfc: {priorities: [3]}
    groups:
      3: {buffer: roce}
    queues:
      0: {wred: roce-lossy, scheduling: dwrr, weight: 50}
      3: {wred: roce, scheduling: dwrr, weight: 50}
      6: {scheduling: strict}
