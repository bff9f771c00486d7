package agent

import (
	"maps"
	"slices"
	"time"

	"github.com/weir-nos/weir/lldp"
	"github.com/weir-nos/weir/mgmt/internal/doc"
	"github.com/weir-nos/weir/sai"
	"github.com/weir-nos/weir/sai/units"
)

// Saved is the operational state that an agent hands to its successor, so that
// a restart changes nothing on the chip. Without it, every port would be an edge
// until its neighbour next spoke.
type Saved map[sai.PortKey]SavedPort

// SavedPort is one port's part of [Saved].
type SavedPort struct {
	Neighbours    []lldp.SavedNeighbour // with the lifetime that each has left
	Stopped, Down bool
	Declined      bool // the chip had no room for what the neighbour offers
	Storm         [units.Priorities]bool
	Storms        [units.Priorities]int64
}

// Save returns the operational state.
func (a *Agent) Save(now time.Duration) Saved {
	saved := Saved{}
	for _, p := range a.ports {
		status := a.Status(p.key)
		saved[p.key] = SavedPort{p.lldp.Save(now), p.stopped, p.down, p.held.declined, status.Storm, status.Storms}
	}
	return saved
}

// Restore takes over a predecessor's state. Call it before the first
// [Agent.Commit], with the events that the driver gave as it opened: a port
// that is not up in them has lost its neighbours.
func (a *Agent) Restore(now time.Duration, saved Saved, events []sai.Event) {
	a.now = now
	for key := range saved { // the config may have made ports that the chip does not start with
		a.state(key)
	}
	a.ports = slices.SortedFunc(maps.Values(a.byKey), func(p, q *portState) int { return doc.CompareNames(p.name, q.name) })
	for _, p := range a.ports {
		s := saved[p.key]
		p.stopped, p.down, p.held.declined = s.Stopped, s.Down || len(s.Neighbours) > 0, s.Declined
		for queue := range p.watches {
			p.watches[queue] = watch{storm: s.Storm[queue], storms: s.Storms[queue]}
		}
	}
	log := a.Log
	a.Log, a.restored = nil, true
	for _, e := range events {
		a.receive(e)
	}
	a.Log = log
	for _, p := range a.ports {
		if !p.down {
			p.lldp.Restore(now, saved[p.key].Neighbours)
		}
	}
}
