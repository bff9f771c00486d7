package sai_test

import (
	"slices"
	"testing"

	"github.com/weir-nos/weir/sai"
	"github.com/weir-nos/weir/sai/units"
)

func TestCageParts(t *testing.T) {
	cage := smallChip().Cages["a"]
	for n, want := range map[int][]sai.Lanes{
		0: nil, 1: {cage.Lanes}, 2: {sai.LanesOf(4, 5), sai.LanesOf(6, 7)},
		3: nil, // listed, but uneven
		4: nil, // even, but not listed
	} {
		if got := cage.Parts(n); !slices.Equal(got, want) {
			t.Errorf("%d parts are %v, want %v", n, got, want)
		}
	}
}

func TestTopSpeedOfLanes(t *testing.T) {
	for _, c := range []struct {
		port sai.Port
		gbps units.Rate // 0 if there can be no such port
	}{
		{portAt("a", 0), 100}, {portAt("x", 0, 4, 5, 6, 7), 100}, {portAt("x", 0, 6, 7), 50},
		{portAt("x", 0), 0}, {portAt("x", 0, 5, 6), 0}, {portAt("x", 0, 5, 4), 0}, {portAt("x", 0, 4), 0},
		{portAt("x", 0, 0, 1), 0}, {portAt("x", 0, 4, 5, 6, 7, 8), 0},
	} {
		if top, ok := smallChip().TopSpeed(c.port.ID, c.port.Lanes); top != c.gbps*units.Gbps || ok != (c.gbps > 0) {
			t.Errorf("%s with lanes %v gave %v, %t", c.port.ID, c.port.Lanes, top, ok)
		}
	}
}

func TestLanesOfAPort(t *testing.T) {
	c := smallChip()
	whole, half, plain := c.LanesOf(new(portAt("a", 100))), c.LanesOf(new(portAt("a", 50, 6, 7))), c.LanesOf(new(portAt("b", 100)))
	if whole != c.Cages["a"].Lanes || !slices.Equal(half.All(), []sai.Lane{6, 7}) || len(plain.All()) > 0 {
		t.Errorf("got %v, %v and %v", whole, half, plain)
	}
	if !whole.Overlaps(half) || half.Overlaps(sai.LanesOf(4, 5)) || plain.Overlaps(sai.LanesOf(0)) {
		t.Error("only lists that share a lane overlap")
	}
}
