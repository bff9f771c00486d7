package host

import (
	"testing"

	"github.com/weir-nos/weir/internal/wire"
	"github.com/weir-nos/weir/sai/units"
)

func TestRawKeepsItsRateBesideAnotherFlow(t *testing.T) {
	r := newRig(10 * units.Gbps)
	paced := r.connect(Raw, func(s *Spec) { s.FrameSize, s.Rate = 1230, 3*units.Gbps })
	r.connect(Raw, nil)
	r.run(10 * ms)
	if sent := paced.Stats().Sent; sent < 2999 || sent > 3001 {
		t.Errorf("%d frames of 10,000 bits in 10 ms at 3G", sent)
	}
}

func TestRawDoesNotMakeUpForAPause(t *testing.T) {
	r := newRig(10 * units.Gbps)
	flow := r.connect(Raw, func(s *Spec) { s.FrameSize, s.Rate = 1230, units.Gbps })
	r.pause(r.a, pfc(0, 10_000)) // 512 µs
	r.run(611 * us)
	if sent := flow.Stats().Sent; sent < 10 || sent > 12 {
		t.Errorf("%d frames in the 99 µs after a pause, at one in 10 µs", sent)
	}
}

func TestRawSize(t *testing.T) {
	for _, lose := range []bool{false, true} {
		r := newRig(10*units.Gbps, inVLAN(100))
		r.forth.onData(func(n int, _ *wire.Frame) bool { return lose && n == 1 })
		// 50 bytes of each frame are Ethernet, tag, IPv4, UDP and FCS.
		flow := r.connect(Raw, func(s *Spec) { s.FrameSize, s.Size = 1050, 2001 })
		r.run(ms)
		want := Stats{Sent: 3, Delivered: 3, Goodput: 2001, Done: true, Completion: 3568 * ns, LastProgress: 3568 * ns}
		if lose {
			want = Stats{Sent: 3, Delivered: 2, Goodput: 2000, LastProgress: 3568 * ns}
		}
		if got := flow.Stats(); got != want || len(r.forth.log[2].bytes) != 1046 {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestRawFramesWithoutPayloadStillFinish(t *testing.T) {
	r := newRig(10 * units.Gbps)
	flow := r.connect(Raw, func(s *Spec) { s.IPv6, s.FrameSize, s.Frames, s.ECN = true, 66, 2, wire.ECT1 })
	r.run(ms)
	if s := flow.Stats(); !s.Done || s.Goodput != 0 || r.forth.log[0].ecn() != wire.ECT1 {
		t.Errorf("%+v", s)
	}
}
