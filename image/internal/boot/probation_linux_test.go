package boot

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weir-nos/weir/image/internal/system"
)

func TestSettingsGiveWayToTheLastThatWorked(t *testing.T) {
	const a, b, c = "management: {port: a}", "management: {port: b}", "management: {port: c}"
	path := filepath.Join(t.TempDir(), "system.yaml")
	for i, boot := range []struct {
		file            string // "" for none
		trial, hangs    bool
		port, complaint string
	}{
		{file: "mgmt: {port: a}", complaint: "those of the image apply"},
		{file: a, hangs: true, port: "a"},
		{file: a, complaint: "did not become ready with it, and the next tries it again; those of the image apply"},
		{file: a, port: "a"},
		{file: a, hangs: true, port: "a"}, // which cannot be the file's fault
		{file: a, port: "a"},

		{file: "mgmt: {port: b}", port: "a", complaint: "mgmt is not a setting here; the last that worked apply"},
		{file: b, trial: true, port: "b"},
		{file: "driver: Switchdev", port: "a", complaint: `driver: "Switchdev" is not`},
		{file: "chip: tomahwk", port: "a", complaint: `chip: "tomahwk" is not`},
		{file: b, hangs: true, port: "b"},
		{file: b, port: "a", complaint: "did not become ready"},
		{file: b, hangs: true, port: "b"},
		{file: c, hangs: true, port: "c"}, // an edit has a try of its own
		{file: c, trial: true, port: "c"}, // and so has an upgrade
		{file: c, port: "c"},
		{file: "trial: 1", port: "c", complaint: "the last that worked apply"},

		{},
		{file: "trial: 1", complaint: "those of the image apply"},
	} {
		err := os.WriteFile(path, []byte(boot.file), 0o600)
		if boot.file == "" {
			err = os.Remove(path)
		}
		if err != nil {
			t.Fatal(err)
		}
		own := ownSettings{path: path, under: system.Default()}
		got, err := own.open(boot.trial)
		if got.Management.Port != boot.port || (err == nil) != (boot.complaint == "") || !strings.Contains(fmt.Sprint(err), boot.complaint) {
			t.Errorf("boot %d, with %q, has the port %q and says %v", i, boot.file, got.Management.Port, err)
		}
		if !boot.hangs {
			if err := own.keep(); err != nil {
				t.Fatal(err)
			}
		}
	}
}
