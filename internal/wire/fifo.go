package wire

import "iter"

// FIFO is a queue of frames, linked through the frames themselves. A frame is
// in at most one. The zero value is empty.
type FIFO struct {
	head, tail *Frame
}

// Head returns the oldest frame, or nil.
func (q *FIFO) Head() *Frame { return q.head }

// Push adds a frame at the tail.
func (q *FIFO) Push(f *Frame) {
	f.next = nil
	if q.head == nil {
		q.head = f
	} else {
		q.tail.next = f
	}
	q.tail = f
}

// Pop removes the oldest frame. The queue must not be empty.
func (q *FIFO) Pop() *Frame {
	f := q.head
	q.head = f.next
	return f
}

// All yields the frames, oldest first.
func (q *FIFO) All() iter.Seq[*Frame] {
	return func(yield func(*Frame) bool) {
		for f := q.head; f != nil && yield(f); f = f.next {
			continue
		}
	}
}
