# victim.yaml with ECN. The four senders slow down, the pauses stop, and the
# flow that shares their uplink runs at nearly its full rate.
duration: 40ms
measure-from: 20ms
switches:
  left: &switch
    chip: tomahawk
    config:
      wred:
        early: {min: 20KB, max: 200KB, probability: 10%, ecn: true}
      ports:
        all: {pfc: {priorities: [3]}, queues: {3: {wred: early}}}
  right: *switch
hosts:
  h1..4: {}
  bystander: {}
  slow: {}
  fast: {}
links:
  - {ends: [left:eth1..4, h1..4], speed: 40G}
  - {ends: [left:eth5, bystander], speed: 40G}
  - {ends: [left:eth6, right:eth1], speed: 100G}
  - {ends: [right:eth2, slow], speed: 25G}
  - {ends: [right:eth3, fast], speed: 40G}
flows:
  incast: {from: h1..4, to: slow, transport: dcqcn, dscp: 26}
  victim: {from: bystander, to: fast, transport: dcqcn, dscp: 26}
expect:
  drops: 0
  flow:victim:goodput: "> 30G"
