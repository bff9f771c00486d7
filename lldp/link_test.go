package lldp_test

import (
	"testing"
	"time"

	"github.com/weir-nos/weir/lldp"
)

// A link is two ports that face each other, with no delay.
type link struct {
	ends [2]*bench
	deaf [2]bool // frames to this end are lost
	now  time.Duration
}

func newLink(tb testing.TB) (l *link, a, b *bench) {
	tb.Helper()
	l = new(link)
	for i := range l.ends {
		l.ends[i] = &bench{Port: lldp.NewPort(mac(i+1), lldp.DefaultConfig()), tb: tb}
		l.ends[i].say(system(i + 1))
		l.ends[i].SetLink(0, true)
	}
	return l, l.ends[0], l.ends[1]
}

func (l *link) runTo(end time.Duration) {
	for {
		next := min(l.ends[0].Deadline(), l.ends[1].Deadline())
		if next > end {
			break
		}
		l.now = max(l.now, next)
		for i, p := range l.ends {
			p.Advance(l.now)
			if frame := p.Transmit(l.now); frame != nil && !l.deaf[1-i] {
				l.ends[1-i].Receive(l.now, frame)
			}
		}
	}
	l.now, l.ends[0].now, l.ends[1].now = end, end, end
}

func TestTwoPortsMeetAndSettle(t *testing.T) {
	l, a, b := newLink(t)
	l.runTo(0)
	a.knows(system(2))
	b.knows(system(1))
	l.runTo(5 * sec)
	equal(t, "settled", a.Settled(l.now) && b.Settled(l.now), true)

	l.runTo(time.Hour)
	a.changed(change(lldp.Added, 2))
	b.changed(change(lldp.Added, 1))
	// One at link-up, four of fast start, and one every 30 s from the third second.
	equal(t, "frames sent", a.Stats().FramesOut, 1+4+119)
	equal(t, "frames heard", b.Stats().FramesIn, a.Stats().FramesOut)
}

func TestThreeLostFramesAreSurvivedButNotFour(t *testing.T) {
	l, _, b := newLink(t)
	l.runTo(10 * sec)
	b.Changes()
	lose := func(frames int) {
		l.deaf[1] = true
		l.runTo(l.now + seconds(30*frames))
		l.deaf[1] = false
		l.runTo(l.now + 30*sec)
	}
	lose(3)
	b.changed()
	lose(4)
	b.changed(change(lldp.Expired, 1), change(lldp.Added, 1))
}

func TestPeerSeesShutdownAndRenaming(t *testing.T) {
	l, a, b := newLink(t)
	l.runTo(10 * sec)
	b.Changes()

	a.Configure(l.now, lldp.Config{})
	l.runTo(11 * sec)
	b.changed(change(lldp.Shutdown, 1))
	a.Configure(l.now, lldp.DefaultConfig())
	l.runTo(12 * sec)
	a.knows(system(2))
	b.changed(change(lldp.Added, 1))

	a.say(system(3))
	l.runTo(12 * sec)
	b.changed(change(lldp.Shutdown, 1), change(lldp.Added, 3))
}

func TestRestartGoesUnnoticed(t *testing.T) {
	l, a, b := newLink(t)
	l.runTo(100 * sec)
	b.Changes()

	saved := a.Save(l.now)
	a.Port = lldp.NewPort(mac(1), lldp.DefaultConfig())
	a.SetLink(l.now, true)
	a.Restore(l.now, saved)
	a.say(system(1))
	a.knows(system(2))
	l.runTo(time.Hour)
	a.changed()
	b.changed()
}
