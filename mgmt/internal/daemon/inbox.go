package daemon

import (
	"sync"

	"github.com/weir-nos/weir/mgmt/internal/agent"
	"github.com/weir-nos/weir/sai"
)

// inbox takes a driver's events from any goroutine, and never makes it wait for the loop.
type inbox struct {
	filled chan struct{}

	mu     sync.Mutex
	events agent.Inbox
}

func newInbox() *inbox { return &inbox{filled: make(chan struct{}, 1)} }

func (in *inbox) put(e sai.Event) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.events.Put(e) {
		in.ring()
	}
}

func (in *inbox) presume(ports []sai.PortKey, up bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.events.Presume(ports, up) {
		in.ring()
	}
}

func (in *inbox) ring() {
	select {
	case in.filled <- struct{}{}:
	default:
	}
}

func (in *inbox) take() []sai.Event {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.events.Take()
}

func (in *inbox) overflows() int64 {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.events.Overflows
}

func (in *inbox) up() []sai.PortKey {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.events.Up()
}
