package lldp_test

import (
	"strconv"
	"testing"
	"time"

	"github.com/weir-nos/weir/lldp"
)

func TestFrameOnTheWire(t *testing.T) {
	b := newBench(t, lldp.DefaultConfig())
	want := unhex("0180c200000e 020000000001 88cc  0207 04 020000000001  0405 05 65746831  0602 0079  0000")
	equal(t, "frame", b.Transmit(0), append(want, make([]byte, 60-len(want))...))
	equal(t, "a second frame", b.Transmit(0), nil)
}

func TestIdlePortWakesOnlyToSend(t *testing.T) {
	b := idleBench(t)
	equal(t, "deadline", b.Deadline(), 30*sec)
	equal(t, "early frame", b.Transmit(30*sec-1), nil)
	b.run(100*sec, 30*sec, 60*sec, 90*sec)
	equal(t, "stats", b.Stats(), lldp.Stats{FramesOut: 4})
}

func TestSilentUntilUpAndTold(t *testing.T) {
	b := &bench{Port: lldp.NewPort(mac(1), lldp.DefaultConfig()), tb: t}
	b.say(system(1))
	equal(t, "deadline with the link down", b.Deadline(), lldp.Never)
	equal(t, "frame with the link down", b.Transmit(0), nil)

	b.Port = lldp.NewPort(mac(1), lldp.DefaultConfig())
	b.SetLink(0, true)
	b.hear(system(2))
	b.run(5 * sec)
	b.say(system(1))
	b.run(6*sec, 5*sec)
}

func TestTimeMayHaveAnyOrigin(t *testing.T) {
	for _, t0 := range []time.Duration{-time.Hour, 1_800_000_000 * sec} {
		b := &bench{Port: lldp.NewPort(mac(1), lldp.DefaultConfig()), tb: t, now: t0}
		b.SetLink(t0, true)
		b.say(system(1))
		b.hear(system(2))
		b.run(t0+40*sec, t0, t0+sec, t0+2*sec, t0+3*sec, t0+33*sec)
	}
}

func TestTTL(t *testing.T) {
	for _, c := range []struct {
		interval time.Duration
		hold     int
		want     time.Duration
	}{
		{0, 0, 121 * sec},
		{sec, 2, 3 * sec},
		{100 * ms, 4, 2 * sec},
		{3600 * sec, 10, 36001 * sec},
		{32768 * sec, 2, 65535 * sec},
		{lldp.Never, 10, 65535 * sec},
	} {
		b := newBench(t, lldp.Config{Transmit: true, Interval: c.interval, Hold: c.hold})
		b.run(0, 0)
		b.lastSent(lasting(1, c.want))
	}
}

func TestFastStart(t *testing.T) {
	t.Run("a new neighbour draws four frames", func(t *testing.T) {
		b := idleBench(t)
		b.hear(system(2))
		b.run(50*sec, 10*sec, 11*sec, 12*sec, 13*sec, 43*sec)
		b.hear(named(2, "known already"))
		b.run(80*sec, 73*sec)
	})
	t.Run("another during it counts as an expiry", func(t *testing.T) {
		b := idleBench(t)
		b.hear(system(2))
		b.run(11500*ms, 10*sec, 11*sec)
		b.hear(system(3))
		b.run(45*sec, 11500*ms, 12500*ms, 42500*ms)
	})
	t.Run("a local change during it does not", func(t *testing.T) {
		b := idleBench(t)
		b.hear(system(2))
		b.run(11500*ms, 10*sec, 11*sec)
		b.say(named(1, "new"))
		b.run(20*sec, 11500*ms, 12500*ms, 13500*ms)
	})
	t.Run("as configured", func(t *testing.T) {
		b := newBench(t, config(func(c *lldp.Config) { c.FastCount, c.FastInterval = 2, 5*sec }))
		b.hear(system(2))
		b.run(40*sec, 0, 5*sec, 35*sec)
	})
	t.Run("never slower than the interval", func(t *testing.T) {
		b := newBench(t, config(func(c *lldp.Config) { c.Interval, c.FastInterval = 2*sec, time.Hour }))
		b.hear(system(2))
		b.run(5*sec, 0, 2*sec, 4*sec)
	})
}

func TestLocalChange(t *testing.T) {
	b := idleBench(t)
	b.say(lasting(1, -sec))
	b.run(11 * sec)

	local := everything()
	local.Chassis = system(1).Chassis
	b.say(local)
	b.run(12*sec, 11*sec)
	b.lastSent(local)

	local.Org[0].Info[1] = 0x28
	b.run(45*sec, 41*sec)
	equal(t, "Ready bits before SetLocal", b.sent[2].Org[0].Info[1], 0x08)
	b.say(local)
	b.run(45*sec, 45*sec)
	b.lastSent(local)
}

func TestFrameIsBuiltWhenItLeaves(t *testing.T) {
	b := idleBench(t)
	b.say(named(1, "ready"))
	b.Advance(b.now)
	b.say(named(1, "not ready"))
	b.run(11*sec, 10*sec)
	b.lastSent(named(1, "not ready"))
}

func TestTransmitDoesNotAge(t *testing.T) {
	b := idleBench(t)
	b.hear(lasting(2, sec))
	b.Transmit(20 * sec)
	b.knows(lasting(2, sec))
}

func TestLateWakeSendsOnce(t *testing.T) {
	b := idleBench(t)
	b.now = 1000 * sec
	b.run(1040*sec, 1000*sec, 1030*sec)
}

// burst makes nine local changes at once, and returns how many frames left.
func (b *bench) burst() (frames int) {
	for i := range 9 {
		b.say(named(1, strconv.Itoa(i)))
		frames += len(b.runTo(b.now))
	}
	return frames
}

func TestCredit(t *testing.T) {
	b := idleBench(t)
	equal(t, "burst with full credit", b.burst(), 5)
	equal(t, "deadline", b.Deadline(), 11*sec)
	b.run(13*sec, 11*sec)
	b.lastSent(named(1, "8"))
	equal(t, "burst two seconds later", b.burst(), 2)
	b.runTo(1000 * sec)
	equal(t, "burst after a long rest", b.burst(), 5)

	b.SetLink(b.now, true)
	equal(t, "burst after a repeated link-up", b.burst(), 0)
	b.SetLink(b.now, false)
	b.SetLink(b.now, true)
	equal(t, "burst after a flap", b.burst(), 5)

	b.Configure(b.now, config(func(c *lldp.Config) { c.Credit = 2 }))
	b.run(1010*sec, 1001*sec)
	equal(t, "burst with less credit", b.burst(), 2)
}

func TestSettled(t *testing.T) {
	b := idleBench(t)
	settled := func(why string, want bool) {
		t.Helper()
		equal(t, "settled "+why, b.Settled(b.now), want)
	}
	settled("when idle", true)
	equal(t, "settled with the timer due", b.Settled(30*sec), false)
	b.hear(lasting(2, 10*sec))
	settled("with a frame due", false)
	b.runTo(12999 * ms)
	settled("in fast start", false)
	b.runTo(13999 * ms)
	settled("short of credit", false)
	b.runTo(14 * sec)
	settled("after fast start", true)
	equal(t, "settled with a neighbour to age", b.Settled(20*sec), false)
	b.Configure(b.now, lldp.Config{})
	settled("with a shutdown due", false)
	b.runTo(b.now)
	settled("when disabled", true)
	b.Configure(b.now, lldp.DefaultConfig())
	settled("in the reinit delay", false)
	b.SetLink(b.now, false)
	settled("with the link down", true)
}

func TestShutdown(t *testing.T) {
	on, off := lldp.DefaultConfig(), config(func(c *lldp.Config) { c.Transmit = false })
	goodbye := lasting(1, 0)

	t.Run("is bare, needs no credit and is sent once", func(t *testing.T) {
		b := idleBench(t)
		b.burst()
		b.Configure(b.now, off)
		b.Configure(b.now, off)
		b.run(100*sec, 10*sec)
		b.lastSent(goodbye)
		equal(t, "deadline", b.Deadline(), lldp.Never)
		b.hear(system(2))
		b.knows(system(2))
		b.run(110 * sec)
		b.Configure(b.now, on)
		b.run(120*sec, 110*sec)
	})
	t.Run("is followed by the reinit delay", func(t *testing.T) {
		b := idleBench(t)
		b.Configure(b.now, off)
		b.Configure(b.now, on)
		b.run(20*sec, 10*sec, 12*sec)
		b.lastSent(goodbye, system(1))
	})
	t.Run("is not repeated within the delay", func(t *testing.T) {
		b := idleBench(t)
		b.Configure(b.now, off)
		b.run(11*sec, 10*sec)
		b.Configure(b.now, on)
		b.Configure(b.now, off)
		b.run(20 * sec)
	})
	t.Run("withdraws what an earlier process may have said", func(t *testing.T) {
		b := newBench(t, on)
		b.Configure(0, off)
		b.run(sec, 0)
		b.lastSent(goodbye)
	})
	t.Run("is lost with the link", func(t *testing.T) {
		b := idleBench(t)
		b.Configure(b.now, off)
		b.SetLink(b.now, false)
		b.Configure(b.now, on)
		b.run(11 * sec)
		b.SetLink(b.now, true)
		b.run(20*sec, 11*sec)
		b.lastSent(system(1))
	})
	t.Run("precedes a new identity", func(t *testing.T) {
		b := idleBench(t)
		b.say(system(7))
		b.say(system(8))
		b.run(20*sec, 10*sec, 10*sec)
		b.lastSent(goodbye, system(8))
	})
}

func TestNewTimersTakeEffectAtOnce(t *testing.T) {
	b := idleBench(t)
	b.Configure(b.now, lldp.DefaultConfig())
	b.run(11 * sec)
	b.Configure(b.now, config(func(c *lldp.Config) { c.Interval = 5 * sec }))
	b.run(22*sec, 11*sec, 16*sec, 21*sec)
	b.lastSent(lasting(1, 21*sec))
}

func TestBadLocalIsRefused(t *testing.T) {
	const bare = 22 // the mandatory TLVs and the End TLV
	b := idleBench(t)
	local := system(1)
	local.Unknown = filler(1501 - bare)
	for _, bad := range []lldp.PDU{local, {}} {
		if b.SetLocal(b.now, bad) == nil {
			t.Error("SetLocal accepted an LLDPDU that cannot be sent")
		}
	}
	equal(t, "length errors", b.Stats().LengthErrors, 1)
	b.run(30*sec, 30*sec)
	b.lastSent(system(1))

	local.Unknown = filler(1500 - bare)
	b.say(local)
	equal(t, "length of the longest frame", len(b.Transmit(b.now)), 1514)
}
