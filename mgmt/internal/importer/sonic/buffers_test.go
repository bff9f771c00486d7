package sonic_test

import "testing"

const (
	privatePool = `{"BUFFER_POOL": {"ingress_lossless_pool": {"type": "ingress", "mode": "dynamic", "size": "8000000"}}}`
	sharedPool  = `{"BUFFER_POOL": {"ingress_lossless_pool": {"xoff": "2000000"}}}`
	lookupTable = "# speed cable size xon xoff threshold\n25000 5m 31000 900 30000 -2\n25000 40m 42000 900 40000 -2\n"
)

func TestPools(t *testing.T) {
	run(t, map[string]example{
		"sizes": {
			files: []string{`{"BUFFER_POOL": {"i": {"type": "ingress", "mode": "dynamic", "size": "5000", "xoff": "1000"},
				"free": {"type": "ingress", "xoff": "0"}, "part": {"type": "egress", "percentage": "40", "xoff": "9"},
				"over": {"type": "egress", "percentage": "200"}}}`},
			config: map[string]string{"buffers pools": "{i: {direction: ingress, size: 5KB, shared-headroom: 1KB}, " +
				"free: {direction: ingress}, part: {direction: egress, share: 40%}, over: {direction: egress, share: 100%}}"},
			notes: []string{"a:1 mapped BUFFER_POOL|i mode", "a:2 unsupported BUFFER_POOL|part xoff", "a:3 approximated BUFFER_POOL|over percentage"},
		},
		"type both": {
			files: []string{`{"BUFFER_POOL": {"p": {"type": "both", "size": "5000", "xoff": "1000"}},
				"BUFFER_PROFILE": {"x": {"pool": "p", "size": "10", "dynamic_th": "0"}},
				"BUFFER_PG": {"E1|0": {"profile": "x"}}, "BUFFER_QUEUE": {"E1|0": {"profile": "x"}}}`},
			config: map[string]string{
				"buffers pools":    "{p: {direction: ingress, size: 5KB, shared-headroom: 1KB}, p_egress: {direction: egress, size: 5KB}}",
				"buffers profiles": "{x: {pool: p, reserved: 10B, alpha: 1, headroom: 0B}, x_egress: {pool: p_egress, reserved: 10B, alpha: 1}}",
				"ports E1":         "{groups: {0: x}, queues: {0: {buffer: x_egress}}}",
			},
			notes: []string{"a:1 approximated BUFFER_POOL|p type"},
		},
		"a group on an egress pool": {
			files: []string{`{"BUFFER_POOL": {"p": {"type": "egress", "size": "5000"}},
				"BUFFER_PROFILE": {"x": {"pool": "p", "dynamic_th": "0"}}, "BUFFER_PG": {"E1|0": {"profile": "x"}}}`},
			config: map[string]string{"buffers pools p_ingress": "{direction: ingress, size: 5KB}", "buffers profiles x pool": "p_ingress"},
			notes:  []string{"a:1 approximated BUFFER_POOL|p type"},
		},
	})
}

func TestProfiles(t *testing.T) {
	const (
		lossless = `"size": "31000", "xoff": "30000", "xon": "900", "dynamic_th": "-8"`
		ratio    = `{"DEFAULT_LOSSLESS_BUFFER_PARAMETER": {"X": {"over_subscribe_ratio": "2"}}}`
	)
	profile := func(fields, more, want string, notes ...string) example {
		return example{
			files: []string{
				`{"BUFFER_PROFILE": {"x": {"pool": "ingress_lossless_pool", ` + fields + `}}, "BUFFER_PG": {"E1|3": {"profile": "x"}}}`,
				privatePool, more,
			},
			config: map[string]string{"buffers profiles x": "{pool: ingress_lossless_pool, " + want + "}"},
			notes:  notes,
		}
	}
	run(t, map[string]example{
		"private headroom": profile(lossless, "{}", "reserved: 1KB, alpha: 1/256, headroom: 30KB, xon: 900B, xon-offset: 0B"),
		"shared headroom":  profile(lossless, sharedPool, "reserved: 31KB, alpha: 1/256, headroom: 30KB, xon: 900B, xon-offset: 0B"),
		"oversubscribed": profile(lossless, ratio, "reserved: 31KB, alpha: 1/256, headroom: 30KB, xon: 900B, xon-offset: 0B",
			"c:1 mapped DEFAULT_LOSSLESS_BUFFER_PARAMETER|X over_subscribe_ratio: oversubscription: 2"),
		"size below xoff": profile(`"size": "100", "xoff": "30000", "xon_offset": "50", "dynamic_th": "7"`, "{}",
			"reserved: 100B, alpha: 128, headroom: 30KB, xon-offset: 50B", "a:1 approximated BUFFER_PROFILE|x size: size is below xoff"),
		"static":       profile(`"size": "0", "static_th": "7000"`, "{}", "reserved: 0B, limit: 7KB, headroom: 0B"),
		"static zero":  profile(`"static_th": "0"`, "{}", "alpha: unlimited, headroom: 0B"),
		"no threshold": profile(`"size": "1"`, "{}", "reserved: 1B, headroom: 0B", "a:1 approximated BUFFER_PROFILE|x: neither"),
		"a later kind of threshold": profile(`"dynamic_th": "1"`, `{"BUFFER_PROFILE": {"x": {"static_th": "9000"}}}`,
			"limit: 9KB, headroom: 0B", "a:1 approximated BUFFER_PROFILE|x dynamic_th: overridden by static_th at c:1"),
		"trimming": profile(`"dynamic_th": "1", "packet_discard_action": "trim"`, "{}",
			"alpha: 2, headroom: 0B", "a:1 unsupported BUFFER_PROFILE|x packet_discard_action"),
		"xoff on a queue": {
			files: []string{`{"BUFFER_POOL": {"p": {"type": "egress"}}, "BUFFER_QUEUE": {"E1|3": {"profile": "x"}},
				"BUFFER_PROFILE": {"x": {"pool": "p", ` + lossless + `}}}`},
			config: map[string]string{"buffers profiles x": "{pool: p, reserved: 31KB, alpha: 1/256}"},
			notes:  []string{"a:2 mapped BUFFER_PROFILE|x xoff: no effect on a queue"},
		},
	})
}

func TestLookupTable(t *testing.T) {
	run(t, map[string]example{
		"one profile": {
			files: []string{lookupTable, privatePool},
			config: map[string]string{"buffers profiles": "{pg_lossless: {pool: ingress_lossless_pool, alpha: 1/4, xon: 900B, xon-offset: 0B, lookup: {25G: {" +
				"5m: {reserved: 1KB, alpha: 1/4, headroom: 30KB, xon: 900B, xon-offset: 0B}, " +
				"40m: {reserved: 2KB, alpha: 1/4, headroom: 40KB, xon: 900B, xon-offset: 0B}}}}}"},
			notes: []string{"a:1 unrelated a comment", "a:2 mapped lookup row 25000 5m"},
		},
		"a later row": {
			files:  []string{lookupTable, privatePool, sharedPool, "25000\t5m 1000 900 7000 1 64 # measured"},
			config: map[string]string{"buffers profiles pg_lossless lookup 25G 5m": "{reserved: 1KB, alpha: 2, headroom: 7KB, xon: 900B, xon-offset: 64B}"},
			notes:  []string{"a:2 mapped lookup row 25000 5m: overridden by d:1"},
		},
		"a static pool": {
			files:  []string{"25000 5m 31000 900 30000 5\n", privatePool, `{"BUFFER_POOL": {"ingress_lossless_pool": {"mode": "static"}}}`},
			config: map[string]string{"buffers profiles pg_lossless lookup 25G 5m limit": "5B"},
		},
		"no pool": {
			files:  []string{"25000 5m 31000 900 30000 50000\n"},
			config: map[string]string{"buffers profiles pg_lossless pool": "-", "buffers profiles pg_lossless lookup 25G 5m limit": "50KB"},
			notes:  []string{"a:1 approximated lookup row 25000 5m: no file has ingress_lossless_pool"},
		},
		"no rows": {files: []string{"# speed cable size xon xoff threshold\n"}, config: map[string]string{"": "{}"}},
		"binding": {
			files: []string{`{"CABLE_LENGTH": {"X": {"plain": "5m", "zero": "0m", "own": "5m", "extra": "5m"}},
				"PORT": {"bare": {}}, "PFC_PRIORITY_TO_PRIORITY_GROUP_MAP": {"M": {"5": "1"}}, "TC_TO_PRIORITY_GROUP_MAP": {"M": {}},
				"PORT_QOS_MAP": {"extra,zero": {"pfc_enable": "2,3", "tc_to_pg_map": "M"},
				"nocable": {"pfc_enable": "5", "pfc_to_pg_map": "M", "tc_to_pg_map": "M"}},
				"BUFFER_PROFILE": {"pg_lossless": {"pool": "ingress_lossless_pool", "dynamic_th": "0"}},
				"BUFFER_PG": {"own|3": {"profile": "pg_lossless"}}}`, lookupTable, privatePool},
			config: map[string]string{
				"ports plain groups":   "{3: pg_lossless_, 4: pg_lossless_}",
				"ports own groups":     "{3: pg_lossless, 4: pg_lossless_}",
				"ports extra groups":   "{2: pg_lossless_, 3: pg_lossless_, 4: pg_lossless_}",
				"ports nocable groups": "{1: pg_lossless_, 3: pg_lossless_, 4: pg_lossless_}",
				"ports zero groups":    "-",
				"ports bare groups":    "-",
			},
			notes: []string{
				"a:3 approximated PORT_QOS_MAP|extra,zero pfc_enable: a port with a 0m cable",
				"a:4 approximated PORT_QOS_MAP|nocable pfc_enable: CABLE_LENGTH lacks the port",
			},
		},
	})
}

func TestDynamicModel(t *testing.T) {
	const (
		ports = `{"CABLE_LENGTH": {"X": {"E1": "5m", "E2": "5m"}}, "TC_TO_PRIORITY_GROUP_MAP": {"M": {}},
			"PORT_QOS_MAP": {"E1": {"pfc_enable": "3,6", "tc_to_pg_map": "M"}}}`
		null     = `{"BUFFER_PG": {"E1|3": {"profile": "NULL"}}}`
		settings = `{"LOSSLESS_TRAFFIC_PATTERN": {"X": {"mtu": "1500", "small_packet_percentage": "30"}},
			"DEFAULT_LOSSLESS_BUFFER_PARAMETER": {"X": {"default_dynamic_th": "-1"}}}`
	)
	run(t, map[string]example{
		"from its tables": {
			files: []string{ports, settings, privatePool},
			config: map[string]string{
				"buffers sonic-headroom": "{mtu: 1500B, small-frames: 30%}",
				"buffers profiles":       "{pg_lossless_dynamic: {pool: ingress_lossless_pool, reserved: 19KiB, alpha: 1/2, xon: 19KiB, xon-offset: 0B}}",
				"ports E1 groups":        "{3: pg_lossless_dynamic, 6: pg_lossless_dynamic}",
				"ports E2 groups":        "-",
			},
		},
		"from NULL, beside a lookup table": {
			files: []string{ports, null, privatePool, lookupTable},
			config: map[string]string{
				"buffers sonic-headroom": "{}",
				"ports E1 groups":        "{3: pg_lossless_dynamic, 4: pg_lossless, 6: pg_lossless}",
			},
			notes: []string{"b:1 approximated BUFFER_PG|E1|3 profile: where LOSSLESS_TRAFFIC_PATTERN is silent"},
		},
		"from headroom_type": {
			files: []string{`{"BUFFER_PROFILE": {"x": {"headroom_type": "dynamic", "dynamic_th": "2", "size": "0"}},
				"BUFFER_PG": {"E1|3": {"profile": "x"}}}`, privatePool},
			config: map[string]string{
				"buffers profiles x":     "{pool: ingress_lossless_pool, reserved: 19KiB, alpha: 4, xon: 19KiB, xon-offset: 0B}",
				"buffers sonic-headroom": "{}",
			},
			notes: []string{"a:1 mapped BUFFER_PROFILE|x size: no effect"},
		},
		"from buffer_model": {
			files:  []string{ports, `{"DEVICE_METADATA": {"localhost": {"buffer_model": "dynamic"}}}`},
			config: map[string]string{"ports E1 groups 6": "pg_lossless_dynamic"},
		},
		"turned off": {
			files:  []string{ports, settings, `{"DEVICE_METADATA": {"localhost": {"buffer_model": "traditional"}}}`},
			config: map[string]string{"buffers": "-", "ports E1 groups": "-"},
			notes: []string{
				"a:2 approximated PORT_QOS_MAP|E1 pfc_enable: no lossless profile is given, so Weir computes the headroom; pg_profile_lookup.ini",
				"b:1 mapped LOSSLESS_TRAFFIC_PATTERN|X mtu: no effect",
			},
		},
	})
}
