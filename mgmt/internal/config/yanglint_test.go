package config_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weir-nos/weir/internal/testenv"
	"github.com/weir-nos/weir/mgmt/internal/config"
	"github.com/weir-nos/weir/mgmt/internal/doc"
	"github.com/weir-nos/weir/mgmt/internal/schema"
)

// yanglint returns a function that gives yanglint's complaint about an RFC 7951 instance, or "".
func yanglint(t *testing.T) func(instance string) string {
	t.Helper()
	tool, dir := testenv.Tool(t, "yanglint"), t.TempDir()
	if err := os.CopyFS(dir, schema.Modules()); err != nil {
		t.Fatal(err)
	}
	modules, _ := filepath.Glob(filepath.Join(dir, "*.yang"))
	if out, err := exec.Command(tool, append([]string{"-p", dir}, modules...)...).CombinedOutput(); err != nil || len(out) > 0 {
		t.Fatalf("yanglint on the modules: %v\n%s", err, out)
	}
	return func(instance string) string {
		file := filepath.Join(dir, "instance.json")
		if err := os.WriteFile(file, []byte(instance), 0o600); err != nil {
			t.Fatal(err)
		}
		out, err := exec.Command(tool, "-p", dir, "-t", "config", filepath.Join(dir, "weir-switch.yang"), file).CombinedOutput()
		if err == nil {
			return ""
		}
		return fmt.Sprintf("%v: %s", err, out)
	}
}

func TestYanglintAcceptsWhatWeWrite(t *testing.T) {
	lint := yanglint(t)
	preset, err := config.Preset("roce", doc.Pos{})
	if err != nil {
		t.Fatal(err)
	}
	full := mustRead(t, fullConfig(t))
	for _, l := range []*config.Layer{nil, preset, full, config.Merge(preset, full), full.WithoutForwarding(), mustRead(t, protocols)} {
		instance, err := l.RFC7951()
		if err != nil {
			t.Fatal(err)
		}
		if complaint := lint(string(instance)); complaint != "" {
			t.Errorf("%s\n%s", instance, complaint)
		}
	}
}

// Each case is one config in both forms, written out separately, with a gap for
// a value. The instance owes nothing to this package, and yanglint's complaint
// must be the expected one, so that it cannot agree by accident.
func TestYanglintAgrees(t *testing.T) {
	const (
		bounds  = "out of the allowed range"
		pattern = "Unsatisfied pattern"
	)
	lint := yanglint(t)
	points := func(n int) (native, instance string) {
		var entries []string
		for i := range n {
			entries = append(entries, fmt.Sprintf(`{"fill": "%d", "probability": 10000}`, i+1))
		}
		return fmt.Sprintf("1..%d", n), strings.Join(entries, ",")
	}
	most, mostJSON := points(32)
	tooMany, tooManyJSON := points(33)
	type value struct{ native, instance, complaint string }
	for _, c := range []struct {
		native, instance string
		values           []value
	}{
		{"hostname: @", `hostname": "@"`, []value{
			{"leaf-1.a", "leaf-1.a", ""}, {"a b", "a b", pattern}, {"-a", "-a", pattern}, {"''", "", "Unsatisfied length"},
			{strings.Repeat("x", 64), strings.Repeat("x", 64), ""}, {strings.Repeat("x", 65), strings.Repeat("x", 65), "Unsatisfied length"},
		}},
		{"wred: {w: {max: 150KB, min: @}}", `wred": [{"name": "w", "max": "150000", "min": "@"}]`, []value{
			{"0", "0", ""}, {"99KB", "99000", ""}, {"150KB", "150000", ""}, {"150001", "150001", "min must not be above max"},
			{"1MB", "1000000", "min must not be above max"}, {"12.5%", "12.5%", ""}, {"100%", "100%", ""},
			{"101%", "101%", "Invalid union"}, {"0.00001%", "0.00001%", "Invalid union"}, {"deep", "deep", "Invalid union"},
		}},
		{"wred: {w: {enabled: false, red: {min: 5, max: @}}}", `wred": [{"name": "w", "enabled": false, "red": {"min": "5", "max": "@"}}]`, []value{
			{"5", "5", ""}, {"4", "4", "min must not be above max"},
		}},
		{"wred: {w: {points: {@: 1%}}}", `wred": [{"name": "w", "points": [@]}]`, []value{{most, mostJSON, ""}, {tooMany, tooManyJSON, "Too many"}}},
		{"ports: {eth1: {@}}", `ports": [{"name": "eth1", @}]`, []value{
			{"mtu: 68", `"mtu": "68"`, ""}, {"mtu: 67", `"mtu": "67"`, bounds}, {"mtu: 9216", `"mtu": "9216"`, ""}, {"mtu: 9217", `"mtu": "9217"`, bounds},
			{"speed: 10M", `"speed": "10000000"`, ""}, {"speed: 9M", `"speed": "9000000"`, bounds},
			{"speed: 1.6T", `"speed": "1600000000000"`, ""}, {"speed: 1601G", `"speed": "1601000000000"`, bounds},
			{"cable: 200km", `"cable": 200000000`, ""}, {"cable: 201km", `"cable": 201000000`, bounds},
			{"peer-delay: 1ms", `"peer-delay": "1000000000"`, ""}, {"peer-delay: 2ms", `"peer-delay": "2000000000"`, bounds},
			{"trust: port", `"trust": "port"`, ""}, {"trust: cos", `"trust": "cos"`, "Invalid enumeration"},
			{"enabled: maybe", `"enabled": "maybe"`, "boolean"}, {"colour: red", `"colour": "red"`, "not found as a child"},
			{"vlans: {tagged: [1, 4094]}", `"vlans": {"tagged": [1, 4094]}`, ""}, {"vlans: {tagged: 4095}", `"vlans": {"tagged": [4095]}`, bounds},
			{"vlans: {tagged: [7, 7]}", `"vlans": {"tagged": [7, 7]}`, "Duplicate instance"},
			{"queues: {7: {}}", `"queues": [{"queue": 7}]`, ""}, {"queues: {8: {}}", `"queues": [{"queue": 8}]`, bounds},
			{"queues: {1: {}, 01: {}}", `"queues": [{"queue": 1}, {"queue": 1}]`, "Duplicate instance"},
			{"queues: {1: {min-rate: 2G}}", `"queues": [{"queue": 1, "min-rate": "2000000000"}]`, ""},
			{"queues: {1: {min-rate: 2K, max-rate: 1K}}", `"queues": [{"queue": 1, "min-rate": "2000", "max-rate": "1000"}]`, "min-rate must not be above"},
			{"queues: {1: {wred: w}}", `"queues": [{"queue": 1, "wred": "w"}]`, "Invalid leafref"},
			{"groups: {1: p}", `"groups": [{"group": 1, "buffer": "p"}]`, "Invalid leafref"},
		}},
		{
			"{maps: {pcp-to-class: {m: {1: 2}, empty: {}}}, ports: {eth1: {maps: {@}}}}",
			`maps": {"pcp-to-class": [{"name": "m", "pcp": 1, "class": 2}]}, "weir-switch:ports": [{"name": "eth1", "maps": {@}}]`,
			[]value{
				{"pcp-to-class: m", `"pcp-to-class": "m"`, ""}, {"pcp-to-class: M", `"pcp-to-class": "M"`, "Invalid leafref"},
				{"pcp-to-class: empty", `"pcp-to-class": "empty"`, "Invalid leafref"}, {"dscp-to-class: m", `"dscp-to-class": "m"`, "Invalid leafref"},
			},
		},
		{"maps: {dscp-to-class: {m: {@}}}", `maps": {"dscp-to-class": [{"name": "m", @}]}`, []value{
			{"63: 7", `"dscp": 63, "class": 7`, ""}, {"64: 7", `"dscp": 64, "class": 7`, bounds}, {"1: {}", `"dscp": 1`, "Mandatory node"},
		}},
		{"buffers: {pools: {p: {@}}}", `buffers": {"pools": [{"name": "p", @}]}`, []value{
			{"direction: egress", `"direction": "egress"`, ""}, {"size: 1", `"size": "1"`, "Mandatory node"},
			{"direction: ingress, size: 0, share: 0%", `"direction": "ingress", "size": "0", "share": 0`, "give size or share"},
			{"direction: ingress, shared-headroom: 1, oversubscription: 2", `"direction": "ingress", "shared-headroom": "1", "oversubscription": 2`, "give shared-headroom or"},
		}},
		{"buffers: {profiles: {p: {@}}}", `buffers": {"profiles": [{"name": "p", @}]}`, []value{
			{"alpha: 1/8", `"alpha": "1/8"`, ""}, {"alpha: 3", `"alpha": "3"`, "Invalid enumeration"}, {"limit: 0", `"limit": "0"`, bounds},
			{"alpha: 1, limit: 1", `"alpha": "1", "limit": "1"`, "give alpha or limit"}, {"pool: p", `"pool": "p"`, "Invalid leafref"},
			{"alpha: 1, lookup: {1K: {1m: {limit: 1}}}", `"alpha": "1", "lookup": [{"speed": "1000", "cable": 1000, "limit": "1"}]`, ""},
		}},
		{"lldp: {@}", `lldp": {@}`, []value{
			{"interval: 1s", `"interval": "1000000000000"`, ""}, {"interval: 999ms", `"interval": "999000000000"`, bounds},
			{"hold: 10", `"hold": 10`, ""}, {"hold: 1", `"hold": 1`, bounds},
		}},
		{"dcbx: {applications: {@}}", `dcbx": {"applications": [{"priority": 3, @}]}`, []value{
			{"ethertype: {0x8906: 3}", `"selector": "ethertype", "protocol": 35078`, ""},
			{"ethertype: {0x10000: 3}", `"selector": "ethertype", "protocol": 65536`, "bounds"},
			{"sctp: {1: 3}", `"selector": "sctp", "protocol": 1`, "Invalid enumeration"},
		}},
		{"cn: {priorities: {5: {@}}}", `cn": {"priorities": [{"priority": 5, @}]}`, []value{
			{"defense: interior-ready", `"defense": "interior-ready"`, ""}, {"defense: inherit", `"defense": "inherit"`, "Invalid enumeration"},
			{"alternate: 8", `"alternate": 8`, bounds},
		}},
		{"ports: {eth1: {pfc: {watchdog: {@}}}}", `ports": [{"name": "eth1", "pfc": {"watchdog": {@}}}]`, []value{
			{"", "", ""}, {"detection: 1ms", `"detection": "1000000000"`, ""}, {"detection: 999us", `"detection": "999000000"`, bounds},
		}},
		{"ports: {eth1: {queues: {5: {congestion-point: {@}}}}}", `ports": [{"name": "eth1", "queues": [{"queue": 5, "congestion-point": {@}}]}]`, []value{
			{"weight: -10", `"weight": -10`, ""}, {"weight: -11", `"weight": -11`, bounds}, {"set-point: 99", `"set-point": "99"`, bounds},
		}},
		{"router: {@}", `router": {@}`, []value{
			{"mac: 02:00:00:00:00:AB", `"mac": "02:00:00:00:00:AB"`, ""}, {"mac: 02:00:00", `"mac": "02:00:00"`, pattern},
			{"ecmp-seed: 4294967295", `"ecmp-seed": 4294967295`, ""}, {"ecmp-seed: 4294967296", `"ecmp-seed": 4294967296`, "bounds"},
			{"routes: {10.0.0.0/8: []}", `"routes": [{"prefix": "10.0.0.0/8"}]`, "Too few"},
			{"routes: {10.0.0.0: 10.0.0.1}", `"routes": [{"prefix": "10.0.0.0", "via": ["10.0.0.1"]}]`, pattern},
		}},
	} {
		for _, v := range c.values {
			native := strings.Replace(c.native, "@", v.native, 1)
			complaint := lint(`{"weir-switch:` + strings.Replace(c.instance, "@", v.instance, 1) + "}")
			_, err := resolve(native)
			if good := v.complaint == ""; (err == nil) != good || (complaint == "") != good || !strings.Contains(complaint, v.complaint) {
				t.Errorf("%s: want the complaint %q\nWeir: %v\nyanglint: %s", native, v.complaint, err, complaint)
			}
		}
	}
}
