package lldp

import (
	"bytes"
	"time"
)

// Receive takes a whole Ethernet frame without FCS, and does not keep it.
// Neighbours that have expired by now are removed first.
//
// An LLDPDU replaces all that was known of its sender, and one with a TTL of
// zero removes it. The port's own frames, looped back, are just a neighbour.
//
// A frame is counted and dropped if it is malformed, has a VLAN tag, is for
// another address, holds an LLDPDU of over 9216 bytes, or arrives while the link
// is down or Receive is off. Only a new or changed neighbour allocates.
func (p *Port) Receive(now time.Duration, frame []byte) {
	p.age(now)
	if !p.receiving() || !forAgent(frame) {
		p.stats.FramesDiscarded++
		return
	}
	o, ok := scanFrame(frame)
	if !ok {
		p.stats.FramesDiscarded++
		p.stats.FramesInErrors++
		return
	}
	p.stats.FramesIn++
	p.stats.TLVsUnknown += o.unrecognised
	p.stats.TLVsDiscarded += o.discarded
	if o.discarded > 0 {
		p.stats.FramesInErrors++
	}

	frame = frame[:frameHeader+o.length]
	expires := after(now, o.ttl)
	switch i, known := p.search(&o); {
	case o.ttl == 0:
		if known {
			p.forget(i, Shutdown)
		}
	case known && bytes.Equal(frame, p.frames[i]):
		p.neighbours[i].Expires = expires
	case known:
		p.neighbours[i], p.frames[i] = newNeighbour(&o, frame, expires)
		p.report(i, Updated)
	case len(p.neighbours) >= p.cfg.MaxNeighbours:
		p.stats.FramesDiscarded++
		p.stats.Drops++
		p.refuseUntil(expires)
	default:
		p.insert(i, &o, frame, expires)
		p.stats.Inserts++
		p.report(i, Added)
		p.fastStart(now)
	}
}

func (p *Port) receiving() bool { return p.up && p.cfg.Receive }

// scanFrame validates the LLDPDU in a frame that is for this agent.
func scanFrame(frame []byte) (outline, bool) {
	o, err := scan(frame[frameHeader:])
	return o, err == nil && o.length <= maxReceived
}
