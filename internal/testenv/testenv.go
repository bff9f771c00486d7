// Package testenv finds what some tests need beyond Go itself. Where the thing
// is missing, the test is skipped with the reason, except in CI, where it fails.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Tool returns the path of a program.
func Tool(tb testing.TB, name string) string {
	tb.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		missing(tb, name+" is not installed")
	}
	return path
}

// started is the package's directory, from which a test may move.
var started, _ = os.Getwd()

// Root returns the top of the checkout.
func Root() string {
	for dir := started; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "internal", "testenv")); err == nil {
			return dir
		}
	}
	panic("the test was started in " + started + ", outside Weir's source")
}

// Shared returns the path of a file in the folder "shared" beside the checkout,
// which holds acceptance scenarios and other people's configs and captures.
func Shared(tb testing.TB, elem ...string) string {
	tb.Helper()
	path := filepath.Join(Root(), "..", "shared", filepath.Join(elem...))
	if _, err := os.Stat(path); err != nil {
		missing(tb, path+" is not there")
	}
	return path
}

func missing(tb testing.TB, reason string) {
	tb.Helper()
	if os.Getenv("CI") != "" {
		tb.Fatal(reason + ", and CI must not skip this test")
	}
	tb.Skip(reason)
}
