package report

import (
	"slices"
	"strings"
	"testing"

	"github.com/weir-nos/weir/asicsim"
)

func TestACrowdedSummaryFitsAScreenAndNamesEveryCause(t *testing.T) {
	const many = 123_456_789_012
	long := strings.Repeat("long-name/", 12)
	r := Run{
		File: long, Totals: Totals{many, many, many, many, many, many, many, many, many, many, many},
		Queues: slices.Repeat([]Queue{{Name: long, Transmitted: many}}, 50),
		Groups: slices.Repeat([]Group{{Name: long, Missing: many}}, 50),
		Flows:  slices.Repeat([]Flow{{Name: "f", Pairs: 1, Unfinished: "h1 to h2 delivered nothing"}}, 50),
	}
	for reason := range asicsim.WREDDrop + 1 {
		r.Losses = append(r.Losses, Loss{Place: "tor:eth1", Reason: reason, Data: 1000, Why: strings.Repeat("why ", 40)})
	}
	var b strings.Builder
	if err := r.WriteSummary(&b); err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(b.String(), "\n")
	if len(lines) > 42 || slices.ContainsFunc(lines, func(line string) bool { return len(line) > 100 }) {
		t.Errorf("%d lines do not fit:\n%s", len(lines), &b)
	}
	for _, loss := range r.Losses {
		if !strings.Contains(b.String(), "("+loss.Reason.String()+")") {
			t.Errorf("%v is not named:\n%s", loss.Reason, &b)
		}
	}
}
