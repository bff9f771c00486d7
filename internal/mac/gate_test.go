package mac

import (
	"fmt"
	"slices"
	"testing"

	"github.com/weir-nos/weir/internal/vtime"
	"github.com/weir-nos/weir/internal/wire"
	"github.com/weir-nos/weir/sai/units"
)

const ns = units.Nanosecond

// A bench is a gate that reacts in 1 µs, at 10G, where ten quanta are 512 ns.
type bench struct {
	clock   vtime.Queue
	gate    Gate
	changes []string
}

func newBench() *bench {
	b := &bench{gate: Gate{Pace: PaceOf(10 * units.Gbps), Reaction: 1000 * ns}}
	b.gate.Init(&b.clock, vtime.Func(func(now vtime.Time) {
		b.changes = append(b.changes, fmt.Sprint(int64(now/ns), " ", b.gate.Paused))
	}))
	return b
}

func (b *bench) pfc(at vtime.Time, p units.Priority, q wire.Quanta) {
	pause := wire.LinkPause(q) // the times of the other priorities must not count
	pause.Link, pause.Priorities = false, units.SetOf(p)
	b.clock.RunUntil(at)
	b.gate.Obey(at, &pause)
}

func TestGate(t *testing.T) {
	for name, c := range map[string]struct {
		do     func(*bench)
		want   []string
		paused units.Duration // priority 3, in all
	}{
		"lapses": {func(b *bench) { b.pfc(0, 3, 10) }, []string{"1000 [3]", "1512 []"}, 512 * ns},
		"is refreshed": {
			func(b *bench) { b.pfc(0, 3, 10); b.pfc(300*ns, 3, 10) },
			[]string{"1000 [3]", "1812 []"}, 812 * ns,
		},
		"is shortened": {
			func(b *bench) { b.pfc(0, 3, wire.MaxQuanta); b.pfc(2000*ns, 3, 10) },
			[]string{"1000 [3]", "3512 []"}, 2512 * ns,
		},
		"is resumed, in order, while still reacting": {
			func(b *bench) { b.pfc(0, 3, 100); b.pfc(100*ns, 3, 0); b.pfc(200*ns, 3, 10) },
			[]string{"1000 [3]", "1100 []", "1200 [3]", "1712 []"}, 612 * ns,
		},
		"keeps priorities apart": {
			func(b *bench) { b.pfc(0, 3, 20); b.pfc(100*ns, 4, 10) },
			[]string{"1000 [3]", "1100 [3, 4]", "1612 [3]", "2024 []"}, 1024 * ns,
		},
		"is released, pending pauses too": {
			func(b *bench) {
				b.pfc(0, 3, 100)
				b.pfc(1100*ns, 4, 10)
				b.pfc(1200*ns, 3, 100)
				b.gate.Release(1200*ns, units.SetOf(3))
			},
			[]string{"1000 [3]", "1200 []", "2100 [4]", "2612 []"}, 200 * ns,
		},
	} {
		b := newBench()
		c.do(b)
		b.clock.RunUntil(units.Second)
		if paused := b.gate.PausedFor(units.Second, 3); !slices.Equal(b.changes, c.want) || paused != c.paused || b.clock.Len() != 0 {
			t.Errorf("a pause that %s: got %q and %v, want %q and %v", name, b.changes, paused, c.want, c.paused)
		}
	}
}

func TestAStormOfPausesHoldsMemoryFlat(t *testing.T) {
	b := newBench()
	for i := range vtime.Time(100_000) {
		b.pfc(i*100*ns, 3, 10)
	}
	now := b.clock.Now()
	if cap(b.gate.pending) > 64 || len(b.changes) != 1 || b.gate.PausedFor(now, 3) != now-1000*ns {
		t.Errorf("room for %d requests, changes %q, paused for %v", cap(b.gate.pending), b.changes, b.gate.PausedFor(now, 3))
	}
}
