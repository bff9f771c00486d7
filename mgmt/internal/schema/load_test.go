package schema_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/weir-nos/weir/mgmt/internal/doc"
	"github.com/weir-nos/weir/mgmt/internal/schema"
)

func load(body string) (*schema.Node, error) {
	text := "module m { yang-version 1.1; namespace urn:m; prefix m;\n" + body + "\n}"
	return schema.Load(fstest.MapFS{"m.yang": {Data: []byte(text)}}, "m")
}

func TestLoadRefusesWhatItWouldNotEnforce(t *testing.T) {
	const number = "leaf b { type uint8; } "
	for _, c := range [][2]string{
		{`choice a { leaf b { type string; } }`, "choice inside module"},
		{`anydata a;`, "anydata inside module"},
		{`rpc a;`, "rpc inside module"},
		{`feature a;`, "feature inside module"},
		{`container a; augment /a { leaf b { type string; } }`, "augment inside module"},
		{`container a { config false; }`, "config inside container"},
		{`container a { must "b"; }`, "must inside container"},
		{`container a { m:extension x; }`, "m:extension inside container"},
		{`leaf a { when "../b"; type string; }`, "when inside leaf"},
		{`leaf a { type string; status obsolete; }`, "status inside leaf"},
		{`grouping g { leaf a { type string; } } uses g { refine a { default x; } }`, "refine inside uses"},
		{`grouping unused { leaf a { type string; when "x"; } }`, "when inside leaf"},
		{`typedef t { type uint8; default 1; }`, "default inside typedef"},
		{`list a { key b; unique b; ` + number + `}`, "unique inside list"},
		{`list a { key b; min-elements 1; ` + number + `}`, "min-elements inside list"},
		{`list a { ` + number + `}`, "a list without a key"},
		{`leaf-list a { type string; max-elements 2; }`, "max-elements inside leaf-list"},
		{`leaf-list a { type string; ordered-by user; }`, "ordered-by inside leaf-list"},
		{`leaf-list a { type string; default x; }`, "default inside leaf-list"},
		{`leaf a { type empty; }`, "the type empty"},
		{`leaf a { type binary; }`, "the type binary"},
		{`leaf a { type bits { bit x; } }`, "bit inside type"},
		{`leaf a { type decimal64 { fraction-digits 2; } }`, "fraction-digits inside type"},
		{`leaf a { type uint64; }`, "a range that does not fit an int64"},
		{`leaf a { type uint8; units furlongs; }`, `units "furlongs"`},
		{`leaf a { type string; units bytes; }`, `units "bytes" on a string`},
		{`leaf a { type enumeration { enum x { value 3; } } }`, "value inside enum"},
		{`leaf a { type string { pattern 'x' { modifier invert-match; } } }`, "modifier inside pattern"},
		{`leaf a { type string { pattern '\d+'; } }`, "the pattern"},
		{`leaf a { type string { pattern '^x$'; } }`, "the pattern"},
		{number + `leaf a { type leafref { path ../b; } }`, "a relative leafref"},
		{number + `leaf a { type leafref { path /b; } }`, "anything but a list's first key"},
		{`leaf a { type leafref { path /nowhere/b; } }`, "has no nowhere"},
		{`leaf a { type leafref { path /b; require-instance false; } }`, "require-instance inside type"},
		{`leaf a { type union { type leafref { path /l/b; } type uint8; } }`, "a leafref in a union"},
		{number + `leaf a { type uint8; must ". < ../b" { error-message x; } }`, "being neither"},
		{number + `leaf a { type uint8; must "not(../c)" { error-message x; } }`, "two sibling leaves"},
		{number + `leaf a { type uint8; must "not(../b)"; }`, "without an error-message"},
		{number + `leaf a { type string; must "not(. > ../b)" { error-message x; } }`, "not a number"},
		{`leaf a { type uint8 { range 1..7; } default 9; }`, "9 is out of range"},
		{`leaf a { type string; } leaf A { type string; }`, "only in letter case"},
	} {
		if _, err := load(c[0]); err == nil || !strings.Contains(err.Error(), c[1]) || !strings.HasPrefix(err.Error(), "m.yang:2:") {
			t.Errorf("%s: got %v, want the line and %q", c[0], err, c[1])
		}
	}
}

// This module has the parts of the subset that weir-switch does not use.
func TestTheRestOfTheSubsetIsEnforced(t *testing.T) {
	root, err := load(`
		typedef small { type int8 { range "-3..-1 | 5"; } }
		leaf signed { type small; }
		leaf either { type union { type small; type enumeration { enum auto; } } }
		leaf low { type uint8; must "not(. > ../high)" { error-message "too low"; } }
		leaf high { type uint8; default 10; }
		list grid { key "x y"; max-elements 3; leaf x { type uint8; } leaf y { type uint8; } }
		leaf-list rows { type leafref { path /grid/x; } }
		container option { presence on; container inner { leaf needed { type boolean; mandatory true; } } }`)
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		"{signed: -2, either: AUTO, low: 10, grid: {1: {1..3: }}, rows: 1}": "",
		"signed: 0":                         "f:1: signed: 0 is out of range; it must be a whole number from -3 to -1 or 5",
		"either: x":                         `f:1: either: "x" is not a whole number from -3 to -1 or 5, or one of auto`,
		"low: 11":                           "f:1: low: too low: low is 11 and high is 10",
		"grid: {1..2: {1..2: {}}}":          "f:1: grid: has 4 entries; the limit is 3",
		"{grid: {1: {1: {}}}, rows: [1,2]}": `f:1: rows: "2" is not in grid; expected one of 1`,
		"option: {}":                        "f:1: option.inner: needed is missing; it must be true or false",
	} {
		in, err := doc.Parse("f", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		d, err := root.Read(in)
		if err == nil {
			err = root.Validate(d)
		}
		got := ""
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s:\n got %s\nwant %s", text, got, want)
		}
	}
}
