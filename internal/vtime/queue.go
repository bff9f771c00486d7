// Package vtime is virtual time: a queue of timers in integer picoseconds.
//
// Timers fire in a total order: by time, then by [Phase], then by a shuffle of
// the order in which they were made. The order does not depend on when a timer
// was set or on how the queue stores it. Setting and firing allocate nothing.
// A Queue belongs to one goroutine.
package vtime

import (
	"math"
	"math/bits"
	"slices"

	"github.com/weir-nos/weir/sai/units"
)

// Time is an instant, as the time since the queue was made.
type Time = units.Duration

// Never is later than any instant that a run reaches.
const Never Time = math.MaxInt64

// The wheel covers the next 8.4 µs in slots of 512 ps, which takes in nearly
// every serialisation and propagation delay. Later timers wait in a heap.
const (
	slotShift = 9
	slots     = 1 << 14
)

// few is how many timers a plain insertion keeps in order faster than a search or a sort.
const few = 24

// Queue holds timers. The zero value is ready, at time 0.
type Queue struct {
	now    Time
	slot   int64    // the slot that due came from; the wheel holds only later ones
	due    []*Timer // sorted, with the next to fire last
	far    farHeap
	timers uint32

	wheeled  int // how many timers the wheel holds
	occupied [slots / 64]uint64
	wheel    [slots]*Timer
}

// Now returns the current time.
func (q *Queue) Now() Time { return q.now }

// Len returns how many timers are set.
func (q *Queue) Len() int { return len(q.due) + q.wheeled + len(q.far) }

// RunUntil fires every timer that is due by end, then moves the time to end.
func (q *Queue) RunUntil(end Time) {
	for len(q.due) > 0 || q.advance(end) {
		last := len(q.due) - 1
		t := q.due[last]
		if t.at > end {
			break
		}
		q.due = q.due[:last]
		q.now, t.place = t.at, idle
		t.handler.Fire(t.at)
	}
	q.now = max(q.now, end)
}

func (q *Queue) insert(t *Timer) {
	slot := int64(t.at) >> slotShift
	switch ahead := slot - q.slot; {
	case ahead <= 0 && len(q.due) < few:
		q.insertDue(t)
	case ahead <= 0:
		i, _ := slices.BinarySearchFunc(q.due, t, latestFirst)
		q.due, t.place = slices.Insert(q.due, i, t), inDue
	case ahead < slots:
		i := slot & (slots - 1)
		head := &q.wheel[i]
		if t.next = *head; t.next != nil {
			t.next.link = &t.next
		}
		*head, t.link, t.place = t, head, inWheel
		q.occupied[i/64] |= 1 << (i % 64)
		q.wheeled++
	default:
		q.far.push(t)
	}
}

func (q *Queue) insertDue(t *Timer) {
	t.place = inDue
	q.due = append(q.due, t)
	due := q.due
	i := len(due) - 1
	for ; i > 0 && due[i-1].before(t); i-- {
		due[i] = due[i-1]
	}
	due[i] = t
}

func (q *Queue) remove(t *Timer) {
	switch t.place {
	case inDue:
		i, _ := slices.BinarySearchFunc(q.due, t, latestFirst)
		q.due = slices.Delete(q.due, i, i+1)
	case inWheel:
		if *t.link = t.next; t.next != nil {
			t.next.link = t.link
		}
		if i := int64(t.at) >> slotShift & (slots - 1); q.wheel[i] == nil {
			q.occupied[i/64] &^= 1 << (i % 64)
		}
		q.wheeled--
	default:
		q.far.remove(t)
	}
	t.place = idle
}

// advance fills due from the next slot that has timers, unless it starts after end.
func (q *Queue) advance(end Time) bool {
	next := int64(math.MaxInt64)
	if q.wheeled > 0 {
		next = q.nextInWheel()
	}
	fromWheel := next
	if len(q.far) > 0 {
		next = min(next, int64(q.far[0].at)>>slotShift)
	}
	if next > int64(end)>>slotShift {
		return false
	}
	q.slot = next
	if next == fromWheel {
		i := next & (slots - 1)
		t := q.wheel[i]
		q.wheel[i] = nil
		q.occupied[i/64] &^= 1 << (i % 64)
		q.take(t)
	}
	for len(q.far) > 0 && int64(q.far[0].at)>>slotShift == next {
		t := q.far[0]
		q.far.remove(t)
		t.place = inDue
		q.due = append(q.due, t)
		if len(q.far) == 0 || int64(q.far[0].at)>>slotShift != next {
			slices.SortFunc(q.due, latestFirst)
		}
	}
	return true
}

// take moves a slot's list into due, which is empty.
func (q *Queue) take(t *Timer) {
	for ; t != nil && len(q.due) < few; t = t.next {
		q.insertDue(t)
	}
	if t != nil {
		for ; t != nil; t = t.next {
			t.place = inDue
			q.due = append(q.due, t)
		}
		slices.SortFunc(q.due, latestFirst)
	}
	q.wheeled -= len(q.due)
}

// nextInWheel returns the first occupied slot. The wheel must not be empty.
func (q *Queue) nextInWheel() int64 {
	slot := q.slot + 1
	for {
		i := uint64(slot) & (slots - 1)
		if word := q.occupied[i/64] >> (i % 64); word != 0 {
			return slot + int64(bits.TrailingZeros64(word))
		}
		slot += int64(64 - i%64)
	}
}

func latestFirst(a, b *Timer) int {
	switch {
	case a == b:
		return 0
	case b.before(a):
		return -1
	}
	return 1
}
