package sonic_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weir-nos/weir/mgmt/internal/config"
	"github.com/weir-nos/weir/mgmt/internal/doc"
	"github.com/weir-nos/weir/mgmt/internal/importer"
	"github.com/weir-nos/weir/mgmt/internal/importer/sonic"
)

// save writes the texts to files called a, b and so on, in a new working directory.
func save(tb testing.TB, texts ...string) []string {
	tb.Helper()
	tb.Chdir(tb.TempDir())
	paths := make([]string, len(texts))
	for i, text := range texts {
		paths[i] = string(rune('a' + i))
		if err := os.WriteFile(paths[i], []byte(text), 0o600); err != nil {
			tb.Fatal(err)
		}
	}
	return paths
}

func resolve(result *importer.Result) (*config.Config, error) {
	layer, err := config.NewLayer(result.Config)
	if err != nil {
		return nil, err
	}
	return layer.Resolve(layer.PortNames())
}

// load imports files that must give a valid config, with every node placed in one of them.
func load(tb testing.TB, paths ...string) (*importer.Result, *config.Config) {
	tb.Helper()
	result, err := sonic.Import(paths)
	if err != nil {
		tb.Fatal(err)
	}
	checkTree(tb, result.Config, map[*doc.Node]bool{})
	resolved, err := resolve(result)
	if err != nil {
		tb.Fatal(err)
	}
	return result, resolved
}

// checkTree checks what package doc promises: places, and no shared node or repeated key.
func checkTree(tb testing.TB, n *doc.Node, seen map[*doc.Node]bool) {
	tb.Helper()
	if n.Pos.File == "" || n.Pos.Line < 1 || seen[n] {
		tb.Fatalf("%s is shared or has no place: %v", flow(n), n.Pos)
	}
	seen[n] = true
	keys := map[string]bool{}
	for _, f := range n.Fields {
		if keys[f.Key] {
			tb.Fatalf("%s repeats %q", flow(n), f.Key)
		}
		keys[f.Key] = true
		checkTree(tb, f.Value, seen)
	}
}

// flow writes a node on one line, or "-" for nil.
func flow(n *doc.Node) string {
	if n == nil {
		return "-"
	}
	var parts []string
	for _, item := range n.Items {
		parts = append(parts, flow(item))
	}
	for _, f := range n.Fields {
		parts = append(parts, f.Key+": "+flow(f.Value))
	}
	switch n.Kind {
	case doc.Map:
		return "{" + strings.Join(parts, ", ") + "}"
	case doc.List:
		return "[" + strings.Join(parts, ", ") + "]"
	default:
		return n.Text
	}
}

// An example is files and what must come of them.
type example struct {
	files []string
	// config gives, for paths with spaces between their keys, the node as flow writes it.
	config map[string]string
	// notes holds the starts of statements, each as "file:line status note".
	notes []string
}

func (e example) check(t *testing.T, paths ...string) {
	t.Helper()
	result, _ := load(t, paths...)
	for path, want := range e.config {
		if got := flow(result.Config.Get(strings.Fields(path)...)); got != want {
			t.Errorf("%s:\n got %s\nwant %s", path, got, want)
		}
	}
	var account strings.Builder
	for _, s := range result.Statements {
		fmt.Fprintf(&account, "\n%s:%d %s %s", filepath.Base(s.File), s.Line, s.Status, s.Note)
	}
	for _, want := range e.notes {
		if !strings.Contains(account.String(), "\n"+want) {
			t.Errorf("no statement starts with %q among:%s", want, &account)
		}
	}
}

func run(t *testing.T, examples map[string]example) {
	t.Helper()
	for name, e := range examples {
		t.Run(name, func(t *testing.T) { e.check(t, save(t, e.files...)...) })
	}
}
