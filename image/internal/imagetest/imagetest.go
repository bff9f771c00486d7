// Package imagetest is what the image's tests share. On Linux, it also lets a
// test sit at the serial console of a machine in QEMU.
package imagetest

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/weir-nos/weir/internal/testenv"
)

// Patience is how long a guest may take over anything, under emulation on a slow and loaded machine.
const Patience = 5 * time.Minute

// SizeGoal is what the kernel and initramfs of amd64 stay under, in bytes.
const SizeGoal = 32e6

// Must ends the test if there is an error.
func Must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// Read returns what a file holds.
func Read(tb testing.TB, path string) []byte {
	tb.Helper()
	data, err := os.ReadFile(path)
	Must(tb, err)
	return data
}

// Tool runs an installed program, which must succeed, and returns both its outputs.
func Tool(tb testing.TB, name string, args ...string) string {
	tb.Helper()
	out, err := exec.CommandContext(tb.Context(), testenv.Tool(tb, name), args...).CombinedOutput()
	if err != nil {
		tb.Fatalf("%s %q: %v\n%s", name, args, err, out)
	}
	return string(out)
}

// Shows checks that a text has each phrase, taking any run of spaces as one.
func Shows(tb testing.TB, text string, phrases ...string) {
	tb.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), phrase) {
			tb.Errorf("want %q in:\n%s", phrase, text)
		}
	}
}
