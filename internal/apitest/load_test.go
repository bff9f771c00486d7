package apitest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// listed is what "go list" says of a package.
type listed struct {
	ImportPath, Name, Dir string
	GoFiles               []string
	ImportMap             map[string]string
}

func list(t *testing.T, goos, dir string, args ...string) (all []listed) {
	t.Helper()
	var complaints bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "go", append([]string{"list", "-json=ImportPath,Name,Dir,GoFiles,ImportMap"}, args...)...)
	cmd.Dir, cmd.Stderr = dir, &complaints
	cmd.Env = append(cmd.Environ(), "GOOS="+goos, "GOARCH=amd64", "CGO_ENABLED=0", "GOWORK=off")
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("go list: %v\n%s", err, &complaints)
	}
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var p listed
		if err := decoder.Decode(&p); err != nil {
			t.Fatal(err)
		}
		all = append(all, p)
	}
	return all
}

func isInternal(path string) bool { return slices.Contains(strings.Split(path, "/"), "internal") }

// load returns the packages of a module that users can import, as they are on
// linux/amd64. It reads declarations from the source, which is far quicker than compiling.
func load(t *testing.T, dir string) (importable []*types.Package) {
	t.Helper()
	var paths []string
	for _, p := range list(t, "linux", dir, "./...") {
		// "go test" caches a result by what the test opened, and must notice a new file.
		if _, err := os.ReadDir(p.Dir); err != nil {
			t.Fatal(err)
		}
		if p.Name != "main" && len(p.GoFiles) > 0 && !isInternal(p.ImportPath) {
			paths = append(paths, p.ImportPath)
		}
	}
	checked := checkAll(t, "linux", dir, paths...)
	for _, path := range paths {
		importable = append(importable, checked[path])
	}
	return importable
}

// checkAll type-checks packages and all that they import.
func checkAll(t *testing.T, goos, dir string, patterns ...string) map[string]*types.Package {
	t.Helper()
	checked := map[string]*types.Package{"unsafe": types.Unsafe}
	for _, p := range list(t, goos, dir, append([]string{"-deps"}, patterns...)...) { // each after its imports
		if checked[p.ImportPath] == nil {
			checked[p.ImportPath] = check(t, p, checked)
		}
	}
	return checked
}

type importer func(path string) *types.Package

func (f importer) Import(path string) (*types.Package, error) { return f(path), nil }

func check(t *testing.T, p listed, checked map[string]*types.Package) *types.Package {
	t.Helper()
	var files []*ast.File
	positions := token.NewFileSet()
	for _, name := range p.GoFiles {
		file, err := parser.ParseFile(positions, filepath.Join(p.Dir, name), nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, file)
	}
	config := types.Config{
		IgnoreFuncBodies: !strings.HasPrefix(p.ImportPath, "github.com/weir-nos/"), Sizes: types.SizesFor("gc", "amd64"),
		Importer: importer(func(path string) *types.Package { return checked[cmp.Or(p.ImportMap[path], path)] }),
	}
	pkg, err := config.Check(p.ImportPath, positions, files, nil)
	if err != nil {
		t.Fatal(err)
	}
	return pkg
}
