package lldp_test

import (
	"encoding/binary"
	"encoding/json"
	"runtime"
	"testing"
	"time"

	"github.com/weir-nos/weir/lldp"
)

func TestNeighbourLifetime(t *testing.T) {
	b := idleBench(t)
	frame := frameOf(everything())
	b.Receive(b.now, frame)
	clear(frame)
	equal(t, "neighbours", b.Neighbours(), []lldp.Neighbour{{PDU: everything(), Source: mac(2), Expires: 131 * sec}})
	b.changed(change(lldp.Added, 2))
	kept := b.Neighbours()[0]

	b.runTo(100 * sec)
	b.hear(system(2))
	b.knows(system(2))
	b.changed(change(lldp.Updated, 2))
	equal(t, "a copy taken earlier", kept.PDU, everything())

	b.runTo(221*sec - 1)
	b.knows(system(2))
	b.runTo(221 * sec)
	b.knows()
	b.changed(change(lldp.Expired, 2))
	equal(t, "stats", b.Stats(), lldp.Stats{
		FramesOut: uint64(len(b.sent)), FramesIn: 2, TLVsUnknown: 1, Inserts: 1, Deletes: 1, Ageouts: 1,
	})
}

func TestIdenticalLLDPDUsOnlyRefresh(t *testing.T) {
	b := idleBench(t)
	b.hear(system(2))
	b.Changes()
	for i := range 1000 {
		b.runTo(b.now + 30*sec)
		b.Receive(b.now, append(frameOf(system(2)), byte(i)))
	}
	b.changed()
	equal(t, "expiry", b.Neighbours()[0].Expires, b.now+121*sec)
}

func TestNewSourceIsAChange(t *testing.T) {
	b := idleBench(t)
	frame := frameOf(system(2))
	b.Receive(b.now, frame)
	frame[11] = 9
	b.Receive(b.now, frame)
	b.changed(change(lldp.Added, 2), change(lldp.Updated, 2))
	equal(t, "source", b.Neighbours()[0].Source, mac(9))
}

func TestReceiveAgesFirst(t *testing.T) {
	b := newBench(t, config(func(c *lldp.Config) { c.MaxNeighbours = 1 }))
	b.hear(lasting(2, sec))
	b.Receive(sec, frameOf(system(3)))
	b.changed(change(lldp.Added, 2), change(lldp.Expired, 2), change(lldp.Added, 3))
}

func TestShutdownRemovesOnlyItsSender(t *testing.T) {
	eth2 := system(2)
	eth2.Port = lldp.PortName("eth2")
	a, b := idleBench(t), idleBench(t)
	a.hear(system(2))
	a.hear(eth2)
	b.hear(system(2))
	a.Changes()

	a.hear(lasting(2, 0))
	a.hear(lasting(3, 0))
	a.changed(change(lldp.Shutdown, 2))
	a.knows(eth2)
	b.knows(system(2))
}

func TestOrderIsNotThatOfArrival(t *testing.T) {
	local := system(2)
	local.Chassis.Subtype = 7
	b := idleBench(t)
	for _, p := range []lldp.PDU{system(4), local, system(2), system(5), system(3)} {
		b.hear(p)
	}
	b.knows(system(2), system(3), system(4), system(5), local)
}

func TestForgetting(t *testing.T) {
	for cause, stop := range map[lldp.Cause]func(*bench){
		lldp.LinkDown: func(b *bench) { b.SetLink(b.now, false) },
		lldp.Disabled: func(b *bench) { b.Configure(b.now, lldp.Config{Transmit: true}) },
	} {
		t.Run(cause.String(), func(t *testing.T) {
			b := newBench(t, config(func(c *lldp.Config) { c.MaxNeighbours = 2 }))
			for n := 2; n <= 4; n++ {
				b.hear(system(n))
			}
			saved := b.Save(b.now)
			b.Changes()
			stop(b)
			b.hear(system(2))
			b.Restore(b.now, saved)
			b.knows()
			b.changed(change(cause, 2), change(cause, 3))
			equal(t, "too many", b.TooMany(), false)
			equal(t, "stats", b.Stats(), lldp.Stats{FramesIn: 3, FramesDiscarded: 2, Inserts: 2, Deletes: 2, Drops: 1})
		})
	}
}

func TestOtherFramesAreCountedAndDropped(t *testing.T) {
	for name, frame := range map[string]string{
		"nothing":                 "",
		"runt":                    "0180c200000e 020000000002 88",
		"nearest non-TPMR bridge": "0180c2000003 020000000002 88cc" + mandatory,
		"nearest customer bridge": "0180c2000000 020000000002 88cc" + mandatory,
		"VLAN tag":                "0180c200000e 020000000002 8100 0064 88cc" + mandatory,
		"PTP":                     "0180c200000e 020000000002 88f7" + mandatory,
	} {
		b := idleBench(t)
		b.Receive(b.now, unhex(frame))
		b.knows()
		equal(t, name, b.Stats(), lldp.Stats{FramesOut: 1, FramesDiscarded: 1})
	}
}

func TestJumboLLDPDUs(t *testing.T) {
	const bare = 20 // the mandatory TLVs
	b := idleBench(t)
	fits, over := system(2), system(3)
	fits.Unknown, over.Unknown = filler(9216-bare), filler(9217-bare)
	b.hear(fits)
	b.hear(over)
	b.changed(change(lldp.Added, 2))
	equal(t, "discarded", b.Stats().FramesDiscarded, 1)
}

func TestLoopback(t *testing.T) {
	b := newBench(t, lldp.DefaultConfig())
	b.Receive(0, b.Transmit(0))
	b.knows(system(1))
}

func TestTooMany(t *testing.T) {
	b := newBench(t, config(func(c *lldp.Config) { c.Transmit, c.MaxNeighbours = false, 1 }))
	b.hear(system(2))
	b.hear(lasting(3, 0))
	equal(t, "after a stranger's shutdown", b.TooMany(), false)
	b.hear(lasting(3, 50*sec))
	b.hear(lasting(4, 10*sec))
	b.hear(named(2, "still heard"))
	b.knows(named(2, "still heard"))
	equal(t, "deadline", b.Deadline(), 50*sec)
	b.run(50*sec - 1)
	equal(t, "within the longest refused TTL", b.TooMany(), true)
	b.run(50 * sec)
	equal(t, "after it", b.TooMany(), false)
}

func TestLoweringTheBound(t *testing.T) {
	b := idleBench(t)
	b.hear(system(2))
	b.hear(lasting(3, 5*sec))
	b.Changes()
	b.Configure(b.now, config(func(c *lldp.Config) { c.MaxNeighbours = 1 }))
	b.changed(change(lldp.Disabled, 3))
	equal(t, "too many", b.TooMany(), true)
	b.runTo(15 * sec)
	equal(t, "too many once it has expired", b.TooMany(), false)
}

// flooder returns a function that gives a frame from system n, without allocating.
func flooder(ttl time.Duration) func(n int) []byte {
	frame := frameOf(lasting(0, ttl))
	return func(n int) []byte {
		binary.BigEndian.PutUint32(frame[19:], uint32(n))
		return frame
	}
}

func TestFloodEvictsNobodyAndAllocatesNothing(t *testing.T) {
	const frames = 100_000
	b := idleBench(t)
	b.hear(system(frames + 1))
	from := flooder(121 * sec)
	for n := range 7 {
		b.Receive(b.now, from(n))
	}
	b.runTo(20 * sec)
	b.Changes()

	n := 7
	allocs := testing.AllocsPerRun(frames-n-1, func() {
		b.Receive(b.now, from(n))
		n++
	})
	equal(t, "allocations for each frame", allocs, 0)
	equal(t, "refused", b.Stats().Drops, frames-7)
	equal(t, "too many", b.TooMany(), true)
	equal(t, "the first neighbour", b.Neighbours()[7].PDU, system(frames+1))
	b.changed()
	b.run(39 * sec)
}

func heapInUse() int64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

func TestChurnKeepsMemoryFlat(t *testing.T) {
	const frames = 100_000
	p := newBench(t, lldp.DefaultConfig()).Port
	hello, goodbye := flooder(121*sec), flooder(0)
	before := heapInUse()
	for n := range frames {
		now := time.Duration(n) * ms
		p.Receive(now, hello(n))
		p.Receive(now, goodbye(n))
		p.Transmit(now)
	}
	if grown := heapInUse() - before; grown > 100<<10 {
		t.Errorf("the heap grew by %d bytes", grown)
	}
	equal(t, "frames sent in just under 100 s", p.Stats().FramesOut, 5+99)
	changes := p.Changes()
	equal(t, "changes kept", len(changes), 64)
	equal(t, "the last change", changes[63], change(lldp.Shutdown, frames-1))
}

func TestSteadyStateAllocatesNothing(t *testing.T) {
	b := idleBench(t)
	local, frame := everything(), frameOf(everything())
	b.say(local)
	b.Receive(b.now, frame)
	b.runTo(20 * sec)
	b.Changes()
	allocs := testing.AllocsPerRun(100, func() {
		b.Receive(b.now, frame)
		b.Advance(b.now)
		if len(b.Neighbours()) != 1 || b.Changes() != nil || b.SetLocal(b.now, local) != nil || b.Transmit(b.now) != nil {
			t.Fatal("the port is not in a steady state")
		}
	})
	equal(t, "allocations", allocs, 0)
}

func TestSaveAndRestore(t *testing.T) {
	old := idleBench(t)
	old.hear(everything())
	old.hear(lasting(3, 5*sec))
	text, err := json.Marshal(old.Save(31 * sec))
	if err != nil {
		t.Fatal(err)
	}
	var saved []lldp.SavedNeighbour
	if err := json.Unmarshal(text, &saved); err != nil {
		t.Fatal(err)
	}
	equal(t, "saved", saved, []lldp.SavedNeighbour{{Frame: frameOf(everything()), Remaining: 100 * sec}})

	b := newBench(t, lldp.DefaultConfig())
	b.Restore(0, saved)
	clear(saved[0].Frame)
	equal(t, "neighbours", b.Neighbours(), []lldp.Neighbour{{PDU: everything(), Source: mac(2), Expires: 100 * sec}})
	equal(t, "stats", b.Stats(), lldp.Stats{})
	b.run(20*sec, 0)
	b.hear(everything())
	b.changed()
}

func TestRestoreTrustsNothing(t *testing.T) {
	b := newBench(t, config(func(c *lldp.Config) { c.MaxNeighbours = 2 }))
	b.hear(named(2, "newer"))
	b.Restore(0, []lldp.SavedNeighbour{
		{Remaining: sec},
		{Frame: unhex(header + "0207"), Remaining: sec},
		{Frame: frameOf(system(2)), Remaining: sec},
		{Frame: frameOf(system(3)), Remaining: -sec},
		{Frame: frameOf(lasting(4, 0)), Remaining: sec},
		{Frame: frameOf(system(5)), Remaining: lldp.Never},
		{Frame: frameOf(system(6)), Remaining: sec},
	})
	b.knows(named(2, "newer"), system(5))
	equal(t, "expiry", b.Neighbours()[1].Expires, 121*sec)
	equal(t, "too many", b.TooMany(), true)
}

func TestCloneIsIndependent(t *testing.T) {
	b := idleBench(t)
	for n := 2; n <= 4; n++ {
		b.hear(system(n))
	}
	c := &bench{Port: b.Clone(), tb: t, now: b.now}
	c.hear(named(5, "only the clone's"))
	b.hear(named(3, "changed"))
	b.say(named(1, "changed"))
	b.SetLink(b.now, false)

	c.hear(system(3))
	c.knows(system(2), system(3), system(4), named(5, "only the clone's"))
	c.changed(change(lldp.Added, 2), change(lldp.Added, 3), change(lldp.Added, 4), change(lldp.Added, 5))
	c.run(11*sec, 10*sec)
	c.lastSent(system(1))
}

func TestACrowdOutlivesARestart(t *testing.T) {
	one := config(func(c *lldp.Config) { c.MaxNeighbours = 1 })
	before := newBench(t, one)
	before.hear(system(2))
	before.hear(lasting(3, 10*sec))

	after := newBench(t, one)
	after.Restore(0, before.Save(4*sec))
	after.Advance(5 * sec)
	equal(t, "too many, within the refused one's TTL", after.TooMany(), true)
	after.Advance(6 * sec)
	equal(t, "too many, after it", after.TooMany(), false)
}
