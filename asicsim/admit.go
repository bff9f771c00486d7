package asicsim

import (
	"math/bits"

	"github.com/weir-nos/weir/internal/vtime"
	"github.com/weir-nos/weir/internal/wire"
	"github.com/weir-nos/weir/sai/units"
)

// queue is an egress queue. What its account holds is its depth.
type queue struct {
	account
	discipline Discipline
	weight     uint8
	frames     wire.FIFO
	wred       *WRED
	changed    vtime.Time // when the depth last changed
	area       Area       // up to changed
	peak       Cells
	sent       Tally
	credit     int64 // in bytes

	marked, dropped, wredDropped Tally
	average                      average
	min, max                     shaper
}

// enqueue admits a frame to the buffer and to one of this port's queues, or drops it.
func (p *Port) enqueue(pkt *packet) {
	c, f, in := p.chip, pkt.frame, pkt.in
	if !p.up {
		p.drop(f, PortDown)
		return
	}
	if units.Bytes(f.Size) > p.entry.MaxFrame {
		p.drop(f, TooLong)
		return
	}
	n, index := Cells(f.Scratch.Cells), p.entry.ClassToQueue[pkt.class]%units.Priorities
	g, q := &in.groups[f.Scratch.Group%units.Priorities], &p.queues[index]

	ingress := g.check(n)
	if ingress != fits && !in.spill(pkt.now, f, ingress) {
		return
	}
	switch egress := q.check(n); {
	case egress == overThreshold:
		p.dropAtQueue(f, index, QueueLimit, q.reserve+q.threshold())
		return
	case egress == overPool && q.mode != Unlimited:
		p.dropAtQueue(f, index, EgressPoolFull, q.pool.Size)
		return
	case c.used+n > c.memory:
		p.dropAtQueue(f, index, MemoryFull, c.memory)
		return
	}
	q.advance(pkt.now)
	f.Scratch.IP = 0
	if q.wred != nil && !pkt.flooded && !p.applyWRED(pkt, q) {
		q.wredDropped.count(f)
		p.dropAtQueue(f, index, WREDDrop, q.wredDepth())
		return
	}

	c.used += n
	q.add(n)
	q.peak = max(q.peak, q.held)
	q.frames.Push(f)
	p.backlog |= 1 << index
	in.charge(pkt.now, g, f, ingress != fits)
	p.kick(pkt.now)
}

// dequeue takes the head of a queue and frees its cells.
func (p *Port) dequeue(now vtime.Time, index units.Queue) *wire.Frame {
	c, q := p.chip, &p.queues[index%units.Priorities]
	f := q.frames.Pop()
	if q.frames.Head() == nil {
		p.backlog &^= 1 << index
		q.credit = min(q.credit, 0)
	}
	n := Cells(f.Scratch.Cells)
	c.used -= n
	q.advance(now)
	q.add(-n)
	c.ports[f.Scratch.Port].release(now, f.Scratch.Group, n)
	return f
}

// advance brings what depends on time up to now. It comes before each change of depth.
func (q *queue) advance(now vtime.Time) {
	q.area = q.area.plus(q.held, now-q.changed)
	q.changed = now
	if q.average.weight != 0 {
		q.average.advance(now, q.held)
	}
}

// Area is a depth summed over time, in cell-picoseconds.
type Area struct{ hi, lo uint64 }

func (a Area) plus(depth Cells, d units.Duration) Area {
	hi, lo := bits.Mul64(uint64(depth), uint64(d))
	lo, carry := bits.Add64(a.lo, lo, 0)
	return Area{a.hi + hi + carry, lo}
}

// MeanSince returns the mean depth, in cells, over the time d since an earlier
// reading, or 0 if no time has passed.
func (a Area) MeanSince(earlier Area, d units.Duration) float64 {
	if d <= 0 {
		return 0
	}
	lo, borrow := bits.Sub64(a.lo, earlier.lo, 0)
	whole, rest := bits.Div64(a.hi-earlier.hi-borrow, lo, uint64(d))
	return float64(whole) + float64(rest)/float64(d)
}
