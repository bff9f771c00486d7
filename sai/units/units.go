// Package units gives a type to each quantity that Weir handles, and reads and
// writes them as network engineers spell them: 150KB, 1MiB, 100G, 5m, 55us, 5%.
//
// Every quantity is a whole number of its base unit. Parsing is exact: a value
// that is not a whole number of that unit is refused, never rounded. String
// always gives a spelling that parses back to the same value.
package units

import "math/bits"

// Bytes is a size in octets.
type Bytes int64

// Sizes. The decimal and binary prefixes differ, as on a vendor's data sheet.
const (
	KB  Bytes = 1e3
	MB  Bytes = 1e6
	GB  Bytes = 1e9
	KiB Bytes = 1 << 10
	MiB Bytes = 1 << 20
	GiB Bytes = 1 << 30
)

// RoundUp returns the least multiple of step that is not below b.
func (b Bytes) RoundUp(step Bytes) Bytes { return (b + step - 1) / step * step }

// RoundDown returns the greatest multiple of step that is not above b.
func (b Bytes) RoundDown(step Bytes) Bytes { return b / step * step }

// Rate is a speed in bits per second.
type Rate int64

// Rates.
const (
	Kbps Rate = 1e3
	Mbps Rate = 1e6
	Gbps Rate = 1e9
)

// Time returns how long n bytes take at the rate, rounded up. It saturates
// at the longest Duration. The rate must be positive.
func (r Rate) Time(n Bytes) Duration {
	return Duration(mulDivUp(uint64(n), 8*uint64(Second), uint64(r)))
}

// Bytes returns how many bytes pass in d at the rate, rounded up.
func (r Rate) Bytes(d Duration) Bytes {
	return Bytes(mulDivUp(uint64(r), uint64(d), 8*uint64(Second)))
}

// Duration is a span of time in picoseconds, which reaches 106 days. One byte
// at 800 Gb/s takes 10 ps, so [time.Duration] is too coarse.
type Duration int64

// Durations.
const (
	Nanosecond  Duration = 1e3
	Microsecond Duration = 1e6
	Millisecond Duration = 1e9
	Second      Duration = 1e12
)

// Seconds returns the duration as a number of seconds.
func (d Duration) Seconds() float64 { return float64(d) / float64(Second) }

// Length is a distance in millimetres.
type Length int64

// Lengths.
const (
	Metre     Length = 1e3
	Kilometre Length = 1e6
)

// Delay returns the time that a signal takes to travel l, at 5 ns per metre.
func (l Length) Delay() Duration { return Duration(l) * 5 }

// Fraction is a probability or a share, in parts per million.
type Fraction int64

// Fractions.
const (
	Percent Fraction = 1e4
	Whole   Fraction = 1e6
)

// Of returns that share of b, rounded down.
func (f Fraction) Of(b Bytes) Bytes {
	return b/Bytes(Whole)*Bytes(f) + b%Bytes(Whole)*Bytes(f)/Bytes(Whole)
}

// mulDivUp returns a*b/c, rounded up and saturated to 63 bits.
func mulDivUp(a, b, c uint64) uint64 {
	const largest = 1<<63 - 1
	hi, lo := bits.Mul64(a, b)
	if hi >= c {
		return largest
	}
	q, rem := bits.Div64(hi, lo, c)
	if q < largest && rem != 0 {
		q++
	}
	return min(q, largest)
}
