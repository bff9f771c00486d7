package sonic_test

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weir-nos/weir/internal/testenv"
	"github.com/weir-nos/weir/mgmt/internal/config"
	"github.com/weir-nos/weir/mgmt/internal/doc"
	"github.com/weir-nos/weir/mgmt/internal/importer"
)

// structure matches a line that holds no data: brackets, or a key that opens an object.
var structure = regexp.MustCompile(`^[\s,]*(?:"[^"]*"\s*:\s*\{|[\[\]{},\s]*)\s*$`)

// checkAccount checks, without parsing, that each line with data has a statement.
func checkAccount(t *testing.T, result *importer.Result, paths []string) {
	t.Helper()
	accounted := map[doc.Pos]bool{}
	for _, s := range result.Statements {
		accounted[doc.Pos{File: s.File, Line: s.Line}] = true
		if strings.HasSuffix(s.Note, "no such setting") {
			t.Errorf("%s:%d was not understood: %s", s.File, s.Line, s.Note)
		}
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for i, line := range strings.Split(strings.TrimPrefix(string(data), "\ufeff"), "\n") {
			if pos := (doc.Pos{File: path, Line: i + 1}); !structure.MatchString(line) && !accounted[pos] {
				t.Errorf("%v has no statement: %s", pos, line)
			}
		}
	}
}

func shared(t *testing.T, names ...string) []string {
	t.Helper()
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = testenv.Shared(t, "configs", "sonic", name)
	}
	return paths
}

func TestEachRealFileAlone(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(testenv.Shared(t, "configs", "sonic"), "*.*"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no files: %v", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			result, _ := load(t, path)
			checkAccount(t, result, []string{path})
		})
	}
}

// The expected values are worked out from the files' own numbers.
var realSwitches = map[string]example{
	"Tomahawk": {
		files: []string{"qos-dell6100.json", "buffers-dell6100.json", "pg_profile_lookup-th-s6100.ini"},
		config: map[string]string{
			"buffers pools ingress_lossless_pool":          "{direction: ingress, size: 10875072B, shared-headroom: 4194112B}",
			"buffers profiles pg_lossless lookup 40G 300m": "{reserved: 1248B, alpha: 1, headroom: 108160B, xon: 2288B, xon-offset: 2288B}",
			"wred AZURE_LOSSLESS min":                      "250KB",
			"wred AZURE_LOSSLESS yellow":                   "{min: 1MiB, max: 2MiB, probability: 5%, ecn: true}",
			"ports Ethernet0 speed":                        "-",
			"ports Ethernet0 groups":                       "{0: ingress_lossy_profile, 3: pg_lossless, 4: pg_lossless}",
			"ports Ethernet0 queues 3":                     "{buffer: egress_lossless_profile, wred: AZURE_LOSSLESS, scheduling: dwrr, weight: 15}",
		},
	},
	"Trident 2": {
		files: []string{"config_db-dell-s6000-t0.json", "pg_profile_lookup-td2-s6000.ini"},
		config: map[string]string{
			"hostname": "str-s6000-acs-14",
			// 56368 - 55120 = 1248.
			"buffers profiles pg_lossless lookup 40G 5m": "{reserved: 1248B, alpha: 1/8, headroom: 55120B, xon: 18KiB, xon-offset: 2496B}",
			"ports Ethernet0 enabled":                    "false",
			"ports Ethernet0 groups":                     "{3: pg_lossless, 4: pg_lossless}",
			"maps dscp-to-class AZURE 48":                "6",
		},
	},
	"Spectrum 3": {
		files: []string{"qos-mellanox4600c-c64.json", "buffers-mellanox4600c-t1.json", "pg_profile_lookup-spc3-sn4600c.ini"},
		config: map[string]string{
			"buffers profiles pg_lossless lookup 100G 2km":   "{reserved: 19KiB, alpha: 1, headroom: 229KiB, xon: 19KiB, xon-offset: 0B}",
			"buffers profiles ingress_lossy_pg_zero_profile": "{pool: ingress_zero_pool, reserved: 0B, alpha: unlimited, headroom: 0B}",
			"ports Ethernet136 groups":                       "{0: ingress_lossy_profile, 2: pg_lossless, 3: pg_lossless, 4: pg_lossless, 6: pg_lossless}",
			"ports Ethernet0 maps dscp-to-class":             "AZURE_UPLINK",
		},
	},
	"Spectrum 3, dynamic": {
		files: []string{"qos-mellanox4600c-c64.json", "buffers-mellanox4600c-t1-dynamic.json"},
		config: map[string]string{
			"buffers pools ingress_lossless_pool":  "{direction: ingress}",
			"buffers sonic-headroom":               "{mtu: 1KiB, small-frames: 50%}",
			"buffers profiles pg_lossless_dynamic": "{pool: ingress_lossless_pool, reserved: 19KiB, alpha: 1, xon: 19KiB, xon-offset: 0B}",
			"ports Ethernet136 groups 6":           "pg_lossless_dynamic",
		},
	},
	"Centec": {
		files: []string{"qos-centec-es6428a.json"},
		config: map[string]string{
			"wred AZURE_LOSSY":          "{min: 4095B, max: 32760B, red: {enabled: false}}",
			"ports Ethernet54 queues 2": "{wred: AZURE_LOSSY, scheduling: dwrr, weight: 30}", // from a repeated key
		},
	},
}

func TestRealSwitches(t *testing.T) {
	for name, e := range realSwitches {
		t.Run(name, func(t *testing.T) {
			paths := shared(t, e.files...)
			e.check(t, paths...)
			result, forwards := load(t, paths...)
			checkAccount(t, result, paths)
			slices.Reverse(paths)
			_, backwards := load(t, paths...)
			if diff := cmp.Diff(forwards.Switch, backwards.Switch); diff != "" {
				t.Errorf("the order of the files matters:\n%s", diff)
			}
		})
	}
}

func TestPrintedConfigReadsBack(t *testing.T) {
	for name, e := range realSwitches {
		t.Run(name, func(t *testing.T) {
			result, want := load(t, shared(t, e.files...)...)
			layer, err := config.NewLayer(result.Config)
			if err != nil {
				t.Fatal(err)
			}
			var printed bytes.Buffer
			if err := layer.WriteYAML(&printed); err != nil {
				t.Fatal(err)
			}
			node, err := doc.Parse("printed", printed.Bytes())
			if err != nil {
				t.Fatal(err)
			}
			got, err := resolve(&importer.Result{Config: node})
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(want.Switch, got.Switch); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestTrident2ReservesGroupsOnEveryPort(t *testing.T) {
	_, resolved := load(t, shared(t, realSwitches["Trident 2"].files...)...)
	lossless := 0
	for _, p := range resolved.Ports {
		for _, g := range p.Groups {
			if g.Buffer == "pg_lossless" {
				lossless++
			}
		}
	}
	if lossless != 64 {
		t.Errorf("%d groups are lossless, want two on each of 32 ports", lossless)
	}
}

func TestReferenceStylesAgree(t *testing.T) {
	// Besides the style, the newer files differ in these settings.
	paths := shared(t, "qos-dell6100.oldref.json", "buffers-dell6100.oldref.json", "qos-dell6100.json", "buffers-dell6100.json")
	update := save(t, `{"PORT_QOS_MAP": {"global": {"dscp_to_tc_map": "[DSCP_TO_TC_MAP|AZURE]"}},
		"CABLE_LENGTH": {"AZURE": {"Ethernet64": "5m", "Ethernet65": "5m"}},
		"BUFFER_PROFILE": {"ingress_lossy_profile": {"static_th": "10875072"}}}`)
	_, before := load(t, paths[0], paths[1], update[0])
	_, after := load(t, paths[2:]...)
	if diff := cmp.Diff(before.Switch, after.Switch); diff != "" {
		t.Error(diff)
	}
}
