package host

import (
	"bytes"
	"testing"

	"pgregory.net/rapid"

	"github.com/weir-nos/weir/internal/random"
	"github.com/weir-nos/weir/internal/wire"
	"github.com/weir-nos/weir/sai/units"
)

var reliable = []Transport{DCQCN, DCTCP, TCP}

// lossy returns a tamperer that drops and marks so many frames in a hundred.
func lossy(seed uint64, drop, mark uint32) func(*wire.Frame) bool {
	draws := random.Stream(seed)
	return func(f *wire.Frame) bool {
		if draws.Below(100) < mark {
			markCE(f)
		}
		return draws.Below(100) < drop
	}
}

func TestEveryByteArrivesOnceUnderLoss(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := newRig(25*units.Gbps, inVLAN(rapid.SampledFrom([]units.VLAN{0, 100}).Draw(t, "vlan")))
		r.record, r.env.Seed = false, rapid.Uint64().Draw(t, "seed")
		percent := rapid.Uint32Range(0, 25)
		r.forth.tamper = lossy(r.env.Seed, percent.Draw(t, "data loss"), 4*percent.Draw(t, "marks"))
		r.back.tamper = lossy(^r.env.Seed, percent.Draw(t, "feedback loss"), 0)
		r.forth.delay = units.Duration(rapid.IntRange(0, 300).Draw(t, "delay")) * us
		var flows []*Flow
		for range rapid.IntRange(1, 4).Draw(t, "flows") {
			flows = append(flows, r.connect(rapid.SampledFrom(reliable).Draw(t, "transport"), func(s *Spec) {
				s.Payload = units.Bytes(rapid.IntRange(1, 9000).Draw(t, "payload"))
				s.Size = units.Bytes(rapid.Int64Range(1, 400*int64(s.Payload)).Draw(t, "size"))
				s.AckEvery = rapid.IntRange(1, 20).Draw(t, "ack-every")
				s.Timeout = rapid.SampledFrom([]units.Duration{100 * us, 10 * ms}).Draw(t, "timeout")
				s.MaxWindow = units.Bytes(rapid.IntRange(1, 1<<22).Draw(t, "window"))
				s.Priority = units.Priority(rapid.IntRange(0, 7).Draw(t, "priority"))
				s.IPv6 = rapid.Bool().Draw(t, "ipv6")
			}))
		}
		r.run(24 * 3600 * units.Second)

		var missing int64
		for _, f := range flows {
			s := f.Stats()
			if !s.Done || s.Goodput != f.size || s.Completion != s.LastProgress {
				t.Fatalf("a flow of %d bytes ended with %+v", f.size, s)
			}
			missing += s.Sent - s.Delivered
		}
		if missing != r.forth.dropped || r.env.Frames.Out() != 0 {
			t.Fatalf("%d frames missing, %d dropped, %d not back in the pool", missing, r.forth.dropped, r.env.Frames.Out())
		}
		if n := r.env.Clock.Len(); n != 0 {
			t.Fatalf("%d timers are still set", n)
		}
	})
}

func TestAFinishedFlowLeavesNoTimer(t *testing.T) {
	for _, transport := range []Transport{DCQCN, DCTCP, TCP, Raw} {
		r := newRig(100 * units.Gbps)
		r.forth.onData(func(n int, f *wire.Frame) bool {
			if n == 3 {
				markCE(f)
			}
			return false
		})
		flow := r.connect(transport, frames(101))
		r.run(100 * us)
		if s := flow.Stats(); !s.Done || s.Sent != 101 || s.Delivered != 101 || r.env.Clock.Len() != 0 {
			t.Errorf("%s: %d timers after %+v", transport, r.env.Clock.Len(), s)
		}
	}
}

func TestLosingTheLastFrameEndsInARetransmission(t *testing.T) {
	for _, transport := range reliable {
		r := newRig(100 * units.Gbps)
		r.forth.onData(func(n int, _ *wire.Frame) bool { return n == 32 })
		flow := r.connect(transport, frames(33))
		r.run(units.Second)
		s, timeout := flow.Stats(), Defaults(transport).Timeout
		if !s.Done || s.Timeouts != 1 || s.Retransmitted != 1 || s.Completion < timeout || s.Completion > timeout+20*us {
			t.Errorf("%s: %+v", transport, s)
		}
	}
}

func TestAFlowStartsAfterTheEpoch(t *testing.T) {
	for _, transport := range []Transport{DCQCN, TCP, Raw} {
		r := newRig(100 * units.Gbps)
		r.env.Epoch = 3 * units.Second
		flow := r.connect(transport, func(s *Spec) { s.Start, s.Frames = 5*us, 1 })
		r.run(4 * units.Second)
		start, arrival := 3*units.Second+5*us, r.forth.data()[0].end+us
		if s := flow.Stats(); r.forth.log[0].start != start || s.Completion != arrival-start || s.LastProgress != arrival {
			t.Errorf("%s: started at %v, arrived at %v: %+v", transport, r.forth.log[0].start, arrival, s)
		}
	}
}

func TestTheSeedDecidesTheBytes(t *testing.T) {
	for _, transport := range []Transport{DCQCN, TCP, Raw} {
		first := func(seed uint64) sighting {
			r := newRig(100 * units.Gbps)
			r.env.Seed = seed
			r.connect(transport, frames(1))
			r.run(ms)
			return r.forth.data()[0]
		}
		if !bytes.Equal(first(1).bytes, first(1).bytes) {
			t.Errorf("%s: one seed gave two frames", transport)
		}
		ports := map[string]bool{}
		for seed := range uint64(30) {
			ports[first(seed).decode().TransportLayer().TransportFlow().Src().String()] = true
		}
		if len(ports) < 28 {
			t.Errorf("%s: 30 seeds gave %d source ports", transport, len(ports))
		}
	}
}

func TestSixtyThousandFlowsAtOnce(t *testing.T) {
	for _, transport := range []Transport{DCQCN, DCTCP, Raw} {
		r := newRig(100 * units.Gbps)
		r.record = false
		flows := make([]*Flow, 60_000)
		for i := range flows {
			flows[i] = r.connect(transport, frames(2))
		}
		r.run(units.Second)
		for i, f := range flows {
			if s := f.Stats(); !s.Done || s.Sent != 2 || s.Timeouts != 0 {
				t.Fatalf("%s flow %d: %+v", transport, i, s)
			}
		}
	}
}

// busyRig returns a rig in which four endless flows have met a bottleneck's marks or drops.
func busyRig(transport Transport) (*rig, []*Flow) {
	r := newRig(100 * units.Gbps)
	r.record = false
	r.forth.neck = &bottleneck{rate: 50 * units.Gbps, markAt: 80 * units.KB, limit: 300 * units.KB}
	var flows []*Flow
	for range 4 {
		flows = append(flows, r.connect(transport, func(s *Spec) {
			if transport == TCP {
				s.ECN = wire.NotECT
			}
			if transport == Pcap {
				s.Capture, s.Frames = []Packet{{Data: capturedUDP(), Length: 1514}}, 1e9
			}
		}))
	}
	r.run(100 * ms)
	return r, flows
}

func TestNothingIsAllocatedPerFrame(t *testing.T) {
	for _, transport := range everyTransport {
		r, flows := busyRig(transport)
		before := flows[0].Stats().Sent
		allocations := testing.AllocsPerRun(5, func() { r.run(r.env.Clock.Now() + 4*ms) })
		if sent := flows[0].Stats().Sent - before; allocations != 0 || sent < 1000 {
			t.Errorf("%s: %v allocations a run, while one flow sent %d frames", transport, allocations, sent)
		}
	}
}

// BenchmarkFrame reports the cost of sending a frame and receiving it, ACKs
// included, with the clock's and the test cable's own.
func BenchmarkFrame(b *testing.B) {
	for _, transport := range []Transport{DCTCP, DCQCN, QCN, Raw} {
		b.Run(string(transport), func(b *testing.B) {
			r := newRig(100 * units.Gbps)
			r.record = false
			for range 16 {
				r.connect(transport, func(s *Spec) { s.Payload = 1000 })
			}
			r.run(ms)
			before := r.forth.carried + r.back.carried
			for b.Loop() {
				r.run(r.env.Clock.Now() + ms)
			}
			n := r.forth.carried + r.back.carried - before
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(n), "ns/frame")
		})
	}
}
