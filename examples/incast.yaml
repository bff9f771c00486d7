# Sixteen RoCEv2 senders meet at one port. ECN slows them down, PFC covers the
# time that this takes, and nothing is lost.
duration: 50ms
switches:
  tor: {chip: tomahawk, preset: roce}
hosts:
  h1..16: {}
  sink: {}
links:
  - {ends: [tor:eth1..16, h1..16], speed: 100G}
  - {ends: [tor:eth17, sink], speed: 100G}
flows:
  incast: {from: h1..16, to: sink, transport: dcqcn, dscp: 26, size: 10MB}
expect:
  drops: 0
  pauses: "> 0"
  tor:eth17:q3:marked: "> 0"
  flow:incast:*:completion-time: < 50ms
