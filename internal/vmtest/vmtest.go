// Package vmtest runs a Go test as root on Debian's kernel, in a QEMU guest that
// has no network and no disk. The guest runs the same test binary:
//
//	func TestInVM(t *testing.T) {
//		if !vmtest.Enter(t, vmtest.Machine{Modules: []string{"veth"}}) {
//			return
//		}
//		t.Run(...) // these share one boot
//	}
package vmtest

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weir-nos/weir/internal/testenv"
)

// Machine is what a guest has, beyond the kernel, busybox and the test.
type Machine struct {
	Modules  []string          // Debian's, loaded with those that they need
	Sources  map[string]string // C, by name, each built as a module and loaded after those
	Programs []string          // this machine's, copied with their libraries into the guest's PATH
}

const (
	// guestMark is on the guest's kernel command line.
	guestMark = "weir_vmtest=guest"
	// verdict comes before the test's exit status on the console.
	verdict = "vmtest: exit status "
	// patience is the longest that a guest may run.
	patience = 8 * time.Minute
)

// Enter returns true in the guest. Outside it, it boots the guest, runs the
// top-level test t there, fails t unless that passes, and returns false.
// It skips t with -short, and where QEMU or the kernel is missing.
func Enter(t *testing.T, m Machine) bool {
	t.Helper()
	if line, _ := os.ReadFile("/proc/cmdline"); slices.Contains(strings.Fields(string(line)), guestMark) {
		return true
	}
	if testing.Short() || runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("a guest boots only on linux/amd64, and without -short")
	}
	qemu := testenv.Tool(t, "qemu-system-x86_64")
	release, kernel := testenv.Kernel(t)
	initrd := filepath.Join(t.TempDir(), "initrd")
	if err := os.WriteFile(initrd, build(t, m, release, kernel), 0o600); err != nil {
		t.Fatal(err)
	}

	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	console, err := exec.CommandContext(ctx, qemu, "-accel", "tcg", "-m", "1024", "-nodefaults", "-nic", "none", "-display", "none",
		"-serial", "stdio", "-no-reboot", "-kernel", filepath.Join(kernel, "boot", "vmlinuz-"+release), "-initrd", initrd,
		"-append", "console=ttyS0 quiet panic=-1 oops=panic mitigations=off no_timer_check cryptomgr.notests "+guestMark).CombinedOutput()
	// With a margin, the guest's lines are not taken for this test's own.
	t.Logf("the guest's console:\n| %s", strings.NewReplacer("\r", "", "\n", "\n| ").Replace(string(console)))
	if err != nil {
		t.Errorf("QEMU: %v", err)
	} else if !passed(string(console), t.Name()) {
		t.Error("the test did not pass in the guest")
	}
	return false
}

func passed(console, test string) bool {
	return strings.Contains(console, "--- PASS: "+test+" (") && strings.Contains(console, verdict+"0")
}

// initScript returns the guest's first program. It passes on any subtests that -run names.
func initScript(test string, modules []string) string {
	pattern := "^" + test + "$"
	if _, subtests, ok := strings.Cut(flag.Lookup("test.run").Value.String(), "/"); ok {
		pattern += "/" + subtests
	}
	return fmt.Sprintf(`#!/bin/busybox sh
export PATH=/programs:/bin
/bin/busybox --install -s /bin
mkdir -p /proc /sys /dev /tmp /run/netns /var && ln -s /run /var/run
mount -t proc proc /proc && mount -t sysfs sysfs /sys && mount -t devtmpfs dev /dev && ip link set lo up &&
	(for module in %s; do insmod $module || exit; done) &&
	/test -test.v -test.timeout %v -test.run '%s'
echo "%s$?"
reboot -f
`, strings.Join(modules, " "), patience-time.Minute, strings.ReplaceAll(pattern, "'", `'\''`), verdict)
}
