package asicsim

import (
	"math"
	"math/bits"

	"github.com/weir-nos/weir/internal/mac"
	"github.com/weir-nos/weir/internal/vtime"
	"github.com/weir-nos/weir/internal/wire"
	"github.com/weir-nos/weir/sai/units"
)

// quantum is the credit, in bytes, that one unit of weight earns in a round.
// It is also what any frame costs a WRR queue.
const quantum = 256

func (p *Port) updateScheduler() {
	p.strict, p.shaped = 0, p.shaper.on()
	for i := range p.queues {
		q := &p.queues[i]
		if q.discipline == Strict {
			p.strict |= 1 << i
		}
		p.shaped = p.shaped || q.min.on() || q.max.on()
	}
}

// schedule picks the queue that sends next, and charges it for its head frame.
func (p *Port) schedule(now vtime.Time) (units.Queue, bool) {
	ready := p.backlog &^ p.blocked
	switch {
	case ready == 0:
		return 0, false
	case p.shaped:
		return p.scheduleShaped(now, ready)
	}
	return p.arbitrate(ready), true
}

// scheduleShaped leaves out queues above their highest rate, and prefers those
// below their lowest. If none may send, it arms the timer for when one may.
func (p *Port) scheduleShaped(now vtime.Time, ready queueSet) (units.Queue, bool) {
	var allowed, owed queueSet
	wake := vtime.Never
	for i := range p.queues {
		if ready>>i&1 == 0 {
			continue
		}
		q := &p.queues[i]
		at := max(q.max.next, p.shaper.next)
		if wake = min(wake, at); at <= now {
			allowed |= 1 << i
			if q.min.on() && q.min.next <= now {
				owed |= 1 << i
			}
		}
	}
	if allowed == 0 {
		p.timer.SetBy(wake)
		return 0, false
	}
	var index units.Queue
	if owed != 0 {
		index = highest(owed)
		p.queues[index].min.spend(now, p.queues[index].frames.Head())
	} else {
		index = p.arbitrate(allowed)
	}
	q := &p.queues[index]
	q.max.spend(now, q.frames.Head())
	p.shaper.spend(now, q.frames.Head())
	return index, true
}

func highest(s queueSet) units.Queue { return units.Queue(bits.Len8(uint8(s)) - 1) }

// arbitrate takes the highest strict queue, or else goes round the weighted
// ones a frame at a time. A queue with no rival is not charged.
func (p *Port) arbitrate(ready queueSet) units.Queue {
	switch {
	case ready&(ready-1) == 0:
		return highest(ready)
	case ready&p.strict != 0:
		return highest(ready & p.strict)
	}
	for {
		rounds := int64(math.MaxInt64) // until some queue is in credit
		for step := range units.Queue(units.Priorities) {
			index := (p.turn + step) % units.Priorities
			q := &p.queues[index]
			switch {
			case ready>>index&1 == 0:
			case q.credit > 0:
				q.credit -= q.cost()
				p.turn = (index + 1) % units.Priorities
				return index
			default:
				rounds = min(rounds, -q.credit/(int64(q.weight)*quantum)+1)
			}
		}
		for i := range p.queues {
			if q := &p.queues[i]; ready>>i&1 != 0 {
				q.credit += rounds * int64(q.weight) * quantum
			}
		}
	}
}

func (q *queue) cost() int64 {
	if q.discipline == WRR {
		return quantum
	}
	return int64(q.frames.Head().Size)
}

// shaper is a token bucket, kept as the time from which it allows a frame.
type shaper struct {
	Shaper
	pace mac.Pace
	save units.Duration // the burst, as time
	next vtime.Time
}

// set starts a full bucket, unless nothing has changed.
func (s *shaper) set(e Shaper) {
	switch {
	case e.Rate == 0:
		*s = shaper{}
	case e != s.Shaper:
		pace := mac.PaceOf(e.Rate)
		*s = shaper{Shaper: e, pace: pace, save: pace.Bytes(e.Burst), next: math.MinInt64}
	}
}

func (s *shaper) on() bool { return s.Rate != 0 }

func (s *shaper) spend(now vtime.Time, f *wire.Frame) {
	if s.on() {
		s.next = max(s.next, now-s.save) + s.pace.Frame(f)
	}
}
