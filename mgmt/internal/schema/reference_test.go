package schema_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weir-nos/weir/internal/testenv"
	"github.com/weir-nos/weir/mgmt/internal/schema"
)

var update = flag.Bool("update", false, "rewrite the reference in docs/config.md")

const marker = "<!-- The rest is generated from the YANG modules: go test ./mgmt/internal/schema -update -->\n"

func TestReferenceIsCurrent(t *testing.T) {
	path := filepath.Join(testenv.Root(), "docs", "config.md")
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	manual, got, ok := strings.Cut(string(page), marker)
	if !ok {
		t.Fatalf("%s lacks the line %s", path, marker)
	}
	r := reference{t: t, listed: map[string]string{}}
	r.section("Top level", "", schema.Switch())
	if *update {
		if err := os.WriteFile(path, []byte(manual+marker+r.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(r.String(), got); diff != "" {
		t.Errorf("docs/config.md is out of date; run this test with -update:\n%s", diff)
	}
}

type reference struct {
	strings.Builder
	t      *testing.T
	listed map[string]string // the heading of the first table with these rows
}

// section writes a table of the container n's values, then a section for each child that has several.
func (r *reference) section(heading, help string, n *schema.Node) {
	var rows strings.Builder
	var later []func()
	for _, c := range n.Children {
		if c.Help == "" {
			r.t.Errorf("%s in %s has no description", c.Name, heading)
		}
		key, help, value := c.Name, c.Help, c
		for value.Kind == schema.List {
			key += "." + strings.ToUpper(value.Key.Name)
			if value.Key.Type.Name != "name" {
				help += fmt.Sprintf(" %s is %s.", strings.ToUpper(value.Key.Name), value.Key.Type.Describe())
			}
			if sole := value.Sole(); sole != nil {
				help += fmt.Sprintf(" The value is `%s`: %s%s", sole.Name, strings.ToLower(sole.Help[:1]), sole.Help[1:])
				value = sole
				break
			}
			value = value.Entry
		}
		if value.Kind != schema.Container {
			fmt.Fprintf(&rows, "| `%s` | %s | %s | %s |\n", key, values(value), fallback(c), help)
			continue
		}
		if parent, nested := strings.CutSuffix(heading, "`"); nested {
			key = parent[1:] + "." + key
		}
		later = append(later, func() { r.section("`"+key+"`", help+"\n\n", value) })
	}
	fmt.Fprintf(r, "\n### %s\n\n%s", heading, strings.ReplaceAll(help, "*", `\*`))
	if first, ok := r.listed[rows.String()]; ok {
		fmt.Fprintf(r, "Its keys are those of %s.\n", first)
	} else if rows.Len() > 0 {
		r.listed[rows.String()] = heading
		fmt.Fprintf(r, "| Key | Value | Default | Meaning |\n|---|---|---|---|\n%s", &rows)
	} else {
		r.WriteString("It holds the sections that follow.\n")
	}
	for _, write := range later {
		write()
	}
}

func values(n *schema.Node) string {
	text := strings.TrimPrefix(strings.TrimPrefix(n.Type.Describe(), "a whole number "), "from ")
	switch {
	case n.Type.Path != nil:
		text = "a name in `" + strings.Join(n.Type.Path, ".") + "`"
	case n.Type.Name == "name":
		text = "a name"
	case n.Type.Name == "fill":
		text = "a size or a percentage"
	}
	if n.Kind == schema.LeafList {
		return "a list, each " + text
	}
	return text
}

func fallback(n *schema.Node) string {
	switch {
	case n.Mandatory || n.MinElements > 0:
		return "required"
	case n.Default != nil:
		return n.Default.String()
	}
	return ""
}
