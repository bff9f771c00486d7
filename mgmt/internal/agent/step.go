package agent

import (
	"context"
	"errors"
	"time"

	"github.com/weir-nos/weir/lldp"
	"github.com/weir-nos/weir/sai"
)

// retryAfter is the wait before trying again what the driver failed to do.
const retryAfter = time.Second

// Step runs the protocols up to now: it takes in the driver's events, runs the
// timers, programs the chip if anything calls for that, and only then sends
// LLDPDUs. Call it when there are events, and at [Agent.Deadline]. Time never
// goes back.
//
// An error is the driver's. The protocols have run all the same, and what
// failed is tried again later.
func (a *Agent) Step(ctx context.Context, now time.Duration, events []sai.Event) error {
	a.now = now
	if a.reconfigured {
		a.reconfigured = false
		for _, p := range a.ports {
			p.lldp.Configure(now, lldpConfig(a.running, p.name))
		}
	}
	for _, e := range events {
		a.receive(e)
	}
	for _, p := range a.ports {
		p.lldp.Advance(now)
		a.noteNeighbours(p)
	}
	if a.running == nil {
		return nil
	}
	err := a.watchQueues(ctx)
	if a.dirty && now >= a.retryAt {
		if _, failure := a.apply(ctx, a.running); failure != nil {
			a.retryAt, err = now+retryAfter, errors.Join(err, failure)
		}
	}
	return errors.Join(err, a.advertise(ctx))
}

// Deadline returns when to call [Agent.Step] if no event comes first. It may be in the past.
func (a *Agent) Deadline() time.Duration {
	switch {
	case a.running == nil:
		return lldp.Never
	case a.reconfigured:
		return a.now
	}
	deadline := a.nextPoll
	if a.dirty {
		deadline = min(deadline, a.retryAt)
	}
	for _, p := range a.ports {
		if deadline = min(deadline, p.lldp.Deadline()); p.stale {
			return a.now
		}
	}
	return deadline
}

// Settled reports whether LLDP has nothing more to say until its next regular LLDPDU.
func (a *Agent) Settled(now time.Duration) bool {
	for _, p := range a.ports {
		if p.stale || !p.lldp.Settled(now) {
			return false
		}
	}
	return !a.dirty && !a.reconfigured
}

var linkStates = map[bool]string{true: "up", false: "down"}

func (a *Agent) receive(e sai.Event) {
	switch e := e.(type) {
	case sai.LinkEvent:
		if p := a.byKey[e.Port]; p != nil {
			if p.down == e.Up {
				p.down, a.dirty = !e.Up, true
				a.log(p, Links, "the link is %s", linkStates[e.Up])
			}
			p.lldp.SetLink(a.now, e.Up)
		}
	case sai.DriverEvent:
		// Whatever the chip holds now, it is read again before anything is trusted.
		a.chip.Forget()
		a.dirty, a.retryAt = true, 0
		if e.Lost {
			a.retryAt = a.now + retryAfter
		}
		for _, p := range a.ports {
			if !a.Capabilities().Persistent {
				p.unsure, p.stale = true, true
			}
		}
		if e.Lost {
			a.log(&portState{}, Driver, "the driver was lost: %q", e.Reason)
		} else {
			a.log(&portState{}, Driver, "the driver is back")
		}
	case sai.FrameEvent:
		if p := a.byKey[e.Port]; p != nil && e.Trap == sai.TrapLLDP {
			p.lldp.Receive(a.now, e.Data)
		}
	}
}

// noteNeighbours acts on what LLDP has learned or forgotten on a port.
func (a *Agent) noteNeighbours(p *portState) {
	changes, crowded := p.lldp.Changes(), p.lldp.TooMany()
	if len(changes) == 0 && crowded == p.crowded {
		return
	}
	if p.crowded = crowded; len(p.lldp.Neighbours()) == 0 {
		p.refused = adoption{} // there may be room by the time that it is offered again
	}
	for _, c := range changes {
		p.cause = c.Cause.String()
		a.log(p, Neighbours, "neighbour %v port %v: %v", c.Chassis, c.Port, c.Cause)
	}
	if a.running == nil {
		return
	}
	// What leaves the chip as it is takes effect without a word to the driver.
	if p.wanted, p.stale = a.decide(a.running, p), true; p.wanted.portOper == p.held.portOper {
		a.adopt(p, p.wanted)
	} else {
		a.dirty = true
	}
}

// advertise sends the LLDPDUs that are due, each saying what is true at this moment.
func (a *Agent) advertise(ctx context.Context) (err error) {
	var frames []sai.Frame
	for _, p := range a.ports {
		if p.stale {
			p.stale = false
			err = errors.Join(err, p.lldp.SetLocal(a.now, a.localPDU(p)))
		}
		for data := p.lldp.Transmit(a.now); data != nil; data = p.lldp.Transmit(a.now) {
			frames = append(frames, sai.Frame{Port: p.key, Data: data})
		}
	}
	for len(frames) > 0 {
		sent, failure := a.driver.Send(ctx, frames)
		if failure == nil {
			break
		}
		// A frame that a port cannot take is lost, as it might be on the wire.
		if !errors.Is(failure, sai.ErrNoResources) {
			err = errors.Join(err, failure)
		}
		frames = frames[min(max(sent, 0)+1, len(frames)):]
	}
	return err
}
