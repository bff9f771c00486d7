# Five switches in a ring, each host sending two hops clockwise. Every link's
# buffer waits for the next one's, and PFC locks the ring for good.
duration: 10ms
switches:
  s1..5:
    chip: tomahawk
    config:
      ports:
        all: {pfc: {priorities: [3]}}
hosts:
  h1..5: {}
links:
  - {ends: [s1..5:eth1, h1..5]}
  - {ends: [s1..4:eth2, s2..5:eth3]}
  - {ends: [s5:eth2, s1:eth3]}
flows:
  round: {from: h1..5, to: [h3..5, h1..2], transport: raw, dscp: 26}
expect:
  drops: 0
  deadlocks: 1
