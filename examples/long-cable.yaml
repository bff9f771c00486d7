# The switch is told that eth1's cable is 5 m long, and it is 2 km. When the far
# port stalls, more is on the wire than the headroom holds. To mend it:
#
#   weir run examples/long-cable.yaml --set switches.tor.config.ports.eth1.cable=2km --set expect.drops=0
duration: 5ms
switches:
  tor:
    config:
      ports:
        all: {pfc: {priorities: [3]}}
        eth1: {cable: 5m}
hosts:
  remote: {}
  sink: {}
links:
  - {ends: [tor:eth1, remote], speed: 400G, length: 2km}
  - {ends: [tor:eth2, sink], speed: 400G}
flows:
  backup: {from: remote, to: sink, transport: raw, dscp: 26, frames: 60000}
events:
  - {at: 100us, stop: tor:eth2}
  - {at: 1ms, resume: tor:eth2}
expect:
  tor:eth1:pauses-sent: "> 0"
  drops: "> 0"
