package doc_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/weir-nos/weir/mgmt/internal/doc"
)

func TestExpand(t *testing.T) {
	for text, want := range map[string]string{
		"eth1":              "eth1",
		"eth9..11":          "eth9 eth10 eth11",
		"eth1..eth2":        "eth1 eth2",
		"0..2, 5,7..7":      "0 1 2 5 7",
		"h08..10":           "h08 h09 h10",
		"et-0/0/1:0..1":     "et-0/0/1:0 et-0/0/1:1",
		"10.0.0.1..2":       "10.0.0.1 10.0.0.2",
		"tor:eth1..2,spine": "tor:eth1 tor:eth2 spine",
	} {
		got, err := doc.Expand(text)
		count, _ := doc.Count(text)
		if err != nil || strings.Join(got, " ") != want || count != len(got) {
			t.Errorf("%q gives %q, counted as %d, and %v; want %q", text, got, count, err, want)
		}
	}
	for text, want := range map[string]string{
		"":                                "empty name",
		"a,,b":                            "empty name",
		"eth4..1":                         "runs backwards",
		"eth1..":                          "not a range",
		"eth1..swp4":                      "not a range",
		"1..2..3":                         "not a range",
		"h1..999999999":                   "makes 999999999 names; the limit is 65536",
		"a1..65536,b":                     "makes 65537 names",
		strings.Repeat("x", 300) + "1..2": "longer than 256",
	} {
		if _, err := doc.Expand(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}

func TestContract(t *testing.T) {
	got := doc.Contract(strings.Fields("eth9 eth10 eth11 eth13 h01 h02 sink 0 1"))
	if want := strings.Fields("eth9..11 eth13 h01 h02 sink 0..1"); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	rapid.Check(t, func(t *rapid.T) {
		names := rapid.SliceOfN(rapid.StringMatching(`(e|1/|a\.)?[01]?[0-3]`), 1, 30).Draw(t, "names")
		slices.SortFunc(names, doc.CompareNames)
		if back, err := doc.Expand(strings.Join(doc.Contract(names), ",")); err != nil || !slices.Equal(back, names) {
			t.Fatalf("got %q, %v", back, err)
		}
	})
}

func TestCompareNames(t *testing.T) {
	sorted := strings.Fields("2 10 et-0/0/2 et-0/0/10 et-0/1/0 eth eth1 eth1:0 eth2 eth10 etha")
	for i, a := range sorted {
		for j, b := range sorted {
			if got := doc.CompareNames(a, b); (got < 0) != (i < j) || (got == 0) != (i == j) {
				t.Errorf("CompareNames(%q, %q) = %d", a, b, got)
			}
		}
	}
}
