package host

import (
	"slices"
	"testing"

	"github.com/weir-nos/weir/cnd"
	"github.com/weir-nos/weir/internal/wire"
	"github.com/weir-nos/weir/sai/units"
)

var everyTransport = []Transport{DCQCN, DCTCP, TCP, QCN, Raw, Pcap}

// connectFrames starts a flow of n frames.
func (r *rig) connectFrames(transport Transport, n int64) *Flow {
	return r.connect(transport, func(s *Spec) {
		if s.Frames = n; transport == Pcap {
			s.Capture = []Packet{{Data: capturedUDP(), Length: 1514}}
		}
	})
}

func TestFlowsOutliveAnOutage(t *testing.T) {
	for _, transport := range everyTransport {
		for _, down := range []units.Duration{0, 100 * us} {
			for _, length := range []units.Duration{100 * ns, ms, 100 * ms} { // within a frame, and beyond a timeout
				for _, end := range []string{"sender", "receiver"} {
					r := newRig(10*units.Gbps, withCN(0))
					r.a.SetLink(true)
					r.b.SetLink(true)
					h, cable := r.a, &r.forth
					if end == "receiver" {
						h, cable = r.b, &r.back
					}
					flow := r.connectFrames(transport, 300)
					if down > 0 {
						r.run(down)
					}
					h.SetLink(false)
					before := cable.carried
					r.run(down + length)
					silent := cable.carried == before
					h.SetLink(true)
					r.run(units.Second)
					if s := flow.Stats(); !silent || !s.Done || s.Sent != s.Delivered || s.Completion > down+2*length+ms {
						t.Errorf("%s, %s down at %v for %v: silent %v, %+v", transport, end, down, length, silent, s)
					}
					for i, s := range cable.log[1:] {
						if s.start < cable.log[i].end {
							t.Fatalf("%s: two frames on the line at %v", transport, s.start)
						}
					}
				}
			}
		}
	}
}

func TestAnOutageClearsPausesAndTheNeighbour(t *testing.T) {
	r := newRig(10*units.Gbps, withCN(3), func(c *Config) { c.PauseDelay = us })
	r.a.SetLink(true)
	r.give(r.a, 0, readyBridge)
	r.pause(r.a, pfc(3, wire.MaxQuanta))
	r.run(10 * us)
	if r.a.SetLink(true); r.a.Paused() != units.SetOf(3) || r.a.Defense(3) != cnd.InteriorReady {
		t.Fatalf("told again that it is up: paused %v, and %v", r.a.Paused(), r.a.Defense(3))
	}
	r.pause(r.a, pfc(4, wire.MaxQuanta)) // yet to take effect
	r.a.PauseStorm(units.SetOf(1), ns)
	r.a.PauseStorm(units.SetOf(2), ns) // waits for the line
	r.a.SetLink(false)
	r.forth.log = nil
	r.pause(r.a, pfc(5, wire.MaxQuanta))
	r.give(r.a, 0, readyBridge)
	r.run(20 * us)
	if r.a.Paused() != 0 || r.a.Defense(3) != cnd.Edge || !r.a.Settled() || r.a.station.timer.Armed() || r.env.Frames.Out() != 0 {
		t.Errorf("while down: paused %v, %v, %d frames held", r.a.Paused(), r.a.Defense(3), r.env.Frames.Out())
	}
	r.connect(Raw, frames(1))
	r.run(30 * us)
	r.a.SetLink(true)
	r.run(40 * us)
	if log := r.forth.log; len(log) != 2 || log[0].start != 30*us || string(log[0].cnBits()) != "\x08\x00" || r.a.PausesSent() != 1 {
		t.Errorf("once up it sent %v", log)
	}
}

// FuzzReceive gives any frame to both ends of flows of every transport. The hosts
// must keep their books, go on sending, and hold on to no frame.
func FuzzReceive(f *testing.F) {
	start := func() (*rig, []*Flow) {
		r := newRig(10*units.Gbps, withCN(0, 3), inVLAN(100))
		r.a.SetLink(true)
		r.b.SetLink(true)
		var flows []*Flow
		for _, transport := range everyTransport {
			flows = append(flows, r.connectFrames(transport, 8))
		}
		r.run(20 * us)
		return r, flows
	}
	r, _ := start()
	r.a.PauseStorm(units.SetOf(0), us)
	r.run(ms)
	for _, s := range slices.Concat(r.forth.log, r.back.log) {
		f.Add(s.bytes[:min(len(s.bytes), 100)], uint16(len(s.bytes)))
	}
	for _, b := range [][]byte{nil, readyBridge, workedCNM, cnm(0, 0, 63), cnm(1, 0, 63)} {
		f.Add(b, uint16(0))
	}
	f.Fuzz(func(t *testing.T, b []byte, length uint16) {
		r, flows := start()
		r.record = false
		for _, h := range []*Host{r.a, r.b} {
			frame := r.env.Frames.Get()
			frame.Data, frame.Flow = append(frame.Data, b...), 4|wire.Feedback
			frame.SetLength(max(len(b), int(length)%wire.MaxFrame))
			h.Receive(frame)
		}
		r.run(10 * ms) // beyond the longest pause
		for i, flow := range flows {
			s, acknowledged := flow.Stats(), i < 3 // a forged segment may stall a connection
			if s.Delivered > s.Sent || s.CNMsReceived > 1 || s.Goodput < 0 || !acknowledged && !s.Done {
				t.Errorf("%s: %+v", everyTransport[i], s)
			}
		}
		held := r.env.Frames.Out()
		for _, c := range []*testCable{&r.forth, &r.back} {
			for range c.flying.All() {
				held--
			}
		}
		for _, h := range []*Host{r.a, r.b} {
			for i := range h.nic.lanes {
				held -= h.nic.lanes[i].feedbackLen
			}
		}
		if held != 0 {
			t.Errorf("%d frames are lost", held)
		}
	})
}
