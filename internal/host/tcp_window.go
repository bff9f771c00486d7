package host

import "github.com/weir-nos/weir/sai/units"

// dctcpGain is g, the weight of the newest window in DCTCP's alpha (RFC 8257 4.2).
const dctcpGain = One / 16

// A congestionWindow is the window of RFC 5681, counted in bytes (RFC 3465).
type congestionWindow struct {
	size, threshold units.Bytes // cwnd and ssthresh
	credit          units.Bytes // acknowledged since size last grew in congestion avoidance
	mss             units.Bytes
}

// grow is slow start below the threshold, and a segment per window above it.
func (w *congestionWindow) grow(acked units.Bytes) {
	if w.size < w.threshold {
		w.size = min(w.size+acked, w.threshold)
	} else if w.credit += acked; w.credit >= w.size {
		w.credit -= w.size
		w.size += w.mss
	}
}

// cut takes away alpha/2 of the window, but leaves two segments.
func (w *congestionWindow) cut(alpha Gain) {
	w.threshold = max(w.size-units.Bytes(alpha.of(int64(w.size))/2), 2*w.mss)
	w.size = min(w.size, w.threshold)
	w.credit = min(w.credit, w.size)
}

// A markEstimator is DCTCP's estimate of the share of bytes that meet
// congestion, RFC 8257 3.3.
type markEstimator struct {
	alpha         Gain
	windowEnd     units.Bytes
	acked, marked units.Bytes
}

// observe takes an ACK of n new bytes, up to offset ack, when next is the first unsent.
func (m *markEstimator) observe(n units.Bytes, ece bool, ack, next units.Bytes) {
	m.acked += n
	if ece {
		m.marked += n
	}
	if ack > m.windowEnd {
		share := Gain(m.marked * units.Bytes(One) / m.acked)
		*m = markEstimator{alpha: m.alpha.times(One-dctcpGain) + share.times(dctcpGain), windowEnd: next}
	}
}
