package sonic_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/weir-nos/weir/mgmt/internal/doc"
	"github.com/weir-nos/weir/mgmt/internal/importer/sonic"
)

// FuzzImport checks that any file gives a well-formed result, or a fault with a place in it.
func FuzzImport(f *testing.F) {
	f.Add(tidy + lookupTable)
	f.Add(wholeSwitch(1))
	f.Add(`{"BUFFER_PG": {"h|a|E0-3,CPU|3-9": {"profile": "NULL"}}, "BUFFER_POOL": {"p": {"type": "both", "percentage": 5}}}`)
	path := filepath.Join(f.TempDir(), "config")
	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		inFile := func(line int) bool { return 1 <= line && line <= strings.Count(text, "\n")+1 }
		result, err := sonic.Import([]string{path})
		if err == nil {
			checkTree(t, result.Config, map[*doc.Node]bool{})
			for _, s := range result.Statements {
				if !inFile(s.Line) || s.Note == "" {
					t.Errorf("bad statement %+v", s)
				}
			}
			_, err = resolve(result)
		}
		if fault, ok := errors.AsType[*doc.Error](err); err != nil && (!ok || !inFile(fault.Pos.Line)) {
			t.Errorf("a fault with no place: %v", err)
		}
	})
}

// wholeSwitch returns a config in which every port has a pool, profiles and maps of its own.
func wholeSwitch(ports int) string {
	const perPort = `"PORT": {"E#": {"speed": "25000", "admin_status": "up", "lanes": "#"}},
"CABLE_LENGTH": {"X": {"E#": "5m"}},
"DSCP_TO_TC_MAP": {"m#": {"26": "3", "33": "8"}},
"PORT_QOS_MAP": {"E#": {"dscp_to_tc_map": "m#", "pfc_enable": "3,4"}},
"WRED_PROFILE": {"w#": {"ecn": "ecn_green", "green_min_threshold": "1000", "green_max_threshold": "2000"}},
"SCHEDULER": {"s#": {"type": "DWRR", "weight": "3", "pir": "125000"}},
"QUEUE": {"E#|0-7": {"scheduler": "s#", "wred_profile": "[WRED_PROFILE|w#]"}},
"BUFFER_POOL": {"p#": {"type": "both", "size": "9000"}},
"BUFFER_PROFILE": {"b#": {"pool": "p#", "size": "100", "xoff": "50", "dynamic_th": "1"}},
"BUFFER_PG": {"E#|0": {"profile": "b#"}},
"BUFFER_QUEUE": {"E#|0-7": {"profile": "b#"}},
`
	var b strings.Builder
	for i := range ports {
		b.WriteString(strings.ReplaceAll(perPort, "#", fmt.Sprint(i)))
	}
	return "{" + b.String() + `"VLAN": {}}` + "\n" + lookupTable
}

func TestMemoryIsLinear(t *testing.T) {
	allocated := func(ports int) uint64 {
		paths := save(t, wholeSwitch(ports))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		if _, err := sonic.Import(paths); err != nil {
			t.Fatal(err)
		}
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	if small, large := allocated(100), allocated(1000); large > 13*small {
		t.Errorf("ten times the input took %d bytes against %d", large, small)
	}
}

// BenchmarkImport reports bytes per second, which a linear cost holds level across the sizes.
func BenchmarkImport(b *testing.B) {
	for _, ports := range []int{40, 400, 4000} {
		b.Run(fmt.Sprint(ports, "ports"), func(b *testing.B) {
			text := wholeSwitch(ports)
			paths := save(b, text)
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				if _, err := sonic.Import(paths); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
