hostname: leaf1
wred:
  ramp:
    points: {55%: 0%, 90%: 100%}
    shape: stepped
    averaging: 9
    red: {min: 10KB, max: 20KB, probability: 2.5%}
  roce: {min: 150KB, max: 1500KB, ecn: true, not-ect: queue}
maps:
  dscp-to-class:
    AZURE: {'0..2,8': 1, 3: 3}
  dscp-to-colour:
    drop: {10: yellow, 12: red}
buffers:
  pools:
    in: {direction: ingress, size: 12MiB, oversubscription: 2}
    out: {direction: egress, share: 80%}
  profiles:
    lossless: {pool: in, alpha: 1/8, lookup: {100G: {5m: {headroom: 50KB, xon: 18KB}}}}
    lossy: {pool: out, reserved: 1518B, alpha: unlimited}
  sonic-headroom: {}
ports:
  all: {speed: 25G, trust: dscp, maps: {dscp-to-class: AZURE}}
  eth1..2:
    vlans: {untagged: 10, tagged: [100..102, 200]}
    pfc: {priorities: [3, 4]}
    groups: {3..4: lossless}
    queues:
      0: {buffer: lossy, wred: ramp, weight: 14, min-rate: 1G, max-rate: 2.5G}
      3..4: {wred: roce}
  eth3:
    description: 'to spine: 1..2, left'
    addresses: [10.0.0.0/31, '2001:db8::1/64']
    neighbours: {10.0.0.1: '02:00:00:00:00:01', '2001:db8::a': '02:00:00:00:00:0a'}
    pause: both
    peer-delay: 1.5us
vlans:
  10: {learning: false, static-macs: {'02:00:00:00:01:0b': eth2}}
bridge: {ageing: 10s}
router: {mac: '02:00:00:00:ff:ff', ecmp-seed: 7, routes: {10.1.0.0/16: [10.0.0.1]}}
