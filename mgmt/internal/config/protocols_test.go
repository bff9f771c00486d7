package config_test

import (
	"fmt"
	"testing"

	"github.com/weir-nos/weir/mgmt/internal/config"
	"github.com/weir-nos/weir/sai/units"
)

// protocols gives every setting of the protocols a value that is not its default.
const protocols = `
lldp: {interval: 5s, hold: 2, fast-interval: 2s, fast-count: 3, credit: 7, reinit-delay: 4s, max-neighbours: 9}
dcbx: {applications: {ethertype: {0: 1, 0x8906: 3, 0X88CC: 7}, udp: {4791: 3}, dscp: {63: 6}}}
cn: {enabled: false, cnm-priority: 7, priorities: {5: {}, 6: {defense: edge, alternate: 0, lldp: false}}}
watchdog: {poll: 5ms}
ports:
  eth1:
    pfc: {priorities: 3..4, watchdog: {action: alert, detection: 10ms, restoration: 5ms, priorities: 4}}
    lldp: {transmit: false}
    dcbx: {willing-pfc: true, willing-ets: true}
    cn: {priorities: {5: {alternate: 1}}}
    queues:
      5: {congestion-point: {set-point: 40KB, weight: -2, sample-base: 15KB, min-header: 64}}
      6: {congestion-point: {}}
  eth2: {lldp: {receive: false}, dcbx: {enabled: false}, pfc: {priorities: 3, watchdog: {}}}
`

func TestProtocolsAreDecoded(t *testing.T) {
	const s, ms = units.Second, units.Millisecond
	checkReadsBack(t, mustRead(t, protocols))
	c := mustResolve(t, protocols)
	checkEqual(t, "warnings", len(c.Warnings), 0)
	checkEqual(t, "LLDP", c.LLDP, config.LLDP{Interval: 5 * s, Hold: 2, FastInterval: 2 * s, FastCount: 3, Credit: 7, ReinitDelay: 4 * s, MaxNeighbours: 9})
	checkEqual(t, "applications", c.DCBX.Applications, map[config.Selector]map[uint16]units.Priority{
		config.ByEtherType: {0: 1, 0x8906: 3, 0x88cc: 7}, config.ByUDP: {4791: 3}, config.ByDSCP: {63: 6},
	})
	checkEqual(t, "CN", c.CN, config.CN{CNMPriority: 7, Priorities: map[units.Priority]config.CNPV{
		5: {Defense: config.AutoDefense}, 6: {Defense: config.Edge, Alternate: new(units.Priority(0)), LLDP: new(false)},
	}})

	one, two := defaultPort(), defaultPort()
	one.Covered, one.LLDP.Transmit, one.DCBX.WillingPFC, one.DCBX.WillingETS = true, false, true, true
	one.PFC = config.PFC{Priorities: []units.Priority{3, 4}, Watchdog: &config.PortWatchdog{
		Action: config.AlertStorm, Detection: 10 * ms, Restoration: 5 * ms, Priorities: []units.Priority{4},
	}}
	one.CN.Priorities = map[units.Priority]config.CNPV{5: {Defense: config.InheritDefense, Alternate: new(units.Priority(1))}}
	one.Queues[5].CongestionPoint = &config.CongestionPoint{SetPoint: 40_000, Weight: -2, SampleBase: 15_000, MinHeader: 64}
	one.Queues[6].CongestionPoint = &config.CongestionPoint{SetPoint: 26_000, Weight: 1, SampleBase: 150_000}
	checkEqual(t, "eth1", c.Ports["eth1"], one)
	two.Covered, two.LLDP.Receive, two.DCBX.Enabled = true, false, false
	two.PFC = config.PFC{Priorities: []units.Priority{3}, Watchdog: &config.PortWatchdog{Action: config.DropStorm, Detection: 200 * ms, Restoration: 200 * ms}}
	checkEqual(t, "eth2", c.Ports["eth2"], two)
}

func TestCNRules(t *testing.T) {
	const eighth = "this is an eighth CNPV; at most seven priorities may be"
	c := mustResolve(t, "cn: {priorities: {0..5: {}, 7: {alternate: 5}}}")
	checkEqual(t, "seven CNPVs", c.CN.CNPVs(), ^units.SetOf(6))
	checkErrors(t, [][2]string{
		{"cn:\n  priorities:\n    0..7: {}", "a:3: cn.priorities.7: " + eighth},
		{"cn:\n  priorities:\n    0..1: {}\n    3..7: {}\n    2: {}", "a:5: cn.priorities.2: " + eighth},
		{"cn:\n  priorities: {5: {}}\n  cnm-priority: 5", "a:3: cn.cnm-priority: CNMs would go at priority 5, which is a CNPV; set cnm-priority to one of [0, 1, 2, 3, 4, 6, 7]"},
		{"cn:\n  priorities:\n    5: {}\n    6: {}", "a:4: cn.priorities.6: CNMs would go at priority 6, which is a CNPV"},
		{"cn: {priorities: {5: {}}}\nports:\n  all: {cn: {priorities: {4: {}}}}", "a:3: ports.eth1.cn.priorities.4: priority 4 is not a CNPV; add it to cn.priorities"},
	})
}

func TestDCBXRules(t *testing.T) {
	apps := func(text string) string { return "dcbx:\n  applications:\n    " + text }
	checkErrors(t, [][2]string{
		{apps("dscp: {64: 3}"), "a:3: dcbx.applications.dscp.64: 64 is not a DSCP, which is 0 to 63"},
		{apps("ethertype: {0x5ff: 3, 0x600: 3}"), "a:3: dcbx.applications.ethertype.1535: 1535 is not an EtherType"},
		{apps("ethertype: {0x10000: 3}"), "a:3: dcbx.applications.ethertype: 0x10000 is out of range"},
		{apps("ethertype: {0x-1: 3}"), `a:3: dcbx.applications.ethertype: "0x-1" is not a whole number`},
		{apps("ethertype: {0x8906: 3, 35078: 4}"), "a:3: dcbx.applications.ethertype: 35078 is given twice"},
		{apps("ethertype: {0x8906..8914: 3}"), `a:3: dcbx.applications.ethertype: "0x8906..8914" is a range in hexadecimal`},
		{apps("{udp: {1..32: 3}, tcp: {1..33: 3}}"), "a:2: dcbx.applications: "},
		{"ports:\n  all:\n    dcbx:\n      enabled: false\n      willing-ets: true", "a:5: ports.eth1.dcbx.willing-ets: a port cannot be willing unless"},
		{"ports:\n  eth2:\n    lldp: {receive: false}\n    dcbx: {willing-pfc: true}", "a:4: ports.eth2.dcbx.willing-pfc: a port cannot be willing unless"},
		{"ports:\n  eth2:\n    pause: both\n    dcbx: {willing-pfc: true}", "a:4: ports.eth2.dcbx.willing-pfc: a port uses PFC or link PAUSE, not both; this one has pause: both"},
	})
}

func TestWatchdogPoll(t *testing.T) {
	const all = "ports: {all: {pfc: {priorities: 3, watchdog: {detection: 1s, restoration: 1s}}}}"
	const quick = all + " --- ports: {eth3: {pfc: {watchdog: {restoration: 30ms}}}}"
	for text, want := range map[string]string{"": "0s", all: "100ms", quick: "15ms", quick + "\nwatchdog: {poll: 30ms}": "30ms"} {
		checkEqual(t, text, mustResolve(t, text).Watchdog.Poll.String(), want)
	}
	checkErrors(t, [][2]string{
		{all + "\nwatchdog: {poll: 2s}", "a:2: watchdog.poll: 2s is longer than the 1s of eth1's watchdog"},
		{quick + "\nwatchdog: {poll: 2s}", "b:2: watchdog.poll: 2s is longer than the 30ms of eth3's watchdog"},
	})
}

func TestWatchdogWarnings(t *testing.T) {
	for text, want := range map[string]string{
		"\nwatchdog: {poll: 1ms}":                                                      "a:2: watchdog.poll: no port has a watchdog; give one pfc: {watchdog: {}}",
		"ports:\n  eth2..3: {pfc: {watchdog: {}}}":                                     "a:2: ports.eth2.pfc.watchdog: no port with a watchdog has PFC, so there is nothing to watch",
		"ports:\n  all: {pfc: {priorities: 3, watchdog: {priorities: 3..4}}}":          "a:2: ports.eth1.pfc.watchdog.priorities: the port does not obey pauses for [4], so there is nothing to watch there",
		"ports: {all: {pfc: {watchdog: {}}}, eth4: {pfc: {priorities: 3}}}":            "",
		"ports: {eth1: {pfc: {asymmetric: true, watchdog: {priorities: 1}}}}":          "",
		"ports: {eth1: {dcbx: {willing-pfc: true}, pfc: {watchdog: {priorities: 1}}}}": "",
	} {
		checkEqual(t, text, fmt.Sprint(mustResolve(t, text).Warnings), "["+want+"]")
	}
}
