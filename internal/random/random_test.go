package random

import (
	"math"
	"testing"
)

// The values are those of Vigna's splitmix64.c.
func TestKnownSequence(t *testing.T) {
	s := Stream(1234567)
	for i, want := range []uint64{6457827717110365317, 3203168211198807973, 9817491932198370423, 4593380528125082431, 16408922859458223821} {
		if got := s.Uint64(); got != want {
			t.Errorf("draw %d is %d, want %d", i, got, want)
		}
	}
}

func TestSeedsAndNamesGiveStreamsApart(t *testing.T) {
	seen := map[uint64]bool{}
	for seed := range uint64(50) {
		for _, name := range []string{"a", "b", "ab", "ba", "a\x00", "tor:eth1", "tor:eth2"} {
			s := New(seed, name)
			for range 100 {
				draw := s.Uint64()
				if seen[draw] {
					t.Fatalf("seed %d and name %q overlap another stream", seed, name)
				}
				seen[draw] = true
			}
		}
	}
}

func TestBelowIsUniform(t *testing.T) {
	const bins, each = 7, 10_000
	s := New(1, "test")
	var counts [bins]float64
	for range bins * each {
		counts[s.Below(bins)]++
	}
	var chi float64
	for _, n := range counts {
		chi += (n - each) * (n - each) / each
	}
	if chi > 22.46 { // the 99.9th percentile at six degrees of freedom
		t.Errorf("chi-squared is %.1f for %v", chi, counts)
	}
	s = Stream(1234567)
	if got := s.Below(math.MaxUint32); got != 6457827717110365317>>32-1 {
		t.Errorf("the widest range gives %d", got)
	}
}
