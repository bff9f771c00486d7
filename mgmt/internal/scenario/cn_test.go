package scenario

import (
	"fmt"
	"testing"

	"github.com/weir-nos/weir/cnd/qcn"
	"github.com/weir-nos/weir/sai/units"
)

// cnHosts returns a scenario whose hosts h1 and h2 have the options, on line 3.
func cnHosts(options string) string {
	return start2 + "switches: {tor: {}}\nhosts: {h1..2: {" + options + "}, h3: {}}\nlinks: [{ends: [tor:eth1..3, h1..3]}]\n"
}

func TestHostProtocols(t *testing.T) {
	for options, want := range map[string]string{
		"":                           "true []",
		"cn: []":                     "true []",
		"cn: 5":                      "true [5]",
		"cn: [1, 4..5], lldp: False": "false [1, 4, 5]",
		"cn: 0..6":                   "true [0, 1, 2, 3, 4, 5, 6]",
	} {
		hosts := each(mustLoad(t, cnHosts(options)).Hosts, func(h Host) string { return fmt.Sprint(h.LLDP, " ", h.CN) })
		same(t, options, hosts, []string{want, want, "true []"})
	}
}

func TestQCNSettings(t *testing.T) {
	slow := qcn.DefaultRP(0)
	slow.MinRate = units.Mbps
	for keys, want := range map[string]qcn.RPConfig{
		"frames: 1": qcn.DefaultRP(0),
		"rate: 1M":  slow,
		"qcn: {time-reset: 1ms, byte-reset: 10KB, threshold: 4, additive: 2M, hyper: 3M, gain: 6, min-kept: 25%, min-rate: 7M}": {
			TimeReset: units.Millisecond, ByteReset: 10_000, Threshold: 4, Additive: 2e6, Hyper: 3e6, Gain: 6, MinKept: 25 * units.Percent, MinRate: 7e6,
		},
	} {
		same(t, keys, mustLoad(t, flow("transport: qcn, "+keys)).Flows[0].Spec.QCN, want)
	}
}

func TestAQCNSenderOutsideItsCNPVsDrawsOneWarning(t *testing.T) {
	const flows = "flows: {f: {from: h1..2, to: h3, transport: qcn, priority: 5}}"
	same(t, "inside", warnings(mustLoad(t, cnHosts("cn: 5")+flows)), nil)
	same(t, "outside", warnings(mustLoad(t, cnHosts("cn: 4")+flows)), []string{
		file + ":5: flows.f: priority 5 is not among a sender's cn, so it ignores CNMs; give the host cn: [5]",
	})
}

func TestCNRefusals(t *testing.T) {
	const hosts = `hosts."h1..2"`
	tuned := func(keys string) string { return flow("transport: qcn, " + keys) }
	testRefusals(t, []refusalCase{
		{cnHosts("cn: 0..7"), 3, hosts + ".cn", "all eight priorities are CNPVs; at most seven may be"},
		{cnHosts("cn: 8"), 3, hosts + ".cn", "8 is outside 0..7"},
		{cnHosts("cn: [4..5,\n  5]"), 4, hosts + ".cn.1", "priority 5 is named twice"},
		{cnHosts("cn: "), 3, hosts + ".cn", "the value is missing"},
		{cnHosts("lldp: maybe"), 3, hosts + ".lldp", `"maybe"`},
		{tuned("ecn: ect0"), 7, "flows.f.ecn", "the qcn transport does not use ecn"},
		{flow("transport: raw, qcn: {}"), 7, "flows.f.qcn", "the raw transport does not use qcn, which is for qcn"},
		{tuned("qcn: {gian: 1}"), 7, "flows.f.qcn", `unknown key "gian"; expected one of time-reset, `},
		{tuned("qcn: {gain: 17}"), 7, "flows.f.qcn.gain", "17 is outside 0..16"},
		{tuned("qcn: {min-kept: 0%}"), 7, "flows.f.qcn.min-kept", "0% is outside 1%..100%"},
		{tuned("qcn: {time-reset: 0s}"), 7, "flows.f.qcn.time-reset", "0s is outside 1us..10s"},
		{tuned("rate: 1G, qcn: {min-rate: 2G}"), 7, "flows.f.qcn.min-rate", "2G is outside 1K..1G"},
		{tuned("qcn: {min-rate: 200G}"), 7, "flows.f.qcn", "the min-rate, 200G, is above the speed of h1's link, 100G"},
		{tuned("ip: 6, frame-size: 64"), 7, "flows.f.frame-size", "does not hold this flow's headers"},
	})
}
