package vmtest

import (
	"context"
	"os/exec"
	"strings"
	"testing"
)

// Run runs a command in the guest, and returns its output with each run of spaces as one.
func Run(t *testing.T, command string) string {
	t.Helper()
	words := strings.Fields(command)
	out, err := exec.CommandContext(context.WithoutCancel(t.Context()), words[0], words[1:]...).CombinedOutput() // cleanups call it too
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, out)
	}
	return strings.Join(strings.Fields(string(out)), " ")
}

// Shows checks that a command's output has each phrase, and none of those that start with "!".
func Shows(t *testing.T, command string, phrases ...string) {
	t.Helper()
	out := Run(t, command)
	for _, phrase := range phrases {
		if text, absent := strings.CutPrefix(phrase, "!"); strings.Contains(out, text) == absent {
			t.Errorf("%s: want %q in:\n%s", command, phrase, out)
		}
	}
}
