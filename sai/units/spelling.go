package units

import (
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

// A unit is one suffix and what it is worth in the quantity's base unit.
type unit struct {
	suffix string
	worth  int64
}

// A spelling says how one kind of quantity is written.
type spelling struct {
	what    string // for errors: "a size such as 150KB"
	base    string // the smallest step, for errors
	written []unit // the suffixes that String uses, largest first
	read    []unit // further suffixes that are understood
}

var (
	sizes = spelling{
		what: "a size such as 1500B, 150KB or 1MiB", base: "bytes",
		written: []unit{{"GiB", 1 << 30}, {"GB", 1e9}, {"MiB", 1 << 20}, {"MB", 1e6}, {"KB", 1e3}, {"KiB", 1 << 10}, {"B", 1}},
		read:    []unit{{"", 1}, {"bytes", 1}},
	}
	rates = spelling{
		what: "a rate such as 100G or 500Mbps", base: "bit/s",
		written: []unit{{"G", 1e9}, {"M", 1e6}, {"K", 1e3}, {"bps", 1}},
		read:    rateSuffixes(),
	}
	durations = spelling{
		what: "a time such as 500ns, 55us, 5ms or 1s", base: "picoseconds",
		written: []unit{{"s", 1e12}, {"ms", 1e9}, {"us", 1e6}, {"ns", 1e3}, {"ps", 1}},
		read:    []unit{{"µs", 1e6}, {"min", 60e12}, {"h", 3600e12}},
	}
	lengths = spelling{
		what: "a length such as 5m or 2km", base: "millimetres",
		written: []unit{{"km", 1e6}, {"m", 1e3}, {"mm", 1}},
		read:    []unit{{"cm", 10}},
	}
	fractions = spelling{
		what: "a percentage such as 5%", base: "parts per million",
		written: []unit{{"%", 1e4}},
	}
)

func rateSuffixes() []unit {
	var all []unit
	for _, prefix := range []unit{{"", 1}, {"K", 1e3}, {"M", 1e6}, {"G", 1e9}, {"T", 1e12}} {
		for _, tail := range []string{"", "bps", "b/s", "bit", "bit/s", "bE"} {
			all = append(all, unit{prefix.suffix + tail, prefix.worth})
		}
	}
	return all
}

var (
	quantity = regexp.MustCompile(`^([0-9]{1,20}(?:\.[0-9]{1,20})?|\.[0-9]{1,20}) ?([^0-9 .,][^ ]{0,7})?$`)
	// Letter case is free, except where it is what tells bits from bytes.
	bitsForBytes = regexp.MustCompile(`[KMG]i?b$`)
	bytesForBits = regexp.MustCompile(`B(ps|/s)$`)
)

func parse[T ~int64](sp *spelling, text string) (T, error) {
	m := quantity.FindStringSubmatch(strings.TrimSpace(text))
	if m == nil {
		return 0, fmt.Errorf("%.80q is not %s", text, sp.what)
	}
	n, _ := new(big.Rat).SetString(m[1]) // the pattern admits only decimals
	worth := sp.worth(m[2])
	switch {
	case m[2] == "" && n.Sign() == 0:
		return 0, nil
	case worth == 0 && m[2] == "":
		return 0, fmt.Errorf("%q has no unit; write %s", text, sp.what)
	case worth == 0:
		return 0, fmt.Errorf("%q has the wrong unit; write %s", text, sp.what)
	}
	n.Mul(n, big.NewRat(worth, 1))
	switch {
	case !n.IsInt():
		return 0, fmt.Errorf("%q is not a whole number of %s", text, sp.base)
	case !n.Num().IsInt64():
		return 0, fmt.Errorf("%q is too large", text)
	}
	return T(n.Num().Int64()), nil
}

// worth returns the value of a suffix, or 0 if it is not one of this quantity's.
func (sp *spelling) worth(suffix string) int64 {
	for _, list := range [][]unit{sp.written, sp.read} {
		for _, u := range list {
			if strings.EqualFold(u.suffix, suffix) {
				return u.worth
			}
		}
	}
	return 0
}

// format uses the first unit that gives n exactly within the given number of decimals.
func (sp *spelling) format(n int64, decimals int) string {
	if n < 0 {
		return strconv.FormatInt(n, 10) + " " + sp.base
	}
	scale := int64(1)
	for range decimals {
		scale *= 10
	}
	for i, u := range sp.written {
		if i < len(sp.written)-1 && (n < u.worth || n%u.worth*scale%u.worth != 0) {
			continue
		}
		text := strconv.FormatInt(n/u.worth, 10)
		if part := n % u.worth * scale / u.worth; part != 0 {
			text += strings.TrimRight(fmt.Sprintf(".%0*d", decimals, part), "0")
		}
		return text + u.suffix
	}
	panic("units: a spelling has no unit")
}

// ParseBytes reads a size: 150KB is 150,000 and 1MiB is 1,048,576. A bare number is bytes.
func ParseBytes(s string) (Bytes, error) {
	if bitsForBytes.MatchString(strings.TrimSpace(s)) {
		return 0, fmt.Errorf("%.80q could be bits or bytes; write %s", s, sizes.what)
	}
	return parse[Bytes](&sizes, s)
}

// ParseRate reads a rate: 100G and 100Gbps are the same. A bare number is bit/s.
func ParseRate(s string) (Rate, error) {
	if bytesForBits.MatchString(strings.TrimSpace(s)) {
		return 0, fmt.Errorf("%.80q could be bits or bytes per second; write %s", s, rates.what)
	}
	return parse[Rate](&rates, s)
}

// ParseDuration reads a time such as 55us. Only zero may go without a unit.
func ParseDuration(s string) (Duration, error) { return parse[Duration](&durations, s) }

// ParseLength reads a length such as 5m. Only zero may go without a unit.
func ParseLength(s string) (Length, error) { return parse[Length](&lengths, s) }

// ParseFraction reads a percentage such as 2.5%. Only zero may go without the sign.
func ParseFraction(s string) (Fraction, error) { return parse[Fraction](&fractions, s) }

func (b Bytes) String() string    { return sizes.format(int64(b), 0) }
func (r Rate) String() string     { return rates.format(int64(r), 3) }
func (l Length) String() string   { return lengths.format(int64(l), 3) }
func (f Fraction) String() string { return fractions.format(int64(f), 4) }

func (d Duration) String() string {
	if d == 0 {
		return "0s"
	}
	return durations.format(int64(d), 3)
}
