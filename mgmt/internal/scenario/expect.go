package scenario

import (
	"iter"
	"slices"
	"strings"

	"github.com/weir-nos/weir/mgmt/internal/doc"
)

// Expectation is one entry of expect.
type Expectation struct {
	Pos        doc.Pos
	Name, Want string // as written
}

// Outcome is how one expectation fared. It passed if every metric that it matched did.
type Outcome struct {
	Expectation
	Passed  bool
	Matched int
	Failed  int
	// Shown is the first few matches that failed or, if none did, the first few matches.
	Shown []Metric
}

const maxShown = 5

func (e Expectation) at() value { return value{pos: e.Pos, path: doc.Join("expect", e.Name)} }

func (l *loader) readExpect(v value) {
	for key, want := range v.entries(`a map from metrics to values, such as {drops: 0, marked: "> 0"}`) {
		l.checkQuoted(want.node.Pos)
		l.Expect = append(l.Expect, Expectation{Pos: key.pos, Name: key.node.Text, Want: want.text(wantForms)})
	}
	newEvaluation(l.Expect) // refuses what it can without the metrics
}

// Evaluate holds metrics to expectations, and returns an outcome for each, in order.
//
// It returns a [*doc.Error] if an expectation, or one member of its ranges,
// matches no metric, or if its value has the wrong unit for one that it matches.
// Neither depends on the metrics' values, so both can be found before a run.
//
// It ranges over metrics once, and a second time only to suggest a name in an
// error. It keeps no Metric.Name, so the iterator may reuse that slice.
func Evaluate(expect []Expectation, metrics iter.Seq[Metric]) (_ []Outcome, err error) {
	defer catch(&err)
	if len(expect) == 0 {
		return nil, nil
	}
	e := newEvaluation(expect)
	for m := range metrics {
		e.serial++
		if e.hits = e.names.find(e.hits[:0], m.Name); len(e.hits) > 0 {
			if err := e.judge(m); err != nil {
				return nil, err
			}
		}
	}
	for _, m := range e.members {
		if !m.matched {
			expect[m.owner].at().refuse("no metric matches %s; %s", quote(m.name), nearest(m.name, metrics))
		}
	}
	return e.outcomes, nil
}

type evaluation struct {
	outcomes   []Outcome
	conditions []condition
	judged     []int // by expectation, the serial of the last metric; members may overlap
	members    []member
	names      trie // of indexes in members
	serial     int
	hits       []int
}

// member is one of the names that an expectation's ranges and lists stand for.
type member struct {
	owner   int
	name    string
	matched bool
}

func newEvaluation(expect []Expectation) *evaluation {
	e := &evaluation{judged: make([]int, len(expect)), names: newTrie()}
	for i, x := range expect {
		at := x.at()
		c, err := parseCondition(x.Want)
		at.check(err)
		e.outcomes, e.conditions = append(e.outcomes, Outcome{Expectation: x, Passed: true}), append(e.conditions, c)
		names, err := expandMetric(x.Name, maxExpected-len(e.members))
		at.check(err)
		for _, name := range names {
			at.check(e.names.add(name, len(e.members)))
			e.members = append(e.members, member{owner: i, name: name})
		}
	}
	return e
}

// judge holds a metric to the expectations of the members in e.hits.
func (e *evaluation) judge(m Metric) error {
	for _, hit := range e.hits {
		e.members[hit].matched = true
		i := e.members[hit].owner
		if e.judged[i] == e.serial {
			continue
		}
		e.judged[i] = e.serial
		o, c := &e.outcomes[i], &e.conditions[i]
		if !c.suits(m.Unit) {
			return o.at().errorf("%s has the wrong unit for %s; write %s", quote(o.Want), strings.Join(m.Name, ":"), m.Unit.example())
		}
		o.Matched++
		holds := c.holds(m)
		if !holds {
			if o.Failed++; o.Passed {
				o.Passed, o.Shown = false, nil
			}
		}
		if holds == o.Passed && len(o.Shown) < maxShown {
			shown := m
			shown.Name = slices.Clone(m.Name)
			o.Shown = append(o.Shown, shown)
		}
	}
	return nil
}
