package vmtest

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weir-nos/weir/internal/testenv"
)

// archive is a cpio archive in the "newc" format, which the kernel unpacks as its root.
type archive struct {
	data []byte
	has  map[string]bool
}

const directory, executable = 0o40755, 0o100755

// add puts an entry at an absolute path, after its directories, unless there is one.
func (a *archive) add(path string, mode int, content []byte) {
	if path == "/" || a.has[path] {
		return
	}
	a.add(filepath.Dir(path), directory, nil)
	a.has[path] = true
	name := path[1:] + "\x00"
	a.data = append(a.data, "070701"...)
	// The inode, mode, owner, group, links, time, size, four device numbers, name's size and checksum.
	for _, field := range []int{len(a.has), mode, 0, 0, 1, 0, len(content), 0, 0, 0, 0, len(name), 0} {
		a.data = fmt.Appendf(a.data, "%08x", field)
	}
	for _, part := range [][]byte{[]byte(name), content} {
		a.data = append(a.data, part...)
		a.data = append(a.data, make([]byte, -len(a.data)&3)...)
	}
}

func (a *archive) addFile(t *testing.T, path, from string) {
	t.Helper()
	content, err := os.ReadFile(from)
	if err != nil {
		t.Fatal(err)
	}
	a.add(path, executable, content)
}

// addProgram adds a program and the libraries that it needs.
func (a *archive) addProgram(t *testing.T, path, from string) {
	t.Helper()
	a.addFile(t, path, from)
	libraries, _ := exec.CommandContext(t.Context(), testenv.Tool(t, "ldd"), from).Output() // it fails for a static program
	for word := range strings.FieldsSeq(string(libraries)) {
		if filepath.IsAbs(word) {
			a.addFile(t, word, word)
		}
	}
}

// build returns the guest's initial file system.
func build(t *testing.T, m Machine, release, kernel string) []byte {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	a := archive{has: map[string]bool{}}
	a.addProgram(t, "/test", self)
	a.addProgram(t, "/bin/busybox", testenv.Tool(t, "busybox"))
	for _, name := range m.Programs {
		a.addProgram(t, "/programs/"+name, testenv.Tool(t, name))
	}

	dir := filepath.Join(kernel, "lib", "modules", release)
	files, err := loadOrder(os.DirFS(dir), m.Modules)
	if err != nil {
		t.Fatal(err)
	}
	for i, file := range files {
		files[i] = filepath.Join(dir, file)
	}
	for _, name := range slices.Sorted(maps.Keys(m.Sources)) {
		files = append(files, compile(t, name, m.Sources[name], release))
	}
	var modules []string
	for _, file := range files {
		path := "/modules/" + filepath.Base(file)
		a.addFile(t, path, file)
		modules = append(modules, path)
	}
	a.add("/init", executable, []byte(initScript(t.Name(), modules)))
	a.add("/TRAILER!!!", 0, nil)
	return a.data
}

// loadOrder returns the files of modules, each after those that it needs, from a release's modules.dep.
func loadOrder(release fs.FS, names []string) (order []string, err error) {
	table, err := fs.ReadFile(release, "modules.dep")
	if err != nil {
		return nil, err
	}
	needs := map[string][]string{} // a module's own file, and then the others in the reverse of their order
	for line := range strings.Lines(string(table)) {
		file, others, _ := strings.Cut(line, ":")
		name, _, _ := strings.Cut(filepath.Base(file), ".")
		needs[name] = append([]string{file}, strings.Fields(others)...)
	}
	for _, name := range names {
		if needs[name] == nil {
			return nil, fmt.Errorf("the kernel has no module %s", name)
		}
		for _, file := range slices.Backward(needs[name]) {
			if !slices.Contains(order, file) {
				order = append(order, file)
			}
		}
	}
	return order, nil
}

// compile builds a module from one C file, and returns its path.
func compile(t *testing.T, name, source, release string) string {
	t.Helper()
	dir := t.TempDir()
	for file, content := range map[string][]byte{name + ".c": []byte(source), "Kbuild": []byte("obj-m := " + name + ".o\n")} {
		if err := os.WriteFile(filepath.Join(dir, file), content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	cmd := exec.CommandContext(t.Context(), testenv.Tool(t, "make"), "-C", testenv.KernelHeaders(t, release), "M="+dir, "modules")
	cmd.Env = append(os.Environ(), "MAKEFLAGS=") // not those of a make that runs the tests
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("building %s: %v\n%s", name, err, out)
	}
	return filepath.Join(dir, name+".ko")
}
