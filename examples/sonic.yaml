# A SONiC config, as it is, on a Tomahawk.
duration: 20ms
switches:
  tor:
    chip: tomahawk
    import: {sonic: [configs/config_db.json, configs/pg_profile_lookup.ini]}
hosts:
  h1..3: {}
  sink: {}
links:
  - {ends: [[tor:Ethernet0, tor:Ethernet4, tor:Ethernet8], h1..3], speed: 100G}
  - {ends: [tor:Ethernet12, sink], speed: 100G, length: 40m}
flows:
  storage: {from: h1..3, to: sink, transport: dcqcn, dscp: 26, size: 20MB}
expect:
  drops: 0
  pauses: "> 0"
  tor:Ethernet12:q3:marked: "> 0"
  flow:storage:completion-time: < 20ms
