package host

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"

	"github.com/weir-nos/weir/internal/vtime"
	"github.com/weir-nos/weir/internal/wire"
	"github.com/weir-nos/weir/sai/units"
)

// workedCNM tells host a of feedback 23 about a frame to host b, at priority 3 with flow id 7.
var workedCNM = []byte{
	0x02, 0x00, 0x00, 0x00, 0x00, 0x01, 0x02, 0x00, 0x00, 0x00, 0x00, 0xfe,
	0x81, 0x00, 0xc0, 0x64, 0x22, 0xe9, 0x00, 0x07, 0x22, 0xe7,
	0x00, 0x17, 0x02, 0x00, 0x00, 0x00, 0x00, 0xfe, 0x05, 0x03,
	0xfe, 0xd7, 0x00, 0xea, 0x60, 0x00,
	0x02, 0x00, 0x00, 0x00, 0x00, 0x02, 0x00, 0x0e,
	0x88, 0xb5, 0x00, 0x01, 0x02, 0x03, 0x04, 0x05, 0x06, 0x07, 0x08, 0x09, 0x0a, 0x0b,
}

// cnm returns workedCNM with another flow id, priority and feedback.
func cnm(id, priority, feedback byte) []byte {
	b := slices.Clone(workedCNM)
	b[19], b[36], b[23] = id, priority<<5, feedback
	return b
}

func spoilt(b []byte, at int, value byte) []byte {
	b[at] = value
	return b
}

// domainRig returns a 10G rig whose hosts are interior-ready on priorities 3 and 4 at its epoch.
func domainRig(options ...func(*Config)) *rig {
	r := newRig(10*units.Gbps, append(options, withCN(3, 4))...)
	r.a.SetLink(true)
	r.b.SetLink(true)
	r.run(10 * units.Second)
	r.env.Epoch, r.forth.log = r.env.Clock.Now(), nil
	return r
}

// runFor runs for a time, and returns the data frames that host a sent in it.
func (r *rig) runFor(d units.Duration) []sighting {
	r.forth.log = nil
	r.run(r.env.Clock.Now() + d)
	return r.forth.data()
}

func TestQCNFramesAreTheSamePacketWithOrWithoutTheTag(t *testing.T) {
	for _, c := range []struct {
		vlan                 units.VLAN
		ipv6                 bool
		size, plain, payload units.Bytes
	}{
		{100, false, 1500, 1496, 1446},
		{0, false, 1500, 1496, 1450},
		{100, true, 9000, 8996, 8926},
		{100, false, 66, 64, 12},
		{100, false, 64, 64, 10},
	} {
		var logs [2][]sighting
		for i, r := range []*rig{domainRig(inVLAN(c.vlan)), newRig(10*units.Gbps, inVLAN(c.vlan))} {
			edit := func(s *Spec) { s.Priority, s.IPv6, s.FrameSize, s.Size = 3, c.ipv6, c.size, 2*c.payload }
			flow := r.connect(QCN, edit)
			r.connect(QCN, edit)
			logs[i] = r.runFor(ms)
			if s := flow.Stats(); !s.Done || s.Sent != 2 || s.Goodput != 2*c.payload || len(logs[i]) != 4 {
				t.Fatalf("%+v: %+v", c, s)
			}
			slices.SortStableFunc(logs[i], func(a, b sighting) int { return int(a.flow) - int(b.flow) })
		}
		at := 12 + min(int(c.vlan), 4)
		for i, tagged := range logs[0] {
			plain := logs[1][i]
			want := slices.Insert(slices.Clone(plain.bytes), at, 0x22, 0xe9, 0, byte(tagged.flow))[:c.size-4]
			if !bytes.Equal(tagged.bytes, want) || len(plain.bytes) != int(c.plain-4) ||
				plain.ecn() != wire.NotECT || len(plain.bth()) != int(c.payload) {
				t.Errorf("%+v: frame %d is\n% x, and without the tag\n% x", c, i, tagged.bytes[:60], plain.bytes[:60])
			}
		}
	}
}

func TestReceiversAcceptCNTags(t *testing.T) {
	for _, transport := range []Transport{DCQCN, DCTCP} {
		r := newRig(10 * units.Gbps)
		r.forth.tamper = func(f *wire.Frame) bool { f.PushTag(wire.TypeCNTag, 9); return false }
		flow := r.connect(transport, frames(30))
		if r.run(ms); !flow.Stats().Done || flow.Stats().Retransmitted != 0 {
			t.Errorf("%s: %+v", transport, flow.Stats())
		}
	}
}

// gaps returns the times between frames, without repeats.
func gaps(log []sighting) (all []units.Duration) {
	for i, s := range log[1:] {
		all = append(all, s.start-log[i].start)
	}
	return slices.Compact(all)
}

// tenThousandBits makes frames of that length on the line, at a CNPV.
func tenThousandBits(s *Spec) { s.Priority, s.FrameSize = 3, 1230 }

func TestACutShowsInTheNextGapAndBytesRecoverIt(t *testing.T) {
	r := domainRig()
	r.connect(QCN, tenThousandBits)
	r.runFor(2500 * ns)
	r.give(r.a, 0, cnm(1, 3, 23))
	r.give(r.a, 0, cnm(1, 3, 63))
	r.run(r.env.Epoch + 600*us)
	// 10G, then the worked example's 4165649414 and 7082824707 bit/s, then halfway to 10G again.
	want := []units.Duration{us, 2400587, 1411867, 1170767}
	if got := gaps(r.forth.log); !slices.Equal(got[:4], want) || r.forth.log[3].start != r.env.Epoch+2*us+want[1] {
		t.Errorf("gaps %d, want %d", got, want)
	}
	r.runFor(10 * ms)
	if got := gaps(r.runFor(ms)); !slices.Equal(got, []units.Duration{us}) {
		t.Errorf("after 10 ms the gaps are %d", got)
	}
}

func TestASlowFlowDoesNotSleepThroughItsRecovery(t *testing.T) {
	r := domainRig()
	r.connect(QCN, func(s *Spec) { tenThousandBits(s); s.QCN.TimeReset = 200 * us })
	r.runFor(500 * ns)
	for range 20 {
		r.give(r.a, 0, cnm(1, 3, 63))
	}
	// At 5 Mb/s the next frame is 2 ms off. The first cycle ends within 15% of 200 µs,
	// and gives (5M + 10G / 8) / 2, at which a frame takes 15.9 µs.
	log := r.runFor(260 * us)
	if len(log) < 2 || log[0].start < r.env.Epoch+170*us || log[0].start > r.env.Epoch+231*us || gaps(log)[0] != 15936255 {
		t.Fatalf("%d frames, with gaps of %d", len(log), gaps(log))
	}
}

func TestEachTimerCycleBringsTheNextFrameNearer(t *testing.T) {
	r := domainRig()
	r.connect(QCN, func(s *Spec) { tenThousandBits(s); s.Rate, s.QCN.TimeReset = 10*units.Mbps, 450*us })
	r.runFor(us)
	r.give(r.a, 0, cnm(1, 3, 32))
	// 7.5 Mb/s, then 8.75, and by 1,036 µs 9.375. A third cycle cannot end before 1,148 µs.
	if got := r.runFor(2 * ms)[0].start - r.env.Epoch; got/ns != 1066666 {
		t.Errorf("the next frame left at %v", got)
	}
}

func TestACutReachesAFlowThatIsAsleepOrPaused(t *testing.T) {
	for _, paused := range []bool{false, true} {
		r := domainRig()
		r.connect(QCN, func(s *Spec) { tenThousandBits(s); s.Rate = units.Gbps })
		r.runFor(us)
		if paused {
			r.pause(r.a, pfc(3, 215)) // until 12 µs
			r.runFor(10 * us)
		}
		r.give(r.a, 0, cnm(1, 3, 48))
		if got := r.runFor(20 * us)[0].start - r.env.Epoch; got != 16*us { // at 625 Mb/s
			t.Errorf("paused %v: the next frame left at %v", paused, got)
		}
	}
}

func TestQCNRates(t *testing.T) {
	for _, c := range []struct {
		rate, most units.Rate
		gap, cut   units.Duration // before and after a cut by a quarter
	}{
		{0, 0, us, 1333334},
		{units.Gbps, 0, 10 * us, 13333334},
		{0, 2 * units.Gbps, 5 * us, 6666667},
		{4 * units.Gbps, 2 * units.Gbps, 5 * us, 6666667},
		{units.Gbps, 2 * units.Gbps, 10 * us, 10 * us},
		{40 * units.Gbps, 0, us, 1333334},
	} {
		r := domainRig()
		r.connect(QCN, func(s *Spec) { tenThousandBits(s); s.Rate, s.QCN.MaxRate = c.rate, c.most })
		before := gaps(r.runFor(50 * us))
		r.give(r.a, 0, cnm(1, 3, 32))
		if after := gaps(r.runFor(50 * us)); len(before)+len(after) != 2 || before[0] != c.gap || after[0] != c.cut {
			t.Errorf("%+v: gaps of %d, then %d", c, before, after)
		}
	}
}

func TestOnlyAFlowWithNothingWaitingIsReleased(t *testing.T) {
	for rate, heeded := range map[units.Rate]bool{0: true, 10 * units.Gbps: false} {
		r := domainRig()
		r.connect(QCN, func(s *Spec) { tenThousandBits(s); s.Rate = rate })
		r.runFor(us)
		r.give(r.a, 0, cnm(1, 3, 1))
		r.runFor(5 * ms)
		r.give(r.a, 0, spoilt(cnm(1, 3, 63), 32, 0)) // from a queue below its set point
		if got := gaps(r.runFor(20 * us))[0]; (got > us) != heeded {
			t.Errorf("rate %v: a gap of %v", rate, got)
		}
	}
}

func TestCNMsAreSteeredByTheirBytes(t *testing.T) {
	for name, c := range map[string]struct {
		frame    []byte
		cut      []wire.FlowID
		discards int64
	}{
		"the worked example":      {frame: workedCNM, cut: []wire.FlowID{7}},
		"by id":                   {frame: spoilt(cnm(2, 3, 23), 43, 9), cut: []wire.FlowID{2}},
		"an id that nobody has":   {frame: cnm(8, 3, 23)},
		"id 0":                    {frame: cnm(0, 3, 23), cut: []wire.FlowID{2, 7}},
		"id 0, another priority":  {frame: cnm(0, 4, 23), cut: []wire.FlowID{1}},
		"id 0, another receiver":  {frame: spoilt(cnm(0, 3, 23), 43, 9)},
		"no CN-TAG":               {frame: slices.Delete(cnm(7, 4, 23), 16, 20), cut: []wire.FlowID{1}},
		"no tags at all":          {frame: slices.Delete(cnm(7, 4, 23), 12, 20), cut: []wire.FlowID{1}},
		"a later version":         {frame: spoilt(cnm(7, 3, 23), 22, 0xff), cut: []wire.FlowID{7}},
		"implicit zeros":          {frame: workedCNM[:46], cut: []wire.FlowID{7}},
		"no feedback":             {frame: cnm(7, 3, 0)},
		"a short queue":           {frame: spoilt(cnm(7, 3, 23), 32, 0)},
		"for another host":        {frame: spoilt(cnm(7, 3, 23), 5, 9)},
		"not a CNPV":              {frame: cnm(3, 0, 23), discards: 1},
		"an MSDU beyond the end":  {frame: spoilt(cnm(7, 3, 23), 45, 15), discards: 1},
		"an MSDU beyond 64 bytes": {frame: append(spoilt(cnm(7, 3, 23), 45, 65), make([]byte, 99)...), discards: 1},
	} {
		r := domainRig(inVLAN(100))
		for _, p := range []units.Priority{4, 3, 0, 0, 0, 0, 3} {
			r.connect(QCN, func(s *Spec) { s.Priority, s.Rate = p, units.Gbps })
		}
		r.runFor(20 * us)
		r.give(r.a, 0, c.frame)
		sent := map[wire.FlowID]int{}
		for _, s := range r.runFor(ms) {
			sent[s.flow]++
		}
		var cut []wire.FlowID
		for id := wire.FlowID(1); id <= 7; id++ {
			if sent[id] < 75 { // 82 at 1G, and 67 after a cut
				cut = append(cut, id)
			}
		}
		if !slices.Equal(cut, c.cut) || r.a.CNMDiscards() != c.discards {
			t.Errorf("%s: cut %v and discarded %d", name, cut, r.a.CNMDiscards())
		}
	}
}

func TestCNMsLeaveAFlowAloneBeforeItStartsAndAfterItEnds(t *testing.T) {
	r := newRig(10*units.Gbps, func(c *Config) { c.CN = units.SetOf(3) })
	flow := r.connect(QCN, func(s *Spec) { tenThousandBits(s); s.FrameSize, s.Start, s.Frames = 1234, 10*us, 5 })
	r.give(r.a, 0, cnm(0, 3, 63))
	log := r.runFor(ms)
	r.give(r.a, 0, cnm(0, 3, 63))
	if !slices.Equal(gaps(log), []units.Duration{us}) || log[0].start != 10*us || !flow.Stats().Done || r.env.Clock.Len() != 0 {
		t.Errorf("gaps of %d from %v, and %d timers left", gaps(log), log[0].start, r.env.Clock.Len())
	}
}

func TestCNMsAreCountedForEveryTransport(t *testing.T) {
	for _, transport := range everyTransport {
		r := newRig(10 * units.Gbps)
		flow := r.connectFrames(transport, 1)
		r.give(r.a, 1|wire.Feedback, workedCNM)
		r.give(r.a, 1|wire.Feedback, spoilt(cnm(0, 3, 1), 45, 99))
		for _, id := range []wire.FlowID{0, 1, wire.Feedback, 2 | wire.Feedback} {
			r.give(r.a, id, workedCNM)
		}
		r.give(r.b, 1|wire.Feedback, spoilt(cnm(0, 3, 1), 5, 2))
		r.run(ms)
		if s := flow.Stats(); s.CNMsReceived != 2 || s.Delivered != 1 || r.a.CNMDiscards() != 6 {
			t.Errorf("%s: %+v, and %d discards", transport, s, r.a.CNMDiscards())
		}
	}
}

func TestJitterIsEachFlowsOwnAndRepeats(t *testing.T) {
	firstCycles := func(seed uint64) (ends [2]vtime.Time) {
		r := domainRig()
		r.env.Seed = seed
		r.connect(QCN, tenThousandBits)
		r.connect(QCN, tenThousandBits)
		r.runFor(10 * us)
		r.give(r.a, 0, cnm(0, 3, 63))
		for i, s := range r.a.qcnSenders {
			ends[i], _ = s.rp.Deadline()
		}
		return ends
	}
	if one := firstCycles(1); one[0] == one[1] || one != firstCycles(1) || one == firstCycles(2) {
		t.Errorf("seed 1 gives %v and %v, and seed 2 %v", one, firstCycles(1), firstCycles(2))
	}
}

func TestTagsAndCNMsAllocateNothing(t *testing.T) {
	r := domainRig(inVLAN(100))
	r.record = false
	flow, message := r.connect(QCN, tenThousandBits), cnm(1, 3, 8)
	r.forth.onData(func(_ int, f *wire.Frame) bool { return binary.BigEndian.Uint16(f.Data[16:]) != 0x22e9 })
	r.runFor(ms)
	allocations := testing.AllocsPerRun(20, func() {
		r.give(r.a, 1|wire.Feedback, message)
		r.runFor(ms)
	})
	if s := flow.Stats(); allocations != 0 || s.Delivered < 10000 || s.CNMsReceived != 21 {
		t.Errorf("%v allocations a run, and %+v", allocations, s)
	}
}
