package systest_test

import (
	"errors"
	"fmt"
	"reflect"
	"sync"
	"testing"
	"time"

	"github.com/weir-nos/weir/hal"
	"github.com/weir-nos/weir/hal/plugin"
	"github.com/weir-nos/weir/mgmt/internal/agent"
	"github.com/weir-nos/weir/sai"
	"github.com/weir-nos/weir/sai/saitest"
	"github.com/weir-nos/weir/sai/units"
)

// The large change. It moves the lossless priority, replaces pools, curves,
// maps and weights, turns congestion notification on, and swaps ports between bridging and routing.
const (
	before = `
wred:
  roce: {min: 150KB, max: 500KB, ecn: true}
  bulk: {min: 300KB, max: 900KB, probability: 10%}
maps:
  dscp-to-class:
    fabric: {26: 3, 48: 6}
buffers:
  pools:
    ingress: {direction: ingress, share: 50%}
    lossless: {direction: ingress, share: 50%}
  profiles:
    lossless: {pool: lossless, reserved: 8KB, alpha: 1/4}
router: {routes: {10.9.0.0/16: [10.0.0.2, 10.0.0.3]}}
ports:
  all:
    trust: dscp
    maps: {dscp-to-class: fabric}
    pfc: {priorities: [3]}
    groups: {3: lossless}
    queues: {0: {wred: bulk, weight: 20}, 3: {wred: roce, weight: 80}}
  eth1..6: {vlans: {tagged: [100]}}
  eth7: {addresses: [10.0.0.1/24], neighbours: {10.0.0.2: "02:00:00:00:00:02", 10.0.0.3: "02:00:00:00:00:03"}}
`
	after = `
wred:
  roce: {min: 800KB, max: 1500KB, probability: 20%, ecn: true}
  step: {min: 50KB, max: 50KB, ecn: true}
maps:
  dscp-to-class:
    fabric: {26: 4, 34: 5, 48: 7}
buffers:
  pools:
    ingress: {direction: ingress, share: 30%}
    storage: {direction: ingress, share: 70%, oversubscription: 2}
    egress: {direction: egress}
  profiles:
    storage: {pool: storage, alpha: 1/2}
    queue: {pool: egress, reserved: 2KB, alpha: 2}
cn:
  priorities: {5: {}}
router: {routes: {10.9.0.0/16: [10.0.1.2], 10.8.0.0/16: [10.0.1.2]}}
ports:
  all:
    speed: 50G
    cable: 100m
    mtu: 4200
    trust: dscp
    maps: {dscp-to-class: fabric}
    pfc: {priorities: [4, 5]}
    groups: {4..5: storage}
    queues: {0..3: {buffer: queue, weight: 5}, 4: {wred: roce, weight: 40}, 5: {wred: step, weight: 40}}
  eth1: {addresses: [10.0.1.1/24], neighbours: {10.0.1.2: "02:00:00:00:00:02"}}
  eth2..8: {vlans: {untagged: 200, tagged: [300]}}
`
)

// change is the two ends of the large change, each from a chip of its own, and how many writes it takes.
type change struct {
	before, after sai.State
	writes        int
}

func measure(t *testing.T) (c change) {
	t.Helper()
	d, fresh := &counting{Driver: openSim(t, sai.Options{})}, openSim(t, sai.Options{})
	must(t, commit(t, newAgent(t, fresh), after))
	a := newAgent(t, d)
	must(t, commit(t, a, before))
	c.before, c.after, d.ops = read(t, d), read(t, fresh), 0
	must(t, commit(t, a, after))
	if c.writes = d.ops; c.writes < 150 {
		t.Fatalf("a change of %d writes is not large", c.writes)
	}
	t.Logf("the change takes %d writes", c.writes)
	return c
}

func wantState(t *testing.T, when string, got, want sai.State) {
	t.Helper()
	for _, s := range []sai.State{got, want} {
		for k := range s {
			if !reflect.DeepEqual(got[k], want[k]) {
				t.Fatalf("%s, %s is %+v, want %+v", when, sai.Name(k), got[k], want[k])
			}
		}
	}
}

// survives has the change fail, which must leave the old state and config. Then the same agent must make it, and undo it.
func (c *change) survives(t *testing.T, when string, a *agent.Agent, chip sai.Driver, cause error) {
	t.Helper()
	running := a.Layer()
	err := commit(t, a, after)
	if _, failed := errors.AsType[*hal.DriverError](err); !failed || !errors.Is(err, cause) || a.Layer() != running {
		t.Fatalf("%s, the commit gave %v", when, err)
	}
	wantState(t, when, read(t, chip), c.before)
	must(t, commit(t, a, after))
	wantState(t, when+" and another try", read(t, chip), c.after)
	must(t, commit(t, a, before))
}

// stride returns the step between the writes that are tried: n, or more with -short.
func stride(n int) int {
	if testing.Short() {
		return 7 * n
	}
	return n
}

func TestFailureAtEachWrite(t *testing.T) {
	t.Parallel()
	c := measure(t)
	for name, fault := range map[string]saitest.Fault{"no effect": saitest.Fail, "half an effect": saitest.HalfApply} {
		t.Run(name, func(t *testing.T) {
			d := &saitest.Faulty{Driver: openSim(t, sai.Options{}), Fault: fault}
			a := newAgent(t, d)
			must(t, commit(t, a, before))
			for n := 1; n <= c.writes; n += stride(1) {
				d.At = d.Tried() + n
				c.survives(t, fmt.Sprint("after a failure at write ", n), a, d, sai.ErrFailure)
			}
		})
	}
}

// inbox keeps a driver's events for the agent.
type inbox struct {
	mu     sync.Mutex
	events []sai.Event
}

func (in *inbox) put(e sai.Event) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.events = append(in.events, e)
}

func (in *inbox) take() (events []sai.Event) {
	in.mu.Lock()
	defer in.mu.Unlock()
	events, in.events = in.events, nil
	return events
}

func TestPluginKilledInMidChange(t *testing.T) {
	t.Parallel()
	c, silicon := measure(t), openSim(t, sai.Options{})
	chip, opts := newChip(t, silicon)
	var events inbox
	opts.OnEvent = events.put
	a := newAgent(t, openPlugin(t, "remote", opts))
	must(t, commit(t, a, before))

	points := []int{c.writes}
	for n := 1; n < c.writes; n += stride(9) {
		points = append(points, n)
	}
	for i, n := range points {
		chip.killAt(n, i%2 == 0)
		when := fmt.Sprint("after a kill at write ", n)
		c.survives(t, when, a, silicon, plugin.ErrLost)
		lostAndBack := events.take()
		if len(lostAndBack) != 2 {
			t.Fatalf("%s, the events are %v", when, lostAndBack)
		}
		must(t, a.Step(t.Context(), time.Duration(i)*time.Millisecond, lostAndBack))
		wantState(t, when+" and a step", read(t, silicon), c.before)
	}
}

// With a second death on the way back, the commit leaves neither state, and the agent's next step mends that.
func TestPluginKilledAgainOnTheWayBack(t *testing.T) {
	t.Parallel()
	c, silicon := measure(t), openSim(t, sai.Options{})
	chip, opts := newChip(t, silicon)
	var events inbox
	var again sync.Once
	opts.OnEvent = func(e sai.Event) {
		again.Do(func() { chip.killAt(10, true) })
		events.put(e)
	}
	d := openPlugin(t, "remote", opts)
	a := newAgent(t, d)
	must(t, commit(t, a, before))

	chip.killAt(c.writes/2, true)
	if err := commit(t, a, after); !errors.Is(err, plugin.ErrLost) || reflect.DeepEqual(read(t, d), c.before) {
		t.Fatalf("the commit gave %v, or the second kill missed", err)
	}
	must(t, a.Step(t.Context(), 0, events.take()))
	wantState(t, "after a step", read(t, silicon), c.before)
}

// With a full table the only way back is the way that the change came, so the host must know how far the dead plugin got.
func TestPluginKilledWithAFullTable(t *testing.T) {
	t.Parallel()
	silicon := openSim(t, sai.Options{Settings: map[string]string{"chip": "spectrum"}})
	chip, opts := newChip(t, silicon)
	host, err := hal.Open(t.Context(), openPlugin(t, "remote", opts))
	must(t, err)

	// Both states have the same idle profiles, and the old has one more, which fills the table.
	port := sai.Port{ID: "eth1", Speed: units.Gbps, MaxFrame: 1522}
	old, next := sai.State{port.ID: port}, sai.State{port.ID: port}
	for i := range host.Capabilities().Tables[sai.KindWRED] - 2 {
		idle := sai.WRED{ID: sai.WREDKey(fmt.Sprint("idle", i))}
		old.Put(idle)
		next.Put(idle)
	}
	old.Put(sai.WRED{ID: "spare"})
	for name, s := range map[sai.WREDKey]sai.State{"old": old, "next": next} {
		s.Put(sai.WRED{ID: name})
		s.Put(sai.Queue{ID: sai.QueueKey{Port: port.ID}, WRED: name})
	}
	must(t, host.Commit(t.Context(), old, nil))

	for n := 1; n <= 4; n++ {
		chip.killAt(n, true)
		if err := host.Commit(t.Context(), next, old); !errors.Is(err, plugin.ErrLost) {
			t.Fatalf("a kill at write %d gave %v", n, err)
		}
		wantState(t, fmt.Sprint("after a kill at write ", n), read(t, silicon), old)
	}
}
