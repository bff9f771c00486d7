package schema

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/openconfig/goyang/pkg/yang"
)

// leafType compiles the type of the leaf or leaf-list s.
func (c *compiler) leafType(s *yang.Statement, y *yang.YangType) (*Type, error) {
	t := &Type{Units: cmp.Or(argument(s, "units"), y.Units)}
	for def := c.typedef(y.Name); def != nil; def = c.typedef(argument(def, "type")) {
		t.Name = cmp.Or(t.Name, def.Argument)
		t.Help = cmp.Or(t.Help, argument(def, "description"))
		if t.canonical == nil {
			t.canonical = canonicalForms[def.Argument]
		}
	}
	var err error
	switch y.Kind {
	case yang.Yint8, yang.Yint16, yang.Yint32, yang.Yint64, yang.Yuint8, yang.Yuint16, yang.Yuint32, yang.Yuint64:
		t.Base, t.wide = Integer, y.Kind == yang.Yint64 || y.Kind == yang.Yuint64
		t.Ranges, err = ranges(s, y.Range)
	case yang.Ybool:
		t.Base, t.Enums = Boolean, []string{"false", "true"}
	case yang.Yenum:
		t.Base = Enum
		for _, v := range y.Enum.Values() {
			t.Enums = append(t.Enums, y.Enum.Name(v))
		}
	case yang.Ystring:
		t.Base = String
		if t.Ranges, err = ranges(s, y.Length); err == nil {
			t.patterns, err = patterns(s, y.Pattern)
		}
	case yang.Yunion:
		t.Base = Union
		t.Members, err = c.members(s, y.Type)
	case yang.Yleafref:
		if !strings.HasPrefix(y.Path, "/") {
			return nil, unsupported(s, "a relative leafref")
		}
		t.Path = strings.Split(y.Path[1:], "/")
	default:
		return nil, unsupported(s, "the type %v", y.Kind)
	}
	if _, known := quantities[t.Units]; t.Units != "" && (!known || t.Base != Integer) {
		return nil, unsupported(s, "units %q on a %v", t.Units, y.Kind)
	}
	return t, err
}

func (c *compiler) typedef(name string) *yang.Statement {
	return c.definitions["typedef "+localName(name)]
}

func (c *compiler) members(s *yang.Statement, types []*yang.YangType) ([]*Type, error) {
	var members []*Type
	for _, y := range types {
		m, err := c.leafType(s, y)
		if err != nil {
			return nil, err
		}
		if m.Path != nil {
			return nil, unsupported(s, "a leafref in a union")
		}
		members = append(members, m)
	}
	return members, nil
}

func ranges(s *yang.Statement, parts yang.YangRange) ([]Range, error) {
	var out []Range
	for _, part := range parts {
		lo, errLo := part.Min.Int()
		hi, errHi := part.Max.Int()
		if errLo != nil || errHi != nil {
			return nil, unsupported(s, "a range that does not fit an int64")
		}
		out = append(out, Range{lo, hi})
	}
	return out, nil
}

// Syntax that XML Schema's regular expressions and Go's read differently.
var ambiguousSyntax = regexp.MustCompile(`\\[A-Za-z]|\$|-\[|\(\?|(^|[^\[])\^`)

func patterns(s *yang.Statement, sources []string) ([]*regexp.Regexp, error) {
	var out []*regexp.Regexp
	for _, source := range sources {
		re, err := regexp.Compile(`^(?:` + source + `)$`)
		if err != nil || ambiguousSyntax.MatchString(source) {
			return nil, unsupported(s, "the pattern '%s'", source)
		}
		out = append(out, re)
	}
	return out, nil
}

// link gives a leafref the type of the key that it points at, and cuts its Path down to that key's list.
func (t *Type) link(root *Node, s *yang.Statement) error {
	path, key := t.Path[:len(t.Path)-1], t.Path[len(t.Path)-1]
	list := root
	for _, name := range path {
		if list = list.Child(name); list == nil {
			return fmt.Errorf("%s: the leafref's path has no %s outside a list", s.Location(), name)
		}
	}
	if list.Kind != List || list.Key.Name != key || list.Key.Type.Path != nil {
		return unsupported(s, "a leafref to anything but a list's first key")
	}
	*t = *list.Key.Type
	t.Path = path
	return nil
}

func (t *Type) numeric() bool {
	return t.Base == Integer || slices.ContainsFunc(t.Members, (*Type).numeric)
}
