package cli_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weir-nos/weir/internal/testenv"
)

// succeed runs a command that prints JSON, and decodes it.
func succeed(t *testing.T, into any, args ...string) {
	t.Helper()
	status, stdout, stderr := weir(args...)
	if err := json.Unmarshal([]byte(stdout), into); status != 0 || err != nil {
		t.Fatalf("%v: status %d, %v\n%s", args, status, err, stderr)
	}
}

func TestEverySONiCConfigImportsAndRunsTheSameAsNative(t *testing.T) {
	const lossless = "{drops: 0, flow:incast:completion-time: < 20ms}"
	dir, used := testenv.Shared(t, "configs", "sonic"), map[string]bool{}
	for _, c := range []struct{ chip, files, expect string }{
		{"trident2", "config_db-dell-s6000-t0.json pg_profile_lookup-td2-s6000.ini", lossless},
		{"tomahawk", "qos-dell6100.json buffers-dell6100.json pg_profile_lookup-th-s6100.ini", lossless},
		{"tomahawk", "qos-dell6100.oldref.json buffers-dell6100.oldref.json pg_profile_lookup-th-s6100.ini", lossless},
		{"spectrum3", "qos-mellanox4600c-c64.json buffers-mellanox4600c-t1.json pg_profile_lookup-spc3-sn4600c.ini", lossless},
		{"spectrum3", "qos-mellanox4600c-c64.json buffers-mellanox4600c-t1-dynamic.json", lossless},
		{"generic", "qos-centec-es6428a.json", `{drops: "> 0", marked: 0}`}, // it has WRED without ECN
	} {
		var paths []string
		for name := range strings.FieldsSeq(c.files) {
			paths, used[name] = append(paths, filepath.Join(dir, name)), true
		}
		args := append([]string{"import", "--from", "sonic", "--chip", c.chip}, paths...)
		var imported struct {
			Config     map[string]any
			Statements []struct {
				File, Status string
				Line         int
			}
		}
		succeed(t, &imported, append(args, "--json")...)
		_, native, account := weir(args...)
		if imported.Config["ports"] == nil || strings.Count(account, "\n") > 10 || !strings.Contains(account, fmt.Sprint(len(imported.Statements), " statements:")) {
			t.Errorf("%s: want ports, and a short account of %d statements:\n%s", c.files, len(imported.Statements), account)
		}
		for _, s := range imported.Statements {
			if !used[filepath.Base(s.File)] || s.Line < 1 || s.Status == "" {
				t.Fatalf("%s: a statement is %+v", c.files, s)
			}
		}

		work := t.TempDir()
		scenario := filepath.Join(work, "s.yaml")
		write(t, filepath.Join(work, "native.yaml"), native)
		write(t, scenario, `
duration: 20ms
switches: {tor: {chip: `+c.chip+`}}
hosts: {h1..2: {}, sink: {}}
links: [{ends: ["tor:Ethernet4,Ethernet16,Ethernet20", [h1..2, sink]], speed: 40G}]
flows: {incast: {from: h1..2, to: sink, transport: dcqcn, dscp: 3, priority: 3, size: 4MB}}
expect: `+c.expect)
		list, _ := json.Marshal(paths)
		var direct, translated struct{ Digest string }
		succeed(t, &direct, "run", scenario, "--json", "--set", "switches.tor.import.sonic="+string(list))
		succeed(t, &translated, "run", scenario, "--json", "--set", "switches.tor.config=native.yaml")
		if direct.Digest == "" || direct != translated {
			t.Errorf("%s: the digest is %q when imported, and %q as a native config", c.files, direct.Digest, translated.Digest)
		}
	}
	if files, err := os.ReadDir(dir); err != nil || len(files) != len(used) {
		t.Errorf("%d of %d files were imported: %v", len(used), len(files), err)
	}
}
