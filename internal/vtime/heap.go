package vtime

// farHeap is a binary heap, by time, of the timers beyond the wheel's reach.
// container/heap would cost an interface call for each comparison.
type farHeap []*Timer

func (h *farHeap) push(t *Timer) {
	*h = append(*h, t)
	h.settle(t, len(*h)-1)
}

func (h *farHeap) remove(t *Timer) {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	if last != t {
		h.settle(last, int(t.place))
	}
}

// settle puts t where it belongs, starting from the hole at i.
func (h *farHeap) settle(t *Timer, i int) {
	heap := *h
	for i > 0 && t.at < heap[(i-1)/2].at {
		heap[i] = heap[(i-1)/2]
		heap[i].place = int32(i)
		i = (i - 1) / 2
	}
	for child := 2*i + 1; child < len(heap); child = 2*i + 1 {
		if child+1 < len(heap) && heap[child+1].at < heap[child].at {
			child++
		}
		if t.at <= heap[child].at {
			break
		}
		heap[i] = heap[child]
		heap[i].place = int32(i)
		i = child
	}
	heap[i], t.place = t, int32(i)
}
