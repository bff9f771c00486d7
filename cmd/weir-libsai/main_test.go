package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weir-nos/weir/internal/testenv"
)

func TestEnvironment(t *testing.T) {
	got := withEnvironment(map[string]string{"library": "given"},
		[]string{"WEIR_LIBSAI_LIBRARY=other", "WEIR_LIBSAI_CELL_SIZE=208B", "WEIR_LIBSAI_PROFILE=/a=b", "WEIR_LIBSAI_MAC=", "HOME=/"})
	if diff := cmp.Diff(map[string]string{"library": "given", "cell-size": "208B", "profile": "/a=b"}, got); diff != "" {
		t.Error(diff)
	}
}

// purego would make any other program need a C library.
func TestOnlyThisProgramLoadsLibraries(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), "go", "list", "-e", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./...")
	cmd.Dir, cmd.Env = testenv.Root(), append(cmd.Environ(), "GOOS=linux")
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	var users []string
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		if slices.Contains(paths, "github.com/ebitengine/purego") && !strings.Contains(paths[0], "/hal/libsai") {
			users = append(users, paths[0])
		}
	}
	if diff := cmp.Diff([]string{"github.com/weir-nos/weir/cmd/weir-libsai"}, users); diff != "" {
		t.Error(diff)
	}
}
