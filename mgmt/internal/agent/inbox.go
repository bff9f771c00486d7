package agent

import (
	"github.com/weir-nos/weir/sai"
)

// framesPerPort is how many trapped frames from one port may wait.
const framesPerPort = 32

// Inbox holds a driver's events until the next [Agent.Step]. Each port has its
// own bound, so a flood on one takes nothing from the others. The zero value is
// ready; it is not safe for concurrent use.
type Inbox struct {
	events  []sai.Event
	waiting map[sai.PortKey]int
	// Overflows counts the frames that were dropped for want of room.
	Overflows int64
}

// Put adds an event, and reports whether it is one that the agent needs to see.
func (in *Inbox) Put(e sai.Event) bool {
	switch e := e.(type) {
	case sai.FrameEvent:
		if in.waiting[e.Port] == framesPerPort {
			in.Overflows++
			return false
		}
		if in.waiting == nil {
			in.waiting = map[sai.PortKey]int{}
		}
		in.waiting[e.Port]++
	case sai.LinkEvent, sai.DriverEvent:
	default:
		return false
	}
	in.events = append(in.events, e)
	return true
}

// Take returns the events in order, and empties the inbox.
func (in *Inbox) Take() []sai.Event {
	events := in.events
	in.events = nil
	clear(in.waiting)
	return events
}
