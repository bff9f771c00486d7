package host

import "github.com/weir-nos/weir/internal/vtime"

// A deadline is a timer that is cheap to postpone or cancel for every frame:
// the timer beneath stays as it is, and looks at the deadline when it fires.
type deadline struct {
	at      vtime.Time // Never when not running
	timer   vtime.Timer
	expired vtime.Handler
}

func (d *deadline) init(q *vtime.Queue, expired vtime.Handler) {
	d.at, d.expired = vtime.Never, expired
	d.timer.Init(q, vtime.Protocol, d)
}

func (d *deadline) running() bool { return d.at != vtime.Never }

func (d *deadline) set(at vtime.Time) {
	d.at = at
	d.timer.SetBy(at)
}

// cancel may leave the timer to fire once more, to no effect.
func (d *deadline) cancel() { d.at = vtime.Never }

// stop cancels the deadline and takes its timer off the clock.
func (d *deadline) stop() {
	d.cancel()
	d.timer.Stop()
}

func (d *deadline) Fire(now vtime.Time) {
	switch {
	case d.at <= now:
		d.cancel()
		d.expired.Fire(now)
	case d.running():
		d.timer.Set(d.at)
	}
}
