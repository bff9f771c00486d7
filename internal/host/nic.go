package host

import (
	"math/bits"

	"github.com/weir-nos/weir/internal/mac"
	"github.com/weir-nos/weir/internal/vtime"
	"github.com/weir-nos/weir/internal/wire"
	"github.com/weir-nos/weir/sai/units"
)

// maxFeedback is how many ready-made frames may wait at each priority. One more
// displaces the oldest, which a later acknowledgement has most likely outdated.
const maxFeedback = 4096

// A source is the sending end of a flow, as the NIC sees it.
type source interface {
	// pull makes the frame that goes on the cable now, or returns nil if there is
	// no longer one to send. It says whether another will be ready when that one has
	// left; if not, the source calls [nic.wake] when one is. It must not call the NIC.
	pull(now vtime.Time) (f *wire.Frame, more bool)
}

// A turn is a source's place in the round robin.
type turn struct {
	next     *turn
	source   source
	ticket   uint64 // the order of joining, across priorities
	priority units.Priority
	waiting  bool
}

// pull calls the busiest sources directly, which spares an indirect branch for each frame.
func (t *turn) pull(now vtime.Time) (f *wire.Frame, more bool) {
	switch s := t.source.(type) {
	case *tcpSender:
		return s.pull(now)
	case *roceSender:
		return s.pull(now)
	case *rawSender:
		return s.pull(now)
	default:
		return s.pull(now)
	}
}

// A lane is what waits at one priority.
type lane struct {
	first, last *turn
	feedback    wire.FIFO
	feedbackLen int
}

// A nic is a host's transmitter. It sends pauses and LLDPDUs first. Then, among
// the priorities that are not paused, it sends feedback, highest priority first,
// and then one frame from the source that has waited longest. Its timer runs
// only while something waits.
type nic struct {
	cable       mac.Cable
	frames      *wire.Pool
	freeAt      vtime.Time
	tickets     uint64
	hasTurns    units.PrioritySet
	hasFeedback units.PrioritySet
	down        units.PrioritySet // all while the link is down, and otherwise none
	control     wire.FIFO         // empty while the link is down
	timer       vtime.Timer
	gate        mac.Gate
	lanes       [units.Priorities]lane

	feedbackDrops, pausesSent int64
}

func (n *nic) init(env *Env, cfg *Config, cable mac.Cable) {
	n.cable, n.frames = cable, env.Frames
	n.timer.Init(env.Clock, vtime.Transmit, (*nicTimer)(n))
	n.gate.Pace, n.gate.Reaction = mac.PaceOf(cfg.Speed), cfg.PauseDelay
	n.gate.Init(env.Clock, vtime.Func(n.serve))
}

func (n *nic) up() bool { return n.down == 0 }

// stopped returns the priorities that may not start a frame.
func (n *nic) stopped() units.PrioritySet { return n.gate.Paused | n.down }

// disconnect forgets pauses, and the frames that were only for this link. Feedback and sources wait.
func (n *nic) disconnect(now vtime.Time) {
	n.down = units.AllPriorities
	for n.control.Head() != nil {
		n.frames.Put(n.control.Pop())
	}
	n.gate.Release(now, units.AllPriorities)
}

// reconnect leaves what waits to the timer, so that control frames made at this instant go first.
func (n *nic) reconnect(now vtime.Time) {
	n.down = 0
	n.timer.Set(max(now, n.freeAt))
}

// endOf returns when a frame that starts now will have left.
func (n *nic) endOf(now vtime.Time, f *wire.Frame) vtime.Time { return now + n.gate.Pace.Frame(f) }

// wake says that a source has a frame to send. It may pull that frame at once.
func (n *nic) wake(now vtime.Time, t *turn) {
	if !t.waiting {
		n.join(t)
		n.serve(now)
	}
}

// sendControl takes over a pause or an LLDPDU, which goes next whatever is paused.
func (n *nic) sendControl(now vtime.Time, f *wire.Frame) {
	if !n.up() {
		n.frames.Put(f)
		return
	}
	n.control.Push(f)
	n.serve(now)
}

// sendFeedback takes over a frame that goes ahead of all data.
func (n *nic) sendFeedback(now vtime.Time, p units.Priority, f *wire.Frame) {
	if now >= n.freeAt && !n.timer.Armed() && !n.stopped().Has(p) {
		n.carry(now, f)
		return
	}
	l := &n.lanes[p]
	if l.feedbackLen == maxFeedback {
		n.frames.Put(l.feedback.Pop())
		l.feedbackLen--
		n.feedbackDrops++
	}
	l.feedback.Push(f)
	l.feedbackLen++
	n.hasFeedback |= 1 << p
	n.serve(now)
}

func (n *nic) join(t *turn) {
	n.tickets++
	t.ticket, t.waiting = n.tickets, true
	if l := &n.lanes[t.priority]; n.hasTurns.Has(t.priority) {
		l.last.next, l.last = t, t
	} else {
		l.first, l.last = t, t
		n.hasTurns |= 1 << t.priority
	}
}

// serve starts a frame if the line is free, and sets the timer if more wait.
func (n *nic) serve(now vtime.Time) {
	if n.timer.Armed() {
		return
	}
	for (n.hasFeedback|n.hasTurns)&^n.stopped() != 0 || n.control.Head() != nil {
		if now < n.freeAt {
			n.timer.Set(n.freeAt)
			return
		}
		if n.control.Head() != nil {
			n.carry(now, n.nextControl())
			continue
		}
		if open := n.hasFeedback &^ n.gate.Paused; open != 0 {
			n.carry(now, n.nextFeedback(open))
			continue
		}
		t := n.nextTurn(n.hasTurns &^ n.gate.Paused)
		f, more := t.pull(now)
		if more {
			n.join(t)
		}
		if f != nil {
			n.carry(now, f)
		}
	}
}

func (n *nic) carry(now vtime.Time, f *wire.Frame) {
	n.freeAt = n.endOf(now, f)
	n.cable.Carry(f, n.freeAt)
}

func (n *nic) nextControl() *wire.Frame {
	f := n.control.Pop()
	if pause, ok := wire.ReadPause(f); ok && pause.Stopped() != 0 {
		n.pausesSent++
	}
	return f
}

func (n *nic) nextFeedback(open units.PrioritySet) *wire.Frame {
	p := bits.Len8(uint8(open)) - 1
	l := &n.lanes[p]
	if l.feedbackLen--; l.feedbackLen == 0 {
		n.hasFeedback &^= 1 << p
	}
	return l.feedback.Pop()
}

func (n *nic) nextTurn(open units.PrioritySet) *turn {
	l := &n.lanes[bits.TrailingZeros8(uint8(open))]
	for rest := open & (open - 1); rest != 0; rest &= rest - 1 {
		if other := &n.lanes[bits.TrailingZeros8(uint8(rest))]; other.first.ticket < l.first.ticket {
			l = other
		}
	}
	t := l.first
	if t == l.last {
		n.hasTurns &^= 1 << t.priority
	}
	l.first, t.waiting = t.next, false
	return t
}

type nicTimer nic

func (t *nicTimer) Fire(now vtime.Time) { (*nic)(t).serve(now) }
