# A broken NIC pauses its port for 60 ms. The pauses spread across the fabric and
# stop a flow that never goes near it, until the watchdog drops what is stuck.
duration: 100ms
switches:
  left:
    chip: tomahawk
    preset: roce
  right:
    chip: tomahawk
    preset: roce
    config:
      ports:
        eth2..3: {pfc: {watchdog: {detection: 10ms, restoration: 10ms}}}
hosts:
  h1..2: {}
  broken: {}
  healthy: {}
links:
  - {ends: [left:eth1..2, h1..2], speed: 25G}
  - {ends: [left:eth3, right:eth1], speed: 100G}
  - {ends: [right:eth2..3, [broken, healthy]], speed: 25G}
flows:
  doomed: {from: h1, to: broken, transport: raw, dscp: 26, rate: 20G}
  innocent: {from: h2, to: healthy, transport: raw, dscp: 26, rate: 20G}
events:
  - {at: 10ms, pause-storm: {host: broken, priorities: [3], for: 60ms}}
expect:
  right:eth2:q3:storms: 1
  flow:innocent:drops: 0
  flow:innocent:goodput: "> 15G"
