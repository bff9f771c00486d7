package host

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gopacket/gopacket/layers"
	"pgregory.net/rapid"

	"github.com/weir-nos/weir/internal/random"
	"github.com/weir-nos/weir/internal/wire"
	"github.com/weir-nos/weir/sai/units"
)

// flagsOf spells a segment's flags and ECN field, as in "SEC/0".
func flagsOf(s sighting) string {
	var b strings.Builder
	tcp := s.tcp()
	for i, set := range []bool{tcp.SYN, tcp.ACK, tcp.PSH, tcp.ECE, tcp.CWR} {
		if set {
			b.WriteByte("SAPEC"[i])
		}
	}
	return fmt.Sprintf("%s/%d", &b, s.ecn())
}

// longRig has a round trip of 1 ms, in which each window is a burst of its own.
func longRig() *rig {
	r := newRig(100 * units.Gbps)
	r.forth.delay, r.back.delay = 500*us, 500*us
	return r
}

// windows returns how many data frames left in each millisecond after the handshake's.
func windows(r *rig, n int) []int {
	r.run(units.Duration(n+1)*ms - 1)
	counts := make([]int, n)
	for _, s := range r.forth.data() {
		counts[s.start/ms-1]++
	}
	return counts
}

func markFrames(which ...int) func(int, *wire.Frame) bool {
	return func(n int, f *wire.Frame) bool {
		if slices.Contains(which, n) {
			markCE(f)
		}
		return false
	}
}

func TestHandshakeAndECNFields(t *testing.T) {
	for _, c := range []struct {
		transport   Transport
		ecn         wire.ECN
		forth, back string // the lone data segment is lost once
	}{
		{TCP, wire.ECT0, "SEC/0 A/0 AP/2 AP/0", "SAE/0 A/0"},
		{TCP, wire.NotECT, "S/0 A/0 AP/0 AP/0", "SA/0 A/0"},
		{DCTCP, wire.ECT0, "SEC/2 A/2 AP/2 AP/2", "SAE/2 A/2"},
	} {
		r := newRig(100 * units.Gbps)
		r.forth.onData(func(n int, _ *wire.Frame) bool { return n == 0 })
		r.connect(c.transport, func(s *Spec) { s.Frames, s.ECN = 1, c.ecn })
		r.run(units.Second)
		for want, log := range map[string][]sighting{c.forth: r.forth.log, c.back: r.back.log} {
			var got []string
			for i, s := range log {
				got = append(got, flagsOf(s))
				if options := s.tcp().Options; (len(options) > 0) != (i == 0) {
					t.Errorf("%s: segment %d has options %v", c.transport, i, options)
				}
			}
			if strings.Join(got, " ") != want {
				t.Errorf("%s: got %v, want %s", c.transport, got, want)
			}
		}
		options := map[layers.TCPOptionKind]string{}
		for _, o := range r.back.log[0].tcp().Options {
			options[o.OptionType] = string(o.OptionData)
		}
		if options[layers.TCPOptionKindMSS] != "\x05\xb4" || options[layers.TCPOptionKindWindowScale] != "\x09" || r.back.log[1].tcp().Window != 32768 {
			t.Errorf("%s: the SYN-ACK's options are %q", c.transport, options)
		}
	}
}

func TestECNIsOffIfTheSYNLosesItsFlags(t *testing.T) {
	r := newRig(100 * units.Gbps)
	r.forth.tamper = func(f *wire.Frame) bool { f.Data[47] &^= 0xc0; return false }
	r.connect(TCP, frames(1))
	r.run(ms)
	if synAck, data := flagsOf(r.back.log[0]), flagsOf(r.forth.data()[0]); synAck != "SA/0" || data != "AP/0" {
		t.Errorf("the SYN-ACK is %s and the data %s", synAck, data)
	}
}

func TestSYNsBackOff(t *testing.T) {
	r := newRig(100 * units.Gbps)
	r.back.tamper = func(*wire.Frame) bool { return r.env.Clock.Now() < 60*ms }
	flow := r.connect(TCP, frames(5))
	r.run(units.Second)
	for i, want := range []units.Duration{0, 10 * ms, 30 * ms, 70 * ms} {
		if s := r.forth.log[i]; s.start != want || !s.tcp().SYN || s.flow != 1|wire.Feedback {
			t.Errorf("segment %d is %s at %v", i, flagsOf(s), s.start)
		}
	}
	if s := flow.Stats(); !s.Done || s.Timeouts != 3 || s.Sent != 5 {
		t.Errorf("%+v", s)
	}
}

func TestWindows(t *testing.T) {
	for name, c := range map[string]struct {
		transport Transport
		window    units.Bytes
		tamper    func(int, *wire.Frame) bool
		want      []int
	}{
		"slow start doubles":          {TCP, units.MiB, markFrames(), []int{10, 20, 40, 80, 160}},
		"the receiver's window holds": {TCP, 30 * 1460, markFrames(), []int{10, 20, 30, 30, 30}},
		// The ACK that carries the first ECE finds a window of 20. Growth resumes once CWR has arrived.
		"marks in a window halve it once": {TCP, units.MiB, markFrames(10, 14, 25), []int{10, 20, 10, 10, 11, 12}},
		"a loss halves it": {TCP, units.MiB, func(n int, _ *wire.Frame) bool { return n == 10 || n == 14 },
			[]int{10, 20, 10, 10, 11, 12}},
	} {
		r := longRig()
		r.forth.onData(c.tamper)
		r.connect(c.transport, func(s *Spec) { s.MaxWindow, s.AckEvery = c.window, 1 })
		got := windows(r, len(c.want))
		for i := range got {
			// Growth within a round trip shows in that round's burst or the next.
			if got[i] != c.want[i] && (i < 3 || got[i] != c.want[i]+1) {
				t.Errorf("%s: got %v, want %v", name, got, c.want)
				break
			}
		}
	}
}

func TestECEIsEchoedUntilCWR(t *testing.T) {
	r := longRig()
	r.forth.onData(markFrames(2))
	flow := r.connect(TCP, func(s *Spec) { s.Frames, s.AckEvery = 40, 1 })
	r.run(units.Second)
	cwr := slices.IndexFunc(r.forth.data(), func(s sighting) bool { return s.tcp().CWR })
	for i, ack := range r.back.log[1:] {
		if want := i >= 2 && i < cwr; ack.tcp().ECE != want {
			t.Errorf("ACK %d is %s, with CWR on segment %d", i, flagsOf(ack), cwr)
		}
	}
	// The two ACKs before the first ECE allow up to four more segments.
	if s := flow.Stats(); !s.Done || s.Retransmitted != 0 || cwr < 11 || cwr > 14 {
		t.Errorf("CWR on segment %d; %+v", cwr, s)
	}
}

// acks spells the ACKs after the SYN-ACK as counts of segments, with E for ECE.
func acks(r *rig) string {
	var all []string
	first := r.forth.log[0].tcp().Seq + 1
	for _, s := range r.back.log[1:] {
		text := fmt.Sprint((s.tcp().Ack - first) / 1460)
		if s.tcp().ECE {
			text += "E"
		}
		all = append(all, text)
	}
	return strings.Join(all, " ")
}

func TestWhenACKsAreSent(t *testing.T) {
	for name, c := range map[string]struct {
		transport Transport
		tamper    func(int, *wire.Frame) bool
		want      string
	}{
		"every second, and the last": {TCP, markFrames(), "2 4 6 8 9"},
		"at once around a gap":       {TCP, func(n int, _ *wire.Frame) bool { return n == 3 }, "2 3 3 3 3 3 9"},
		"when CE changes":            {DCTCP, markFrames(3, 4, 5, 6), "2 3 4E 6E 7E 8 9"},
	} {
		r := longRig()
		r.forth.onData(c.tamper)
		r.connect(c.transport, frames(9))
		if r.run(units.Second); acks(r) != c.want {
			t.Errorf("%s: got %s, want %s", name, acks(r), c.want)
		}
	}
}

func TestALoneSegmentIsAcknowledgedAfterADelay(t *testing.T) {
	r := newRig(100 * units.Gbps)
	r.connect(TCP, func(s *Spec) { s.InitialWindow = 1 })
	r.run(600 * us)
	if got := r.back.log[1].start - r.forth.data()[0].end - us; got != 500*us {
		t.Errorf("the ACK waited %v", got)
	}
}

func TestABurstOfLossesIsRepairedInAFewRoundTrips(t *testing.T) {
	for name, lost := range map[string]func(n int) bool{
		"a run":                 func(n int) bool { return n >= 700 && n < 1100 },
		"every other":           func(n int) bool { return n >= 640 && n < 1260 && n%2 == 0 },
		"a retransmission, too": func(n int) bool { return n == 630 || n == 1270 },
	} {
		r := longRig()
		r.record = false
		r.forth.onData(func(n int, _ *wire.Frame) bool { return lost(n) })
		flow := r.connect(TCP, frames(2000))
		r.run(units.Second)
		// Slow start takes until the eighth millisecond to send the window of 640 that is hit.
		if s := flow.Stats(); !s.Done || s.Timeouts != 0 || s.Retransmitted != r.forth.dropped || s.Completion > 13*ms {
			t.Errorf("%s: %d dropped; %+v", name, r.forth.dropped, s)
		}
	}
}

func TestTimeoutsBackOffAndRestartSlowly(t *testing.T) {
	r := longRig()
	r.forth.onData(func(int, *wire.Frame) bool { return r.env.Clock.Now() < 60*ms })
	flow := r.connect(TCP, func(s *Spec) { s.Frames, s.AckEvery = 10, 1 })
	r.run(units.Second)
	var got []units.Duration
	for _, s := range r.forth.data()[10:] {
		got = append(got, s.start/ms)
	}
	if want := []units.Duration{11, 31, 71, 72, 72, 73, 73, 73, 73, 74, 74, 74}; !slices.Equal(got, want) || !flow.Stats().Done {
		t.Errorf("retransmitted at %d ms, want %d", got, want)
	}
}

func TestRTO(t *testing.T) {
	e := rtoEstimator{floor: 10 * ms}
	for _, step := range []struct{ rtt, want units.Duration }{
		{80 * ms, 240 * ms},  // 80 + 4 × 40
		{160 * ms, 290 * ms}, // 90 + 4 × 50
	} {
		if e.sample(step.rtt); e.rto != step.want {
			t.Errorf("RTO is %v after a sample of %v, want %v", e.rto, step.rtt, step.want)
		}
	}
	for range 20 {
		e.backOff()
	}
	if e.rto != 60*units.Second {
		t.Errorf("backed off to %v", e.rto)
	}
}

func TestTheWindowGrowsOnlyWhileItIsTheLimit(t *testing.T) {
	r := newRig(10 * units.Gbps)
	r.record = false
	r.connect(TCP, nil)
	r.run(10 * ms)
	// The path holds four segments, so the first mark would still be felt.
	if cwnd := r.a.nic.lanes[0].first.source.(*tcpSender).cwnd.size; cwnd > 20*1460 {
		t.Errorf("the window is %v on a path that the NIC limits", cwnd)
	}
}

func TestRecoveryAcrossTheSequenceWrap(t *testing.T) {
	r := newRig(100 * units.Gbps)
	r.env.Seed = seedWhere(func(draws *random.Stream) bool {
		tcpPorts.draw(draws)
		left := -uint32(draws.Uint64())
		return left > 20*1460 && left < 60*1460
	})
	r.forth.onData(func(n int, _ *wire.Frame) bool { return n > 15 && n < 70 && n%7 == 0 })
	flow := r.connect(TCP, frames(200))
	r.run(units.Second)
	data := r.forth.data()
	if s := flow.Stats(); !s.Done || s.Timeouts != 0 || s.Retransmitted != 7 || data[100].tcp().Seq > data[0].tcp().Seq {
		t.Errorf("from %d to %d: %+v", data[0].tcp().Seq, data[100].tcp().Seq, s)
	}
}

func TestDCTCPAlpha(t *testing.T) {
	m := markEstimator{alpha: One, windowEnd: 3000}
	for i, marked := range []bool{false, true, false, false} {
		m.observe(1000, marked, units.Bytes(i+1)*1000, 8000)
	}
	if want := One/16*15 + One/64; m.alpha != want || m.windowEnd != 8000 {
		t.Errorf("after a window with a quarter marked, alpha is %d, want %d", m.alpha, want)
	}
}

// Alizadeh et al., SIGCOMM 2010, 3.3: N flows make a queue that peaks at K + N
// frames, with an amplitude of ½ √(2N (C RTT + K)), and keep the link full.
func TestDCTCPSawtooth(t *testing.T) {
	const k, frame, pipe, cycles = 40, 1538, 81.3, 50
	for _, n := range []int{2, 10} {
		r := newRig(40 * units.Gbps)
		r.record, r.forth.delay, r.back.delay = false, 50*us, 50*us
		neck := &bottleneck{rate: 10 * units.Gbps, markAt: k * frame}
		r.forth.neck = neck
		for range n {
			r.connect(DCTCP, nil)
		}
		r.run(100 * ms)
		var peak, amplitude float64
		for range cycles { // a millisecond holds a whole cycle
			neck.peak, neck.least = 0, endless
			r.run(r.env.Clock.Now() + ms)
			peak += float64(neck.peak) / frame / cycles
			amplitude += float64(neck.peak-neck.least) / frame / cycles
			if neck.least == 0 {
				t.Errorf("%d flows let the queue run dry", n)
			}
		}
		wantPeak, wantAmplitude := float64(k+n), math.Sqrt(2*float64(n)*(pipe+k))/2
		t.Logf("%d flows: peak %.1f of %.0f, amplitude %.1f of %.1f", n, peak, wantPeak, amplitude, wantAmplitude)
		if math.Abs(peak/wantPeak-1) > 0.15 || math.Abs(amplitude/wantAmplitude-1) > 0.35 {
			t.Errorf("%d flows miss the analysis", n)
		}
	}
}

func TestSpansAgreeWithABitmap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var set spans
		var model [65]bool
		draw := func() span {
			start := rapid.Int64Range(0, 63).Draw(t, "start")
			return span{units.Bytes(start), units.Bytes(rapid.Int64Range(start+1, min(start+9, 64)).Draw(t, "end"))}
		}
		for range 30 {
			if s := draw(); rapid.IntRange(0, 5).Draw(t, "forget") == 5 {
				set.forget(s.start)
				clear(model[:s.start])
			} else {
				set.add(s)
				for i := s.start; i < s.end; i++ {
					model[i] = true
				}
			}
			s := draw()
			missing := len(slices.DeleteFunc(slices.Clone(model[s.start:s.end]), func(in bool) bool { return in }))
			skip := s.start + units.Bytes(slices.Index(model[s.start:], false))
			if set.missing(s.start, s.end) != units.Bytes(missing) || set.skip(s.start) != skip {
				t.Fatalf("%v, asked about %v: want %d missing and a skip to %d", set, s, missing, skip)
			}
		}
	})
}
