// Package testenv finds what some tests need beyond Go itself. Where the thing
// is missing, the test is skipped with the reason, except in CI, where it fails.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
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

// Root returns the directory that holds go.mod.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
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
