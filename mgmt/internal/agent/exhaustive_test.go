package agent_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// world is two bridges and the link between them. The link may lose, delay and
// reorder LLDPDUs, and each bridge's timers may run at any pace.
type world struct {
	sides    [2]*snapshot
	inFlight [2][3]uint8 // how many of each LLDPDU are on their way to each side
}

// event is an input to one side, or the loss of the LLDPDU that it would have received.
type event struct {
	input
	side uint8
	lost bool
}

func (e event) String() string {
	if e.lost {
		return fmt.Sprintf("%c: lose LLDPDU %d", 'A'+e.side, e.which)
	}
	return fmt.Sprintf("%c: %v", 'A'+e.side, e.input)
}

// arrival is how a world was first reached.
type arrival struct {
	from world
	by   event
}

type explorer struct {
	bridges   [2]*bridge
	reached   map[world]arrival
	converges map[world]bool
	schedules uint64
}

func newExplorer(t *testing.T, hasty bool) *explorer {
	t.Helper()
	a, b := newBridge(t, 1, hasty), newBridge(t, 2, false)
	a.peer, b.peer = b, a
	return &explorer{bridges: [2]*bridge{a, b}, reached: map[world]arrival{}, converges: map[world]bool{}}
}

func (x *explorer) after(w world, e event) (next world, lied bool) {
	if e.kind == receive {
		w.inFlight[e.side][e.which]--
	}
	if e.lost {
		return w, false
	}
	o := x.bridges[e.side].react(w.sides[e.side], e.input)
	w.sides[e.side] = o.next
	for _, frame := range o.sent {
		w.inFlight[1-e.side][frame]++
	}
	return w, o.lied
}

// events lists all that can happen next.
func (x *explorer) events(w world) (all []event) {
	for side := range uint8(2) {
		inputs := []input{{kind: deadline}}
		for config := range uint8(len(bridgeConfigs)) {
			if config != w.sides[side].config {
				inputs = append(inputs, input{kind: commit, which: config})
			}
		}
		for frame, n := range w.inFlight[side] {
			if n > 0 {
				in := input{kind: receive, which: uint8(frame)}
				inputs, all = append(inputs, in), append(all, event{in, side, true})
			}
		}
		for _, in := range inputs {
			if all = append(all, event{input: in, side: side}); x.bridges[side].react(w.sides[side], in).wrote {
				faults := []fault{dying, refusing}
				if in.kind == commit { // one that the driver refuses outright changes nothing
					faults = faults[:1]
				}
				for _, in.fault = range faults {
					all = append(all, event{input: in, side: side})
				}
			}
		}
	}
	return all
}

// round delivers what is in flight and lets each side reach a deadline, with no loss or fault.
func (x *explorer) round(w world) (next world, lied bool) {
	do := func(e event) {
		var now bool
		w, now = x.after(w, e)
		lied = lied || now
	}
	for side := range uint8(2) {
		for frame := range uint8(len(w.inFlight[side])) {
			for w.inFlight[side][frame] > 0 {
				do(event{input: input{kind: receive, which: frame}, side: side})
			}
		}
		do(event{side: side})
	}
	return w, lied
}

// finalModes is the standard's table, by a bridge's config and its neighbour's.
var finalModes = [4][4]string{
	noCNPV:      {"disabled", "disabled", "disabled", "disabled"},
	automatic:   {noCNPV: "edge", automatic: "interior-ready", forcedEdge: "interior", forcedReady: "interior-ready"},
	forcedEdge:  {"edge", "edge", "edge", "edge"},
	forcedReady: {"interior-ready", "interior-ready", "interior-ready", "interior-ready"},
}

// settle runs quiet rounds until the world repeats itself, and judges every world of that cycle.
func (x *explorer) settle(w world) (problem string) {
	const patience = 12 // rounds
	var path []world
	for !x.converges[w] {
		if start := slices.Index(path, w); start >= 0 {
			for _, w := range path[start:] {
				for side, s := range w.sides {
					if want := finalModes[s.config][w.sides[1-side].config]; s.mode != want || s.remaps != (want == "edge") {
						return fmt.Sprintf("%c ends as %s (remapping: %v), want %s", 'A'+side, s.mode, s.remaps, want)
					}
				}
			}
			break
		}
		if path = append(path, w); len(path) > patience {
			return "the bridges do not come to rest"
		}
		var lied bool
		if w, lied = x.round(w); lied {
			return readyTooSoon
		}
	}
	for _, w := range path {
		x.converges[w] = true
	}
	return ""
}

const readyTooSoon = "Ready was handed to the driver while the chip remapped"

// explore tries every schedule of up to depth events, from a cold start and from
// a settled domain. It returns the first problem, with the schedule that leads to it.
func (x *explorer) explore(depth int) (problem string) {
	cold := world{sides: [2]*snapshot{x.bridges[0].first, x.bridges[1].first}}
	warm := cold
	for range 6 {
		warm, _ = x.round(warm)
	}
	x.reached[cold], x.reached[warm] = arrival{}, arrival{}
	level := map[world]uint64{cold: 1, warm: 1} // how many schedules of this length lead to each
	for range depth {
		following := map[world]uint64{}
		for w, schedules := range level {
			for _, e := range x.events(w) {
				next, lied := x.after(w, e)
				if lied {
					return fmt.Sprint(readyTooSoon, ", after ", append(x.schedule(w), e))
				}
				following[next] += schedules
				x.schedules += schedules
				if _, seen := x.reached[next]; !seen {
					x.reached[next] = arrival{w, e}
					if problem := x.settle(next); problem != "" {
						return fmt.Sprint(problem, ", once all is quiet after ", x.schedule(next))
					}
				}
			}
		}
		level = following
	}
	return ""
}

func (x *explorer) schedule(w world) []event {
	if a := x.reached[w]; a != (arrival{}) {
		return append(x.schedule(a.from), a.by)
	}
	return nil
}

func TestTwoBridgesUnderEverySchedule(t *testing.T) {
	depth := 5
	if testing.Short() {
		depth = 3
	}
	x := newExplorer(t, false)
	if problem := x.explore(depth); problem != "" {
		t.Fatal(problem)
	}
	a, b := x.bridges[0], x.bridges[1]
	t.Logf("%d schedules of up to %d events reach %d states; the bridges ran %d inputs in %d states of their own",
		x.schedules, depth, len(x.reached), a.runs+b.runs, len(a.states)+len(b.states))
	equal(t, "different LLDPDUs (no TLV, not ready, ready)", [2]int{len(a.lldpdu), len(b.lldpdu)}, [2]int{3, 3})
}

func TestExplorerCatchesAWriteAcknowledgedEarly(t *testing.T) {
	if problem := newExplorer(t, true).explore(3); !strings.HasPrefix(problem, readyTooSoon) {
		t.Fatalf("the explorer found %q", problem)
	}
}
