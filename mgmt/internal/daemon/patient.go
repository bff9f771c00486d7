package daemon

import (
	"context"
	"time"

	"github.com/weir-nos/weir/mgmt/internal/agent"
	"github.com/weir-nos/weir/sai"
)

// How long each call to the driver may take.
const (
	longestWrite = 5 * time.Minute // Apply and Read
	longestCount = 10 * time.Second
	longestSend  = time.Second
)

// slowForClients is how long a call holds clients up before they are answered without the driver.
const slowForClients = time.Second

// call is a call to the driver that has not returned.
type call struct {
	name  string
	since time.Time
	limit time.Duration
}

// overdue reports whether the driver has disregarded the call's deadline.
func (c *call) overdue() bool { return time.Since(c.since) > c.limit+grace }

// patientDriver is the driver as the agent sees it. Each call has a deadline,
// and runs on a goroutine of its own, while the loop keeps LLDP going.
type patientDriver struct {
	sai.Driver
	loop *loop
}

func (p patientDriver) Apply(ctx context.Context, ops []sai.Op) (done int, err error) {
	p.loop.await(ctx, "program the chip", longestWrite, func(ctx context.Context) { done, err = p.Driver.Apply(ctx, ops) })
	return done, err
}

func (p patientDriver) Read(ctx context.Context) (held sai.State, err error) {
	p.loop.await(ctx, "read the chip", longestWrite, func(ctx context.Context) { held, err = p.Driver.Read(ctx) })
	return held, err
}

func (p patientDriver) Counters(ctx context.Context, keys []sai.Key) (samples []sai.Sample, err error) {
	p.loop.await(ctx, "read counters", longestCount, func(ctx context.Context) { samples, err = p.Driver.Counters(ctx, keys) })
	return samples, err
}

// Send stays on the loop, so that no LLDPDU can be overtaken by a change of the chip that makes it untrue.
func (p patientDriver) Send(ctx context.Context, frames []sai.Frame) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, longestSend)
	defer cancel()
	return p.Driver.Send(ctx, frames)
}

// await makes a call to the driver, from inside a job or a step of the loop.
func (l *loop) await(ctx context.Context, name string, limit time.Duration, f func(context.Context)) {
	waiting, done := &call{name, time.Now(), limit}, make(chan struct{})
	go func() {
		defer close(done)
		ctx, cancel := context.WithTimeout(ctx, limit)
		defer cancel()
		f(ctx)
	}()
	var (
		timer, slow = time.NewTimer(agent.SlowCall), time.After(slowForClients)
		filled      chan struct{}
		glances     chan func(*call)
	)
	for {
		select {
		case <-done:
			return
		case <-slow:
			glances = l.glances
			continue
		case glance := <-glances:
			glance(waiting)
			continue
		case <-timer.C:
			filled = l.inbox.filled
		case <-filled:
		}
		deadline, err := l.agent.Meanwhile(ctx, l.now(), l.inbox.take())
		l.complain(err)
		l.arm(timer, deadline)
	}
}
