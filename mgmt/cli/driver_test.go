package cli_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/weir-nos/weir/mgmt/cli"
	"github.com/weir-nos/weir/sai/saitest"
)

// weirDriver runs "weir driver", checks its status and that its outputs match a pattern, and returns standard output.
func weirDriver(t *testing.T, status int, pattern string, args ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	got := cli.Main(append([]string{"driver"}, args...), &stdout, &stderr)
	if all := stdout.String() + stderr.String(); got != status || !regexp.MustCompile(pattern).MatchString(all) {
		t.Errorf("weir driver %q: exit status %d, want %d and %q in:\n%s", args, got, status, pattern, all)
	}
	return stdout.String()
}

func TestDriverTest(t *testing.T) {
	weirDriver(t, 0, `(?s)port/fec +unsupported.*traffic/marks +passed.*generic: \d+ passed, 0 failed, 5 unsupported`, "test", "sim")
	weirDriver(t, 0, `cn/congestion-point +unsupported +tomahawk has no congestion point`, "test", "sim", "--option", "chip=tomahawk")
	weirDriver(t, 0, `^wred/ecn +passed.*\ngeneric: 1 passed`, "test", "sim", "--only", "wred/ecn", "--port", "left=x", "--port", "right=y")
	weirDriver(t, 1, `port/fec +failed +required, but unsupported`, "test", "sim", "--require", "port/fec")
	weirDriver(t, 1, `prot +failed +required, but there is no such check`, "test", "sim", "--require", "prot")
	weirDriver(t, 3, `needs two ports, and the driver has 1`, "test", "sim", "--option", "ports=1")
	weirDriver(t, 2, `there is no driver ".*/absent"`, "test", filepath.Join(t.TempDir(), "absent"))
	weirDriver(t, 3, `opening the driver failed`, "test", t.TempDir())

	var report struct {
		Version int
		Passed  bool
		Chip    string
		Checks  []saitest.Row
	}
	err := json.Unmarshal([]byte(weirDriver(t, 0, "", "test", "sim", "--json")), &report)
	if err != nil || report.Version != 1 || !report.Passed || report.Chip != "generic" || len(report.Checks) != len(saitest.Checks()) {
		t.Errorf("the JSON gave %+v and the error %v", report, err)
	}
}

func TestDriverUsage(t *testing.T) {
	for pattern, args := range map[string][]string{
		"expected a command":                {},
		`unknown command "tset"`:            {"tset"},
		"expected one driver":               {"test"},
		`no driver "swichdev"; give sim, `:  {"test", "swichdev"},
		"name is empty":                     {"test", ""},
		"expected a recording and a driver": {"replay", "sim"},
		"expected NAME=INTERFACE":           {"test", "sim", "--port", "eth1"},
		"chip is given twice":               {"test", "sim", "--option", "chip=generic", "--option", "chip=tomahawk"},
		`no setting "colour"`:               {"test", "sim", "--option", "colour=red"},
		"only a plugin has a checksum":      {"test", "sim", "--sha256", "00"},
		"not 64 hexadecimal digits":         {"test", "./plugin", "--sha256", "00"},
		"--state: the value is empty":       {"test", "sim", "--state", ""},
		"cannot write the file":             {"test", "sim", "--record", t.TempDir()},
		"cannot read the file":              {"replay", filepath.Join(t.TempDir(), "absent"), "sim"},
		":1: this is not a recording":       {"replay", "driver_test.go", "sim"},
	} {
		weirDriver(t, 2, pattern, args...)
	}
}

// Each of these is refused before the kernel is asked anything.
func TestDriverSwitchdev(t *testing.T) {
	if runtime.GOOS != "linux" {
		weirDriver(t, 3, "switchdev needs Linux", "test", "switchdev")
		return
	}
	weirDriver(t, 2, "only the interfaces that it is given", "test", "switchdev")
	weirDriver(t, 3, `switchdev has no setting "colour"`, "test", "switchdev", "--port", "eth1=weir-absent", "--option", "colour=red")
}

func TestDriverReplay(t *testing.T) {
	calls := filepath.Join(t.TempDir(), "calls.jsonl")
	weirDriver(t, 0, "0 failed", "test", "sim", "--record", calls, "--only", "wred", "--only", "traffic/marks", "--only", "recovery")
	weirDriver(t, 0, "every call gave the recorded result", "replay", calls, "sim")
	weirDriver(t, 1, `calls.jsonl:\d+: apply gave "not supported" .*speed 800G`, "replay", calls, "sim", "--option", "chip=spectrum")
}

func TestDriverPlugin(t *testing.T) {
	path := filepath.Join(t.TempDir(), "plugin")
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-o", path, "./testdata/simplugin").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	program, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	sum := fmt.Sprintf("%x", sha256.Sum256(program))
	weirDriver(t, 0, `(?s)traffic/cnms +passed.*trident2: \d+ passed, 0 failed`, "test", path, "--sha256", sum, "--option", "chip=trident2")
	weirDriver(t, 3, "opening the driver failed", "test", path, "--sha256", strings.Repeat("0", 64))
	weirDriver(t, 2, "would overwrite", "test", path, "--record", path)
}
