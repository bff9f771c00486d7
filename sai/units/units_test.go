package units_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/weir-nos/weir/sai/units"
)

type quantity interface {
	~int64
	fmt.Stringer
}

// checkSpelling checks values as String writes them, further spellings, and the cause given for bad ones.
func checkSpelling[T quantity](t *testing.T, parse func(string) (T, error), written, read map[string]T, bad map[string]string) {
	t.Helper()
	for text, want := range written {
		read[text] = want
		if want.String() != text {
			t.Errorf("%d is written %q, want %q", int64(want), want, text)
		}
	}
	for text, want := range read {
		if got, err := parse(text); err != nil || got != want {
			t.Errorf("%q gives %d, %v; want %d", text, int64(got), err, int64(want))
		}
	}
	for text, cause := range bad {
		if _, err := parse(text); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q gives %v, want %q", text, err, cause)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		n := T(rapid.Int64Min(0).Draw(t, "n"))
		n -= n % T(rapid.SampledFrom([]int64{1, 10, 1e3, 1 << 10, 1e6, 1 << 20, 1e9}).Draw(t, "step"))
		if back, err := parse(n.String()); err != nil || back != n {
			t.Fatalf("%d is written %q, which gives %d, %v", int64(n), n, int64(back), err)
		}
	})
}

func TestBytes(t *testing.T) {
	checkSpelling(t, units.ParseBytes,
		map[string]units.Bytes{"0B": 0, "9100B": 9100, "150KB": 150_000, "16KiB": 16384, "1MiB": 1_048_576, "1500KB": 1_500_000},
		map[string]units.Bytes{"9100": 9100, "1.5MB": 1_500_000, "150 kb": 150_000, " 1mib ": 1_048_576, ".5KB": 500},
		map[string]string{
			"": "is not a size", "-1": "is not a size", "1e6": "wrong unit", "1,500": "is not a size", "150K": "wrong unit", "5ms": "wrong unit",
			"150Kb": "bits or bytes", "1Mb  ": "bits or bytes", "0.5B": "whole number of bytes", "9999999999999GB": "too large",
		})
}

func TestRate(t *testing.T) {
	checkSpelling(t, units.ParseRate,
		map[string]units.Rate{"100G": 100e9, "2.5G": 2_500_000_000, "500M": 500e6, "1600G": 1600e9, "999bps": 999},
		map[string]units.Rate{"100Gbps": 100e9, "100 Gb/s": 100e9, "100gbe": 100e9, "1.6T": 1600e9, "1000": 1000},
		map[string]string{"100GBps": "bits or bytes", "100GB/s  ": "bits or bytes", "100GB": "wrong unit", "fast": "is not a rate"})
}

func TestDuration(t *testing.T) {
	checkSpelling(t, units.ParseDuration,
		map[string]units.Duration{"0s": 0, "10ps": 10, "55us": 55e6, "1.5ms": 15e8, "300s": 300e12},
		map[string]units.Duration{"0": 0, "55µs": 55e6, "5min": 300e12, "1h": 3600e12},
		map[string]string{"5": "has no unit", "5m": "wrong unit", "0.1ps": "whole number of picoseconds", "9999h": "too large"})
}

func TestLength(t *testing.T) {
	checkSpelling(t, units.ParseLength,
		map[string]units.Length{"5m": 5000, "2km": 2e6, "1.5m": 1500, "500mm": 500},
		map[string]units.Length{"0": 0, "50cm": 500, "300M": 300_000},
		map[string]string{"5": "has no unit", "5ms": "wrong unit"})
}

func TestFraction(t *testing.T) {
	checkSpelling(t, units.ParseFraction,
		map[string]units.Fraction{"0%": 0, "100%": 1e6, "2.5%": 25_000, "0.0001%": 1},
		map[string]units.Fraction{"0": 0, "5 %": 50_000, "5.00%": 50_000},
		map[string]string{"0.5": "has no unit", "0.00001%": "whole number of parts per million"})
}

func TestArithmetic(t *testing.T) {
	for name, c := range map[string][2]any{
		"a byte at 800G":         {(800 * units.Gbps).Time(1), units.Duration(10)},
		"time rounds up":         {(3 * units.Gbps).Time(1), units.Duration(2667)},
		"time saturates":         {units.Rate(1).Time(units.GiB), units.Duration(math.MaxInt64)},
		"a microsecond at 100G":  {(100 * units.Gbps).Bytes(units.Microsecond), units.Bytes(12500)},
		"bytes round up":         {units.Gbps.Bytes(1), units.Bytes(1)},
		"300 m of cable":         {(300 * units.Metre).Delay(), 1500 * units.Nanosecond},
		"seconds":                {(1500 * units.Millisecond).Seconds(), 1.5},
		"a share rounds down":    {(50 * units.Percent).Of(3), units.Bytes(1)},
		"a share of a huge size": {(50 * units.Percent).Of(1 << 62), units.Bytes(1 << 61)},
		"up to a cell":           {units.Bytes(209).RoundUp(208), units.Bytes(416)},
		"a whole cell":           {units.Bytes(208).RoundUp(208), units.Bytes(208)},
		"down to a cell":         {units.Bytes(415).RoundDown(208), units.Bytes(208)},
	} {
		if c[0] != c[1] {
			t.Errorf("%s: got %v, want %v", name, c[0], c[1])
		}
	}
}

func TestPrioritySet(t *testing.T) {
	s := units.SetOf(7, 3, 3)
	if s != 0x88 || !s.Has(3) || s.Has(4) || s.String() != "[3, 7]" || !slices.Equal(slices.Collect(s.All()), []units.Priority{3, 7}) {
		t.Errorf("got %#x, written %v", uint8(s), s)
	}
}

func TestMAC(t *testing.T) {
	var m units.MAC
	if err := m.UnmarshalText([]byte("01-80-C2-00-00-0E")); err != nil || m != (units.MAC{1, 0x80, 0xc2, 0, 0, 0xe}) || !m.IsGroup() {
		t.Errorf("got %v, %v", m, err)
	}
	if text, _ := m.MarshalText(); string(text) != "01:80:c2:00:00:0e" {
		t.Errorf("written as %s", text)
	}
	for _, text := range []string{"", "02:00:00:00:00", "02:00:00:00:00:00:00:01"} {
		if _, err := units.ParseMAC(text); err == nil {
			t.Errorf("%q is accepted", text)
		}
	}
}
