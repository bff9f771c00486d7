package agent

import (
	"slices"

	"github.com/weir-nos/weir/sai"
)

// What may wait from one port, for each trap: 32 LLDPDUs, or of the router's frames 128 small ones or 64KiB.
const (
	inboxBytes  = 64 << 10
	lldpduCost  = inboxBytes / 32
	minimumCost = inboxBytes / 128
)

// inboxNotes is how many notes of ECN bootstrap may wait, should a driver not limit them.
const inboxNotes = 64

// source is a port and a trap.
type source struct {
	port sai.PortKey
	trap sai.TrapKey
}

// Inbox holds a driver's events until the next [Agent.Step]. Each trap on each
// port has its own bound, so a flood takes nothing from other ports or protocols.
// The zero value is ready; it is not safe for concurrent use.
type Inbox struct {
	events  []sai.Event
	waiting map[source]int
	notes   int
	links   map[sai.PortKey]bool // as the driver last said
	// Overflows counts the frames that were dropped for want of room.
	Overflows int64
}

// Put adds an event, and reports whether it is one that the agent needs to see.
func (in *Inbox) Put(e sai.Event) bool {
	switch e := e.(type) {
	case sai.FrameEvent:
		from, cost := source{e.Port, e.Trap}, max(len(e.Data), minimumCost)
		if e.Trap == sai.TrapLLDP {
			cost = lldpduCost
		}
		if in.waiting[from]+cost > inboxBytes {
			in.Overflows++
			return false
		}
		if in.waiting == nil {
			in.waiting = map[source]int{}
		}
		in.waiting[from] += cost
	case sai.BootstrapEvent:
		if in.notes == inboxNotes {
			return false
		}
		in.notes++
	case sai.LinkEvent:
		if in.links == nil {
			in.links = map[sai.PortKey]bool{}
		}
		in.links[e.Port] = e.Up
	case sai.DriverEvent:
	default:
		return false
	}
	in.events = append(in.events, e)
	return true
}

// Take returns the events in order, and empties the inbox.
func (in *Inbox) Take() []sai.Event {
	events := in.events
	in.events, in.notes = nil, 0
	clear(in.waiting)
	return events
}

// Up returns the ports whose links the driver last said were up.
func (in *Inbox) Up() (ports []sai.PortKey) {
	for port, up := range in.links {
		if up {
			ports = append(ports, port)
		}
	}
	slices.Sort(ports)
	return ports
}

// Presume adds an event for each of these links that the driver has yet to tell of, and reports whether there was one.
func (in *Inbox) Presume(ports []sai.PortKey, up bool) (added bool) {
	for _, port := range ports {
		if _, told := in.links[port]; !told {
			in.events, added = append(in.events, sai.LinkEvent{Port: port, Up: up}), true
		}
	}
	return added
}
