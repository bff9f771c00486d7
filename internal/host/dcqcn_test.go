package host

import (
	"math"
	"slices"
	"testing"

	"github.com/weir-nos/weir/internal/wire"
	"github.com/weir-nos/weir/sai/units"
)

// gbpsAt returns the rate that the gap after the first data frame from a time on stands for.
func gbpsAt(data []sighting, at units.Duration) float64 {
	i := slices.IndexFunc(data, func(s sighting) bool { return s.start >= at })
	return float64(8*(len(data[i].bytes)+24)) / (data[i+1].start - data[i].start).Seconds() / 1e9
}

// The steps follow from equations 1 and 3 of Zhu et al.
func TestOneCNPHalvesTheRateWhichThenRecovers(t *testing.T) {
	r := newRig(40 * units.Gbps)
	r.forth.onData(func(n int, f *wire.Frame) bool {
		if n == 1000 {
			markCE(f)
		}
		return false
	})
	flow := r.connect(DCQCN, func(s *Spec) { s.AckEvery = messageFrames })
	r.run(3 * ms)
	data, cut := r.forth.data(), r.back.log[0].end+us
	for i, want := range []float64{20, 30, 35, 37.5, 38.75, 39.375} {
		for _, into := range []units.Duration{us, 54 * us} {
			if got := gbpsAt(data, cut+units.Duration(i)*55*us+into); math.Abs(got-want) > 0.001 {
				t.Errorf("%v into step %d: %.4f Gb/s, want %v", into, i, got, want)
			}
		}
	}
	if s := flow.Stats(); gbpsAt(data, 2900*us) != 40 || s.CNPsSent != 1 || s.CNPsReceived != 1 {
		t.Errorf("%v Gb/s in the end; %+v", gbpsAt(data, 2900*us), s)
	}
}

func TestCNPsKeepTheirGapAndClass(t *testing.T) {
	r := newRig(40*units.Gbps, inVLAN(100))
	r.forth.onData(func(_ int, f *wire.Frame) bool { markCE(f); return false })
	r.connect(DCQCN, func(s *Spec) { s.DSCP, s.Priority = 26, 3 })
	r.run(230 * us)
	var cnps []sighting
	for _, s := range r.back.log {
		pcp, dscp := s.bytes[14]>>5, s.bytes[19]>>2
		if s.bth()[0] == 0x81 && pcp == 6 && dscp == 48 {
			cnps = append(cnps, s)
		} else if s.bth()[0] != 0x11 || pcp != 3 || dscp != 26 {
			t.Fatalf("opcode %#x has PCP %d and DSCP %d", s.bth()[0], pcp, dscp)
		}
	}
	if len(cnps) != 5 {
		t.Fatalf("%d CNPs", len(cnps))
	}
	for i := range 4 {
		if gap := cnps[i+1].start - cnps[i].start; gap < 50*us || gap > 54*us {
			t.Errorf("gap %d is %v", i, gap)
		}
	}
}

func TestAlphaDecaysBetweenCNPs(t *testing.T) {
	params := PaperDCQCN()
	r := newReactionPoint(&params, 40*units.Gbps)
	r.notify(units.Second)
	r.notify(units.Second + 200*55*us + us)
	alpha := math.Pow(255.0/256, 200)
	if want := 40e9 * (1 - alpha/2); math.Abs(float64(r.current)/want-1) > 1e-5 {
		t.Errorf("cut to %d, want %.0f", r.current, want)
	}
	if got, want := float64(r.alpha)/float64(One), alpha*255/256+1.0/256; math.Abs(got-want) > 1e-5 {
		t.Errorf("alpha is %v, want %v", got, want)
	}
}

func TestIncreasePhases(t *testing.T) {
	params := PaperDCQCN()
	r := newReactionPoint(&params, 40*units.Gbps)
	r.notify(0)
	r.notify(0) // the target is now 20G
	for i, step := range []struct {
		timers, counters int
		target           units.Rate
	}{
		{5, 0, 20000}, // fast recovery
		{2, 0, 20080}, // additive
		{0, 6, 20320}, // still, until both counts are above F
		{0, 1, 20520}, // hyper, once
		{1, 0, 20920}, // and twice
	} {
		for range step.timers {
			r.catchUp(r.increaseAt)
		}
		for range step.counters {
			r.sent(10 * units.MB)
		}
		if r.target != step.target*units.Mbps {
			t.Errorf("step %d: the target is %v, want %d Mb/s", i, r.target, step.target)
		}
	}
}

func TestCutGapAndFloor(t *testing.T) {
	params := NVIDIADCQCN()
	r := newReactionPoint(&params, 100*units.Gbps)
	r.notify(0)
	r.notify(3 * us)
	if want := 100 * units.Gbps / 2048 * 1025; r.current != want {
		t.Errorf("%v after two CNPs within the gap, want %v", r.current, want)
	}
	for i := range units.Duration(200) {
		r.notify((i + 1) * 4 * us)
	}
	if r.current != units.Mbps {
		t.Errorf("the floor is %v", r.current)
	}
}

func TestARiseInRateShortensTheGapUnderWay(t *testing.T) {
	r := newRig(40 * units.Gbps)
	r.forth.onData(func(_ int, f *wire.Frame) bool {
		if r.env.Clock.Now() < 5*ms {
			markCE(f)
		}
		return false
	})
	r.connect(DCQCN, func(s *Spec) { s.DCQCN.CNPGap = 0 })
	r.run(5 * ms)
	// A frame takes 8.8 ms at the floor, but 40 Mb/s is added every 55 µs after the fifth.
	data := r.forth.data()
	for i := 1; i < len(data); i++ {
		if gap := data[i].start - data[i-1].start; gap > 600*us {
			t.Fatalf("%v between frames", gap)
		}
	}
	if gbps := gbpsAt(data, 2*ms); gbps > 0.1 {
		t.Errorf("the rate fell only to %v Gb/s", gbps)
	}
}

func TestDCQCNFlowsConvergeOnEqualShares(t *testing.T) {
	r := newRig(100 * units.Gbps)
	r.record = false
	neck := &bottleneck{rate: 40 * units.Gbps}
	r.forth.neck = neck
	draws := flowDraws(1, "switch", 0, "")
	r.forth.tamper = func(f *wire.Frame) bool { // the paper's curve: 5 KB, 200 KB, 1%
		depth := neck.rate.Bytes(max(neck.freeAt-r.env.Clock.Now(), 0))
		if depth > 200*units.KB || units.Bytes(draws.Below(195_000*100)) < depth-5*units.KB {
			markCE(f)
		}
		return false
	}
	early := r.connect(DCQCN, func(s *Spec) { s.Rate = 40 * units.Gbps })
	late := r.connect(DCQCN, func(s *Spec) { s.Rate, s.Start = 40*units.Gbps, 10*ms })
	r.run(200 * ms)
	before := []units.Bytes{early.Stats().Goodput, late.Stats().Goodput}
	r.run(300 * ms)
	for i, f := range []*Flow{early, late} {
		// Half of 40G, less 82 bytes for each 1024, is 18.5G.
		if gbps := float64(f.Stats().Goodput-before[i]) * 8 / 0.1 / 1e9; math.Abs(gbps/18.5-1) > 0.1 {
			t.Errorf("flow %d has %.2f Gb/s", i, gbps)
		}
	}
}
