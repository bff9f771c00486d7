package scenario

import (
	"fmt"
	"iter"
	"strconv"
	"strings"
	"testing"

	"github.com/weir-nos/weir/mgmt/internal/doc"
)

var expectAt = doc.Pos{File: file, Line: 9}

// run yields the metrics of an imaginary run, and reuses their Name as the lab does.
func run() iter.Seq[Metric] {
	all := []struct {
		name string
		Metric
	}{
		{"drops", Metric{}},
		{"marked", Metric{Value: 1000}},
		{"tor eth1 pauses-sent", Metric{Value: 1}},
		{"tor eth1 q0 drops", Metric{Value: 2}},
		{"tor eth1 q1 drops", Metric{Value: 3}},
		{"tor eth1 pg1 drops", Metric{Value: 4}},
		{"tor eth1 q1 peak-bytes", Metric{Unit: Bytes, Value: 1_048_576}},
		{"tor eth2 q0 drops", Metric{Value: 5}},
		{"tor et-0/0/1:0 pauses-sent", Metric{Value: 6}},
		{"tor et-0/0/1:0 q0 drops", Metric{Value: 7}},
		{"tor et-0/0/1:1 q0 drops", Metric{Value: 8}},
		{"tor et-0/0/1:0 p3 defense", Metric{Unit: Word, Word: "interior-ready"}},
		{"Tor eth1 q0 drops", Metric{Value: 9}},
		{"flow f goodput", Metric{Unit: BitsPerSecond, Value: 92.5e9}},
		{"flow f fairness", Metric{Unit: Ratio, Value: 0.95}},
		{"flow f h1 completion-time", Metric{Unit: Seconds, Value: 0.0015}},
		{"flow f h2 completion-time", Metric{Unit: Seconds, Unset: true}},
		{"flow f Q1 sent", Metric{Value: 10}},
		{"flow 1 2 sent", Metric{Value: 11}},
	}
	return func(yield func(Metric) bool) {
		var name []string
		for _, m := range all {
			name = append(name[:0], strings.Fields(m.name)...)
			if m.Name = name; !yield(m.Metric) {
				return
			}
		}
	}
}

func evaluate(t *testing.T, name, want string) Outcome {
	t.Helper()
	outcomes, err := Evaluate([]Expectation{{expectAt, name, want}}, run())
	if err != nil {
		t.Fatal(err)
	}
	return outcomes[0]
}

func TestWhatNamesMatch(t *testing.T) {
	for name, values := range map[string]string{
		"marked":                             "1000",
		"MARKED":                             "1000",
		"drops,marked":                       "0 1000",
		"*":                                  "0 1000",
		"tor:eth1:q0:drops":                  "2",
		"Tor:eth1:Q0:Drops":                  "9",
		"*:eth1:q0:drops":                    "2 9",
		"tor:eth1:*:drops":                   "2 3 4",
		"tor:eth1:q*:drops":                  "2 3",
		"tor:eth1:*1:d*o*s":                  "3 4",
		"tor:eth1:q0..1:drops":               "2 3",
		"tor:eth1:q0,pg1,q*:drops":           "2 3 4",
		"tor:eth1,eth2:q0:drops":             "2 5",
		"tor:*:q0:drops":                     "2 5 7 8",
		"tor:*:pauses-sent":                  "1 6",
		"tor:et-*:q0:drops":                  "7 8",
		"tor:et-0/0/1:0:q0:drops":            "7",
		"tor:et-0/0/1:0:pauses-sent":         "6",
		"tor:et-0/0/1:0..1:q0:drops":         "7 8",
		"tor:et-0/0/1:*:q0:drops":            "7 8",
		"tor:et-*:1:q0:drops":                "8",
		"tor:et-0/0/1:1,eth2:q0:drops":       "5 8",
		"tor:et-0/0/1:0,et-0/0/1:1:q0:drops": "7 8",
		"Flow:f:Q1:sent":                     "10",
		"flow:1..1:2..2:sent":                "11",
		"flow:f:*":                           "92.5Gbps 0.95",
	} {
		o := evaluate(t, name, ">= 0")
		same(t, name, strings.Join(each(o.Shown, Metric.String), " "), values)
		same(t, name+": matched", o.Matched, len(o.Shown))
	}
}

func TestConditions(t *testing.T) {
	for _, tc := range []struct{ name, pass, fail string }{
		{"drops", "0;== 0;< 1;<= 0;>=0;!= 1;0..0", "1;> 0;!= 0;< 0;1..2"},
		{"marked", "1000;1e3;1000.0;999.5..1E+3; 1000 .. 2000 ", "999;> 1000;0..999;1001..2000"},
		{"tor:eth1:q1:peak-bytes", "1MiB;1048576;> 1MB;100KB..64MB;0..1MiB", "1MB;< 1MiB;2MB..3MB"},
		{"flow:f:goodput", "92.5G;> 85Gbps;9e10..1e11", "> 92.5G;< 500M"},
		{"flow:f:fairness", "0.95;95%;> .9;90%..1", "> 95%;< 0.95"},
		{"flow:f:h1:completion-time", "1.5ms;1500us;0.0015;< 200ms", "< 1.5ms;> 1"},
		{"flow:f:h2:completion-time", "", "0..1s;!= 5ms"},
		{"tor:*:p3:defense", "interior-ready;== Interior-Ready;!= edge", "interior;!= interior-ready"},
	} {
		for passed, wants := range map[bool]string{true: tc.pass, false: tc.fail} {
			for want := range strings.FieldsFuncSeq(wants, func(r rune) bool { return r == ';' }) {
				same(t, tc.name+": "+want, evaluate(t, tc.name, want).Passed, passed)
			}
		}
	}
}

func TestOutcomesShowFailuresFirst(t *testing.T) {
	expect := []Expectation{{expectAt, "*:*:*:drops", "> 0"}, {expectAt, "*:*:*:drops", "< 8"}, {expectAt, "flow:f:*:completion-time", "< 1s"}}
	passes := 0
	outcomes, err := Evaluate(expect, func(yield func(Metric) bool) { passes++; run()(yield) })
	if err != nil {
		t.Fatal(err)
	}
	same(t, "passes", passes, 1)
	same(t, "expectations", each(outcomes, func(o Outcome) Expectation { return o.Expectation }), expect)
	same(t, "outcomes", each(outcomes, func(o Outcome) string {
		return fmt.Sprint(o.Passed, o.Matched, o.Failed, each(o.Shown, func(m Metric) string { return strings.Join(m.Name, ":") + "=" + m.String() }))
	}), []string{
		"true 7 0 [tor:eth1:q0:drops=2 tor:eth1:q1:drops=3 tor:eth1:pg1:drops=4 tor:eth2:q0:drops=5 tor:et-0/0/1:0:q0:drops=7]",
		"false 7 2 [tor:et-0/0/1:1:q0:drops=8 Tor:eth1:q0:drops=9]",
		"false 2 1 [flow:f:h2:completion-time=none]",
	})
}

func TestEvaluateRefusals(t *testing.T) {
	for _, tc := range []struct{ name, want, cause string }{
		{"drop", "0", `no metric matches "drop"; did you mean "drops"?`},
		{"TOR:eth1:q0:drops", "0", `did you mean "tor"?`},
		{"tor:eth1:q1:peak-byte", "0", `after tor:eth1:q1, did you mean "peak-bytes"?`},
		{"tor:et-0/0/1:0:q7:drops", "0", "after tor:et-0/0/1:0, expected one of pauses-sent, q0, p3"},
		{"tor:*:drops", "0", "after tor:*, expected one of pauses-sent, q0, q1, pg1, p3"},
		{"tor:eth1..3:q0:drops", "0", `no metric matches "tor:eth3:q0:drops"`},
		{"tor:eth1..2:q0..1:drops", "0", `no metric matches "tor:eth2:q1:drops"`},
		{"tor:eth2", "0", "the name needs another part; expected one of q0"},
		{"drops:total", "0", `did you mean "drops"?`},
		{"marked", "> 1MB", `"> 1MB" has the wrong unit for marked; write a plain number`},
		{"marked", "5%", "write a plain number"},
		{"marked", "many", "write a plain number"},
		{"tor:eth1:q1:peak-bytes", "0..5ms", "write a size"},
		{"flow:f:goodput", "> 1GB", "write a rate"},
		{"flow:f:h2:completion-time", "< 1G", "write a time"},
		{"flow:f:*", "> 1G", "wrong unit for flow:f:fairness"},
		{"tor:*:p3:defense", "0", "write a word"},
	} {
		_, err := Evaluate([]Expectation{{expectAt, tc.name, tc.want}}, run())
		wantError(t, err, expectAt, doc.Join("expect", tc.name), tc.cause)
	}
}

func TestExpectationsAreKeptAsWritten(t *testing.T) {
	s := mustLoad(t, star5+"expect:\n  Drops: 0 # was: > 1\n  flow:f:*:completion-time: < 200ms\n  marked: '!= 0'\n  sent: >-\n    > 1\n")
	same(t, "expect", s.Expect, []Expectation{
		{doc.Pos{File: file, Line: 6}, "Drops", "0"},
		{doc.Pos{File: file, Line: 7}, "flow:f:*:completion-time", "< 200ms"},
		{doc.Pos{File: file, Line: 8}, "marked", "!= 0"},
		{doc.Pos{File: file, Line: 9}, "sent", "> 1"},
	})
}

func TestExpectRefusals(t *testing.T) {
	expect := func(entry string) string { return star5 + "expect:\n  " + entry }
	testRefusals(t, []refusalCase{
		{expect("- drops: 0"), 5, "expect", "found a list; write a map"},
		{expect("drops:"), 6, "expect.drops", "the value is missing"},
		{expect("drops: [0, 1]"), 6, "expect.drops", "found a list"},
		{expect("drops: <"), 6, "expect.drops", `"<" is not a value such as 0`},
		{expect("drops: -1"), 6, "expect.drops", `"-1" is not a value`},
		{expect("drops: 1e999"), 6, "expect.drops", `"1e999" is not a value`},
		{expect("drops: < 5km"), 6, "expect.drops", `"< 5km" is not a value`},
		{expect("drops: 1.."), 6, "expect.drops", `"1.." is not a value`},
		{expect("drops: 2..1"), 6, "expect.drops", `the range "2..1" runs backwards`},
		{expect("drops: 1KB..1s"), 6, "expect.drops", "measure different things"},
		{expect("drops: < edge"), 6, "expect.drops", "a word takes only == or !="},
		{expect("tor::drops: 0"), 6, "expect.tor::drops", "has an empty part"},
		{expect("a:b:c:d:e:f:g:h:i: 0"), 6, "expect.a:b:c:d:e:f:g:h:i", "more than 8 parts"},
		{expect("tor:eth2..1:x: 0"), 6, `expect."tor:eth2..1:x"`, `the range "eth2..1" runs backwards`},
		{expect("s1..60000:e1..60000:x: 0"), 6, `expect."s1..60000:e1..60000:x"`, "more than 250000 names"},
		{expect("s*1..1001: 0"), 6, `expect."s*1..1001"`, "more than 1000 different wildcards"},
	})
}

func TestMetricString(t *testing.T) {
	for want, m := range map[string]Metric{
		"0":            {},
		"123456789012": {Value: 123456789012},
		"0B":           {Unit: Bytes},
		"999B":         {Unit: Bytes, Value: 999},
		"108.2KB":      {Unit: Bytes, Value: 108_160},
		"1MB":          {Unit: Bytes, Value: 999_960},
		"12350GB":      {Unit: Bytes, Value: 12_345.6e9},
		"92.31Gbps":    {Unit: BitsPerSecond, Value: 92_307_692_307},
		"1.5Kbps":      {Unit: BitsPerSecond, Value: 1500},
		"0s":           {Unit: Seconds},
		"25ns":         {Unit: Seconds, Value: 25e-9},
		"1ms":          {Unit: Seconds, Value: 0.001},
		"1.235ms":      {Unit: Seconds, Value: 0.00123456},
		"1000s":        {Unit: Seconds, Value: 1000},
		"0.9988":       {Unit: Ratio, Value: 0.998765},
		"edge":         {Unit: Word, Word: "edge"},
		"none":         {Unit: Seconds, Unset: true},
	} {
		same(t, "the text", m.String(), want)
	}
}

func BenchmarkEvaluateAMillionMetrics(b *testing.B) {
	numbered := func(stem string, n int) (names []string) {
		for i := range n {
			names = append(names, stem+strconv.Itoa(i))
		}
		return names
	}
	switches, ports, queues := numbered("s", 1250), numbered("eth", 100), numbered("q", 8)
	metrics := func(yield func(Metric) bool) {
		name := make([]string, 4)
		for i := range 1_000_000 {
			name[0], name[1], name[2], name[3] = switches[i/800], ports[i/8%100], queues[i%8], "drops"
			if !yield(Metric{Name: name}) {
				return
			}
		}
	}
	expect := []Expectation{{Name: "*:*:q*:drops", Want: "0"}, {Name: "s1..1000:eth1..16:q3:drops", Want: "0"}}
	for b.Loop() {
		if outcomes, err := Evaluate(expect, metrics); err != nil || outcomes[0].Matched != 1_000_000 || outcomes[1].Matched != 16_000 {
			b.Fatal(outcomes, err)
		}
	}
}
