package saitest

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weir-nos/weir/sai"
)

// mostEvents bounds what one check keeps. Later events are dropped.
const mostEvents = 1 << 14

// eventLog collects a driver's events, which may come from any goroutine.
type eventLog struct {
	also    func(sai.Event) // may be nil
	inside  atomic.Int32
	arrived chan struct{}

	mu     sync.Mutex
	events []sai.Event
	links  map[sai.PortKey]bool
	wrong  string
}

func newEventLog(also func(sai.Event)) *eventLog {
	return &eventLog{also: also, arrived: make(chan struct{}, 1), links: map[sai.PortKey]bool{}}
}

func (l *eventLog) add(e sai.Event) {
	overlaps := l.inside.Add(1) > 1
	defer l.inside.Add(-1)
	if l.also != nil {
		l.also(e)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if overlaps {
		l.wrong = "OnEvent was called twice at once"
	}
	switch e := e.(type) {
	case sai.LinkEvent:
		l.links[e.Port] = e.Up
	case sai.DriverEvent:
		if e.Lost {
			l.wrong = "the driver lost its chip: " + e.Reason
		}
	}
	if len(l.events) < mostEvents {
		l.events = append(l.events, e)
	}
	select {
	case l.arrived <- struct{}{}:
	default:
	}
}

// forget drops the events so far, but not what they said of links.
func (l *eventLog) forget() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.events = nil
}

// fault returns, once, what the events have shown to be wrong, or "".
func (l *eventLog) fault() (wrong string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	wrong, l.wrong = l.wrong, ""
	return wrong
}

func (l *eventLog) all() []sai.Event {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.events)
}

func (l *eventLog) has(e sai.Event) bool {
	return slices.ContainsFunc(l.all(), func(seen sai.Event) bool {
		_, isFrame := seen.(sai.FrameEvent) // which cannot be compared
		return !isFrame && seen == e
	})
}

func (l *eventLog) isUp(port sai.PortKey) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.links[port]
}

// await reports whether a condition on the events comes to hold in time.
func (l *eventLog) await(patience time.Duration, holds func() bool) bool {
	timeout := time.After(patience)
	for !holds() {
		select {
		case <-l.arrived:
		case <-timeout:
			return holds()
		}
	}
	return true
}
