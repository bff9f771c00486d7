package lldp

import (
	"slices"
	"time"
)

// SavedNeighbour is a neighbour in a form that outlives the process and its
// origin of time. It suits [encoding/json].
type SavedNeighbour struct {
	Frame     []byte        `json:"frame"`     // the last frame from it, without padding
	Remaining time.Duration `json:"remaining"` // how much of its TTL was left
}

// Save returns the neighbours that are alive at now, and one with no frame to
// stand for those behind [Port.TooMany]. The result is the caller's. The counters
// are not saved.
func (p *Port) Save(now time.Duration) []SavedNeighbour {
	var saved []SavedNeighbour
	for i := range p.neighbours {
		if left := p.neighbours[i].Expires - now; left > 0 {
			saved = append(saved, SavedNeighbour{slices.Concat(p.frames[i], appendHeader(nil, typeEnd, 0)), left})
		}
	}
	if p.TooMany() && p.tooManyUntil > now {
		saved = append(saved, SavedNeighbour{Remaining: p.tooManyUntil - now})
	}
	return saved
}

// Restore puts back neighbours from [Port.Save]. Call it once the link is up,
// having taken the time that has passed off each Remaining. The neighbours are
// not news: there is no [Change], no fast start and no count.
//
// It skips those that have expired, are already known or do not decode, and all
// of them if the link is down or Receive is off. None outlives its own TTL.
// Those for which there is no room count towards [Port.TooMany].
func (p *Port) Restore(now time.Duration, saved []SavedNeighbour) {
	if !p.receiving() {
		return
	}
	for _, s := range saved {
		if len(s.Frame) == 0 && s.Remaining > 0 {
			p.refuseUntil(after(now, s.Remaining))
		}
		if !forAgent(s.Frame) {
			continue
		}
		o, ok := scanFrame(s.Frame)
		left := min(s.Remaining, o.ttl)
		if !ok || left <= 0 {
			continue
		}
		switch i, known := p.search(&o); {
		case known: // what the wire said is newer
		case len(p.neighbours) >= p.cfg.MaxNeighbours:
			p.refuseUntil(after(now, left))
		default:
			p.insert(i, &o, s.Frame[:frameHeader+o.length], after(now, left))
		}
	}
}
