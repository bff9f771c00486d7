package doc_test

import (
	"strings"
	"testing"

	"github.com/weir-nos/weir/mgmt/internal/doc"
)

func TestErrorText(t *testing.T) {
	for want, e := range map[string]*doc.Error{
		`a.yaml:3: routes."10.0.0.0/8".via: 1 is bad`: doc.Errorf(doc.Pos{File: "a.yaml", Line: 3}, doc.Join("routes", "10.0.0.0/8", "via"), "%d is bad", 1),
		"--set: bad": doc.Errorf(doc.Pos{File: "--set"}, "", "bad"),
	} {
		if e.Error() != want {
			t.Errorf("got %q, want %q", e, want)
		}
	}
}

func TestHint(t *testing.T) {
	for _, c := range [][3]string{
		{"probabiliti", "min probability", `did you mean "probability"?`},
		{"ROCE", "roce lossy", `did you mean "roce"?`},
		{"colour", "min max", "expected one of min, max"},
		{"x", "", "none is defined"},
		{"long", strings.Repeat("a ", 30), "a, a and 6 more"},
	} {
		if got := doc.Hint(c[0], strings.Fields(c[1])); !strings.HasSuffix(got, c[2]) {
			t.Errorf("%q among %q gives %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestFaultsDropRepeatsAndStopAtTheLimit(t *testing.T) {
	var f doc.Faults
	if f.Err() != nil {
		t.Errorf("no faults give %v", f.Err())
	}
	for i := range 100 {
		f.Add(doc.Errorf(doc.Pos{File: "f", Line: 1 + i/2}, "", "bad"))
	}
	if lines := strings.Split(f.Err().Error(), "\n"); len(lines) != doc.MaxFaults || lines[1] != "f:2: bad" || !f.Full() {
		t.Errorf("got %q", lines)
	}
}

func TestSetLeavesACloneAlone(t *testing.T) {
	n := parse(t, "a: {b: [1]}")
	clone := n.Clone()
	n.Get("a", "b").Items[0].Text = "9"
	n.Set(doc.NewScalar(doc.Pos{}, "2"), "a", "b")
	n.Set(doc.NewList(doc.Pos{}, "3"), "c", "d")
	for want, n := range map[string]*doc.Node{`{"a":{"b":2},"c":{"d":[3]}}`: n, `{"a":{"b":[1]}}`: clone} {
		if got, _ := n.MarshalJSON(); string(got) != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
