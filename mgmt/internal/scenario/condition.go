package scenario

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/weir-nos/weir/sai/units"
)

const wantForms = `a value such as 0, "> 0", "<= 200ms", 100KB..64MB or interior-ready`

// condition is what an expectation wants of a metric.
type condition struct {
	op        string  // one of operators, or ".."
	low, high operand // the same, except in a range
}

// operators lists each before any that it starts with.
var operators = []string{">=", "<=", "!=", "==", ">", "<"}

// operand is a number in the base of its unit, or a word.
type operand struct {
	unit   Unit
	bare   bool // a number with no unit, which suits any
	number float64
	word   string
}

var (
	bareNumber = regexp.MustCompile(`^(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?$`)
	bareWord   = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9-]*$`)
)

func parseCondition(text string) (condition, error) {
	c := condition{op: "=="}
	low := strings.TrimSpace(text)
	high := low
	if i := slices.IndexFunc(operators, func(op string) bool { return strings.HasPrefix(low, op) }); i >= 0 {
		c.op, low = operators[i], low[len(operators[i]):]
		high = low
	} else if a, b, isRange := strings.Cut(low, ".."); isRange {
		c.op, low, high = "..", a, b
	}
	var lowOK, highOK bool
	c.low, lowOK = parseOperand(strings.TrimSpace(low))
	c.high, highOK = parseOperand(strings.TrimSpace(high))
	switch {
	case !lowOK || !highOK:
		return c, fmt.Errorf("%s is not %s", quote(text), wantForms)
	case (c.low.unit == Word || c.high.unit == Word) && c.op != "==" && c.op != "!=":
		return c, fmt.Errorf("%s puts words in order; a word takes only == or !=", quote(text))
	case !c.low.bare && !c.high.bare && c.low.unit != c.high.unit:
		return c, fmt.Errorf("the ends of %s measure different things; write a range such as 100KB..64MB", quote(text))
	case c.low.number > c.high.number:
		return c, fmt.Errorf("the range %s runs backwards", quote(text))
	}
	return c, nil
}

func parseOperand(text string) (operand, bool) {
	if bareNumber.MatchString(text) {
		n, err := strconv.ParseFloat(text, 64)
		return operand{bare: true, number: n}, err == nil
	}
	if n, err := units.ParseBytes(text); err == nil {
		return operand{unit: Bytes, number: float64(n)}, true
	}
	if n, err := units.ParseRate(text); err == nil {
		return operand{unit: BitsPerSecond, number: float64(n)}, true
	}
	if n, err := units.ParseDuration(text); err == nil {
		return operand{unit: Seconds, number: n.Seconds()}, true
	}
	if n, err := units.ParseFraction(text); err == nil {
		return operand{unit: Ratio, number: float64(n) / float64(units.Whole)}, true
	}
	return operand{unit: Word, word: text}, bareWord.MatchString(text)
}

func (o *operand) suits(u Unit) bool { return o.unit == u || (o.bare && u != Word) }

func (c *condition) suits(u Unit) bool { return c.low.suits(u) && c.high.suits(u) }

// holds judges a metric whose unit the condition suits.
func (c *condition) holds(m Metric) bool {
	switch {
	case m.Unset:
		return false
	case m.Unit == Word:
		return strings.EqualFold(m.Word, c.low.word) == (c.op == "==")
	}
	switch n := c.low.number; c.op {
	case ">":
		return m.Value > n
	case ">=":
		return m.Value >= n
	case "<":
		return m.Value < n
	case "<=":
		return m.Value <= n
	case "!=":
		return m.Value != n
	}
	return c.low.number <= m.Value && m.Value <= c.high.number
}
