package host

import (
	"slices"
	"testing"

	"github.com/weir-nos/weir/internal/wire"
	"github.com/weir-nos/weir/sai/units"
)

// At 10G a frame of 1230 bytes takes 1 µs with its preamble and gap, and a quantum 51.2 ns.
func microsecondFrames(p units.Priority) func(*Spec) {
	return func(s *Spec) { s.FrameSize, s.Priority = 1230, p }
}

func TestFlowsTakeTurnsAtLineRate(t *testing.T) {
	r := newRig(10 * units.Gbps)
	for _, p := range []units.Priority{0, 0, 0, 5} {
		r.connect(Raw, microsecondFrames(p))
	}
	r.run(100 * us)
	log := r.forth.log
	for i, s := range log {
		if s.start != units.Duration(i)*us || s.end != s.start+us {
			t.Fatalf("frame %d was on the line from %v to %v", i, s.start, s.end)
		}
		// The first flow to start is alone for a frame.
		if i > 4 && (s.flow != log[i-4].flow || s.flow == log[i-1].flow || s.flow == log[i-2].flow) {
			t.Fatalf("frame %d is of flow %d, out of turn", i, s.flow)
		}
	}
	if len(log) != 101 {
		t.Errorf("%d frames started in 100 µs", len(log))
	}
}

func TestPFCStopsOnePriorityAndPauseStopsAll(t *testing.T) {
	for name, c := range map[string]struct {
		pause  wire.Pause
		ignore bool
		paused units.PrioritySet
		sent   [2]int64 // at priorities 3 and 4, during 40 µs of the pause
	}{
		"PFC":     {pause: pfc(3, 1000), paused: units.SetOf(3), sent: [2]int64{0, 40}},
		"PAUSE":   {pause: wire.LinkPause(1000), paused: units.AllPriorities},
		"ignored": {pause: wire.LinkPause(1000), ignore: true, sent: [2]int64{20, 20}},
	} {
		r := newRig(10*units.Gbps, func(cfg *Config) { cfg.IgnorePause, cfg.PauseDelay = c.ignore, 2500*ns })
		three, four := r.connect(Raw, microsecondFrames(3)), r.connect(Raw, microsecondFrames(4))
		during := func(d units.Duration) [2]int64 {
			a, b := three.Stats().Sent, four.Stats().Sent
			r.run(r.env.Clock.Now() + d)
			return [2]int64{three.Stats().Sent - a, four.Stats().Sent - b}
		}
		r.run(10 * us)
		r.pause(r.a, c.pause)
		if got := during(2500*ns - 1); got != [2]int64{1, 1} || r.a.Paused() != 0 {
			t.Errorf("%s: sent %v and paused %v within the reaction time", name, got, r.a.Paused())
		}
		if got := during(40 * us); got != c.sent || r.a.Paused() != c.paused {
			t.Errorf("%s: sent %v and paused %v, want %v and %v", name, got, r.a.Paused(), c.sent, c.paused)
		}
		r.run(70 * us)
		if got := during(20 * us); got != [2]int64{10, 10} {
			t.Errorf("%s: sent %v after the pause had lapsed", name, got)
		}
	}
}

func TestFeedbackGoesAheadOfDataAndObeysPauses(t *testing.T) {
	r := newRig(10 * units.Gbps)
	r.forth.onData(func(_ int, f *wire.Frame) bool { markCE(f); return false })
	r.connect(DCQCN, func(s *Spec) { s.Frames, s.Priority = 1, 3 })
	bulk := Defaults(Raw)
	microsecondFrames(0)(&bulk)
	Connect(&bulk, r.b, r.a, 9)
	r.pause(r.b, pfc(3, 1000))
	r.run(60 * us)

	feedback := slices.DeleteFunc(r.back.log, func(s sighting) bool { return s.flow.IsData() })
	if len(feedback) != 2 {
		t.Fatalf("%d feedback frames", len(feedback))
	}
	// The data arrives at 1.88 µs, during a frame that ends at 2.
	if cnp := feedback[0]; cnp.bth()[0] != 0x81 || cnp.start != 2*us {
		t.Errorf("opcode %#x left at %v", cnp.bth()[0], cnp.start)
	}
	if ack := feedback[1]; ack.bth()[0] != 0x11 || ack.start < 51200*ns || ack.start > 52200*ns {
		t.Errorf("opcode %#x left at %v", ack.bth()[0], ack.start)
	}
}

func TestFeedbackIsBoundedAndKeepsTheNewest(t *testing.T) {
	r := newRig(10 * units.Gbps)
	flow := r.connect(DCQCN, func(s *Spec) { s.Frames, s.Payload, s.AckEvery = maxFeedback+100, 64, 1 })
	r.pause(r.b, pfc(0, wire.MaxQuanta))
	r.run(ms)
	if r.env.Frames.Out() != maxFeedback || r.b.FeedbackDrops() != 100 {
		t.Errorf("%d frames wait and %d were dropped", r.env.Frames.Out(), r.b.FeedbackDrops())
	}
	r.run(units.Second)
	if s := flow.Stats(); s.Retransmitted != 0 || r.env.Frames.Out() != 0 {
		t.Errorf("%d frames are out after %+v", r.env.Frames.Out(), s)
	}
}

func TestDeliveryIsByIdAndProtocolByBytes(t *testing.T) {
	for name, spoil := range map[string]func(b []byte){
		"MAC address": func(b []byte) { b[5]++ },
		"IP version":  func(b []byte) { b[14] = 0 },
		"IP source":   func(b []byte) { b[29]++ },
		"UDP port":    func(b []byte) { b[37]++ },
		"queue pair":  func(b []byte) { b[49]++ },
	} {
		r := newRig(10 * units.Gbps)
		r.forth.tamper = func(f *wire.Frame) bool { spoil(f.Data); return false }
		flow := r.connect(DCQCN, frames(3))
		r.run(ms)
		if s := flow.Stats(); s.Delivered != 3 || s.Goodput != 0 || len(r.back.log) != 0 {
			t.Errorf("wrong %s: %d answers, and %+v", name, len(r.back.log), s)
		}
	}
	r := newRig(10 * units.Gbps)
	r.forth.tamper = func(f *wire.Frame) bool { f.Flow = 0; return false }
	flow := r.connect(TCP, frames(3))
	r.run(ms)
	if s := flow.Stats(); s.Delivered != 0 || !s.Done {
		t.Errorf("without ids: %+v", s)
	}
}

func TestAFloodedCopyIsNotDelivered(t *testing.T) {
	r := newRig(10 * units.Gbps)
	r.forth.to = New(&r.env, Config{MAC: units.MAC{2, 0, 0, 0, 0, 3}, Speed: 10 * units.Gbps}, &r.back)
	flow := r.connect(Raw, frames(3))
	r.run(ms)
	if s := flow.Stats(); s.Sent != 3 || s.Delivered != 0 || r.env.Frames.Out() != 0 {
		t.Errorf("%d frames are out after %+v", r.env.Frames.Out(), s)
	}
}

func TestFramesGoToTheGateway(t *testing.T) {
	gateway := units.MAC{2, 0, 0, 0, 0, 0xfe}
	r := newRig(10*units.Gbps, func(c *Config) { c.Gateway = gateway })
	r.connect(Raw, frames(1))
	r.run(ms)
	if got := units.MAC(r.forth.log[0].bytes); got != gateway {
		t.Errorf("sent to %v", got)
	}
}
