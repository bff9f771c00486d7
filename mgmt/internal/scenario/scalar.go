package scenario

import (
	"errors"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/weir-nos/weir/internal/host"
	"github.com/weir-nos/weir/mgmt/internal/doc"
	"github.com/weir-nos/weir/sai/units"
)

// The readers here store a value in *into, and leave the default that is there
// if it was not given. Ranges are inclusive.

func readQuantity[T ~int64](v value, into *T, parse func(string) (T, error), what string, least, most T) {
	if !v.given() {
		return
	}
	n, err := parse(v.text(what))
	v.check(err)
	if n < least || n > most {
		v.refuse("%s is outside %v..%v", v.node.Text, least, most)
	}
	*into = n
}

func readTime(v value, into *units.Duration, least, most units.Duration) {
	readQuantity(v, into, units.ParseDuration, "a time such as 5ms", least, most)
}

func readSize(v value, into *units.Bytes, least, most units.Bytes) {
	readQuantity(v, into, units.ParseBytes, "a size such as 150KB", least, most)
}

func readRate(v value, into *units.Rate, least, most units.Rate) {
	readQuantity(v, into, units.ParseRate, "a rate such as 100G", least, most)
}

func readCount[T ~uint8 | ~int | ~int64 | ~uint64](v value, into *T, least, most T) {
	if !v.given() {
		return
	}
	text := v.text("a whole number")
	n, err := strconv.ParseUint(strings.TrimPrefix(text, "-"), 10, 64)
	if errors.Is(err, strconv.ErrSyntax) {
		v.refuse("%s is not a whole number; write one from %d to %d", quote(text), least, most)
	}
	if err != nil || text[0] == '-' || n < uint64(least) || n > uint64(most) {
		v.refuse("%s is outside %d..%d", text, least, most)
	}
	*into = T(n)
}

var gainPattern = regexp.MustCompile(`^(?:([0-9]{1,9}) ?/ ?([0-9]{1,9})|[0-9]{0,9}\.?[0-9]{1,20})$`)

// readGain reads a number up to 1, rounded to the nearest step of a [host.Gain].
func readGain(v value, into *host.Gain, least host.Gain) {
	const what = "a number up to 1, such as 1/256 or 0.5"
	if !v.given() {
		return
	}
	m := gainPattern.FindStringSubmatch(v.text(what))
	if m == nil {
		v.refuse("%s is not %s", quote(v.node.Text), what)
	}
	x, _ := strconv.ParseFloat(m[0], 64)
	if m[1] != "" {
		above, _ := strconv.ParseFloat(m[1], 64) // the pattern admits only digits
		below, _ := strconv.ParseFloat(m[2], 64)
		x = above / below
	}
	steps := math.Round(x * float64(host.One))
	if inRange := steps >= float64(least) && x <= 1; !inRange { // 0/0 is in no range
		v.refuse("%s is outside %s..1", m[0], big.NewRat(int64(least), int64(host.One)).RatString())
	}
	*into = host.Gain(steps)
}

// option is one word that a key may take, and what it means.
type option[T any] struct {
	word  string
	means T
}

// readWord reads one of the options' words, in any letter case.
func readWord[T any](v value, into *T, options []option[T]) {
	if !v.given() {
		return
	}
	words := make([]string, len(options))
	for i, o := range options {
		if words[i] = o.word; v.is(doc.Scalar) && strings.EqualFold(o.word, v.node.Text) {
			*into = o.means
			return
		}
	}
	text := v.text("one of " + strings.Join(words, ", "))
	v.refuse("unknown value %s; %s", quote(text), doc.Hint(text, words))
}

var booleans = []option[bool]{{"true", true}, {"false", false}}

// readPriorities reads a priority, or a range or list of them. The list may be empty.
func readPriorities(v value) (set units.PrioritySet) {
	if !v.given() || v.is(doc.List) && len(v.node.Items) == 0 {
		return 0
	}
	for item, text := range v.names("priorities, such as [3, 4]") {
		var p units.Priority
		readCount(value{doc.NewScalar(item.pos, text), item.pos, item.path}, &p, 0, units.Priorities-1)
		if set.Has(p) {
			item.refuse("priority %d is named twice", p)
		}
		set |= units.SetOf(p)
	}
	return set
}
