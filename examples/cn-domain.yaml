# Three storage hosts run 802.1Qau congestion notification on priority 5, across
# two bridges. An old host sends at that priority too and will not slow down.
# LLDP tells it apart, and its port moves its frames to priority 4. To see what
# it does to the others when it gets in:
#
#   weir run examples/cn-domain.yaml --set switches.access.config.ports.eth4.cn.priorities.5.defense=disabled
duration: 200ms
measure-from: 100ms
forwarding: bridged
switches:
  access: {config: &domain {cn: {priorities: {5: {}}}, ports: {all: {queues: {5: {weight: 9}}}}}}
  core: {config: *domain}
hosts:
  h1..3: {cn: [5]}
  array: {cn: [5]}
  old: {}
links:
  - {ends: [access:eth1..3, h1..3], speed: 25G}
  - {ends: [access:eth4, old], speed: 25G}
  - {ends: [access:eth5, core:eth1], speed: 100G}
  - {ends: [core:eth2, array], speed: 25G}
flows:
  storage: {from: h1..3, to: array, transport: qcn, priority: 5}
  backup: {from: old, to: array, transport: raw, priority: 5, rate: 20G}
expect:
  access:eth1..3:p5:defense: interior-ready
  access:eth4:p5:defense: edge
  core:eth2:q5:drops: 0
  core:eth2:q5:mean-bytes: < 50KB
  flow:storage:goodput: "> 20G"
  flow:backup:cnms-received: 0
