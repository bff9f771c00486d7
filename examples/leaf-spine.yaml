# DCTCP over ECMP. Halfway through, every leaf's marking threshold is lowered
# under traffic, and no frame is lost.
duration: 4ms
measure-from: 3ms
topology:
  leaf-spine: {leaves: 4, spines: 2, hosts-per-leaf: 4}
  speed: 100G
  switch: {config: configs/step-marking.yaml}
flows:
  shuffle: {from: h1..16, to: h1..16, pattern: permutation, transport: dctcp}
events:
  - at: 2ms
    configure:
      switch: leaf1..4
      config: {wred: {step: {min: 50KB, max: 50KB}}}
expect:
  drops: 0
  leaf1..4:*:q0:mean-bytes: < 70KB
  flow:shuffle:goodput: "> 500G"
