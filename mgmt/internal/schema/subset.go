package schema

import (
	"fmt"
	"slices"
	"strings"

	"github.com/openconfig/goyang/pkg/yang"
)

const dataStatements = " container list leaf leaf-list uses"

// subset names the statements that may stand inside each statement, beside
// description and reference. One that is not a key here may hold no other.
var subset = map[string]string{
	"module":    "yang-version namespace prefix import organization contact revision typedef grouping" + dataStatements,
	"import":    "prefix",
	"typedef":   "type units",
	"grouping":  dataStatements,
	"container": "presence" + dataStatements,
	"list":      "key max-elements" + dataStatements,
	"leaf":      "type units default mandatory must",
	"leaf-list": "type units min-elements",
	"must":      "error-message",
	"type":      "range length pattern enum path type",
}

// checkSubset refuses any statement under s that this package would not enforce.
func checkSubset(s *yang.Statement) error {
	allowed := append(strings.Fields(subset[s.Keyword]), "description", "reference")
	for _, sub := range s.SubStatements() {
		if !slices.Contains(allowed, sub.Keyword) {
			return unsupported(sub, "%s inside %s", sub.Keyword, s.Keyword)
		}
		if err := checkSubset(sub); err != nil {
			return err
		}
	}
	return nil
}

func unsupported(s *yang.Statement, format string, args ...any) error {
	return fmt.Errorf("%s: %s is outside the subset of YANG that Weir enforces", s.Location(), fmt.Sprintf(format, args...))
}

// find returns the first statement with a keyword directly under s, or nil.
func find(s *yang.Statement, keyword string) *yang.Statement {
	for _, sub := range s.SubStatements() {
		if sub.Keyword == keyword {
			return sub
		}
	}
	return nil
}

// argument returns the argument of the statement that find finds, on one line, or "".
func argument(s *yang.Statement, keyword string) string {
	if sub := find(s, keyword); sub != nil {
		return strings.Join(strings.Fields(sub.Argument), " ")
	}
	return ""
}

// localName drops a module's prefix.
func localName(name string) string { return name[strings.IndexByte(name, ':')+1:] }
