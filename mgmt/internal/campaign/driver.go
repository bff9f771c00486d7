package campaign

import (
	"context"
	"errors"
	"slices"

	"github.com/weir-nos/weir/internal/vtime"
	"github.com/weir-nos/weir/sai"
	"github.com/weir-nos/weir/sai/saitest"
	"github.com/weir-nos/weir/sai/units"
)

// driver is the model's driver, made slow and unreliable. Traffic flows between any two of its writes.
type driver struct {
	sai.Driver // nil while it is lost, as a plugin is when it dies
	p          *process
	held       sai.State // what the chip holds, or nil if that has to be read
}

var errLost = errors.New("the driver is lost")

func (p *process) openDriver() *driver {
	d := &driver{p: p}
	d.open()
	return d
}

func (d *driver) open() {
	d.Driver = d.p.device.Open(sai.Options{OnEvent: func(e sai.Event) {
		if frame, ok := e.(sai.FrameEvent); ok && frame.Trap == sai.TrapLLDP {
			d.p.receive(frame)
		} else {
			d.p.put(e)
		}
	}})
}

// lose takes the driver away for a while, with the events that a plugin's supervisor gives.
func (d *driver) lose(away units.Duration) {
	p := d.p
	if d.Driver == nil {
		return
	}
	p.strike("driver lost", "for %v", away)
	_, d.Driver = d.Close(), nil
	p.put(sai.DriverEvent{Lost: true})
	p.after(away, func() {
		if p.process != p {
			return
		}
		p.put(sai.DriverEvent{})
		wereUp := p.inbox.Up()
		for _, port := range p.ports {
			if slices.Contains(wereUp, port.key) && !port.Up() {
				p.put(sai.LinkEvent{Port: port.key})
			}
		}
		d.open()
	})
}

func (d *driver) Close() error {
	if d.Driver == nil {
		return nil
	}
	return d.Driver.Close()
}

// mishap is what goes wrong with a call.
type mishap string

const (
	none     mishap = ""
	fails    mishap = "call fails"
	halfDone mishap = "call half succeeds"
	timesOut mishap = "call times out"
	doneLate mishap = "call succeeds but times out"
)

// draw returns one of some mishaps, or more often none.
func (d *driver) draw(mishaps ...mishap) mishap {
	if dice := d.p.dice.driver; d.p.clock.Now() < d.p.sickUntil && dice.oneIn(2) {
		return pick(dice, mishaps...)
	}
	return none
}

// suffer takes a mishap's time, and returns its error.
func (d *driver) suffer(m mishap, began vtime.Time, call string) error {
	p := d.p
	p.failedCalls++
	if p.strike(string(m), "%s", call); m == fails || m == halfDone {
		return sai.ErrFailure
	}
	p.await(began, p.dice.driver.spread(slowForLLDP, longestFault/2))
	return context.DeadlineExceeded
}

func (d *driver) present() error {
	if d.Driver == nil {
		d.p.failedCalls++
		return errLost
	}
	return nil
}

// ask is the start of a call that changes nothing.
func (d *driver) ask(call string) error {
	if m := d.draw(fails, fails, timesOut); m != none {
		return d.suffer(m, d.p.clock.Now(), call)
	}
	return d.present()
}

func (d *driver) Describe(ctx context.Context) (sai.Capabilities, error) {
	if err := d.ask("describe"); err != nil {
		return sai.Capabilities{}, err
	}
	return d.Driver.Describe(ctx)
}

func (d *driver) Read(ctx context.Context) (sai.State, error) {
	if err := d.ask("read"); err != nil {
		return nil, err
	}
	return d.Driver.Read(ctx)
}

func (d *driver) Counters(ctx context.Context, keys []sai.Key) ([]sai.Sample, error) {
	if err := d.ask("counters"); err != nil {
		return nil, err
	}
	return d.Driver.Counters(ctx, keys)
}

func (d *driver) Apply(ctx context.Context, ops []sai.Op) (done int, err error) {
	p, dice, began := d.p, d.p.dice.driver, d.p.clock.Now()
	m, at, slowAt := d.draw(fails, fails, halfDone, halfDone, timesOut, doneLate), dice.between(0, len(ops)-1), -1
	if began < p.slowUntil {
		slowAt = dice.between(0, len(ops)-1)
	}
	p.await(began, p.crowd(p.node))
	for i, op := range ops {
		p.hazard()
		p.await(began, dice.upTo(3*p.traffic.frameTime))
		if err := d.present(); err != nil {
			return i, err
		}
		if i == at && m != none {
			if m == halfDone || m == doneLate {
				d.write(ctx, op, m)
			}
			return i, d.suffer(m, began, op.String())
		}
		if d.write(ctx, op, none); i == slowAt {
			p.strike("call is slow", "%v", op)
			p.await(began, dice.spread(slowForLLDP, longestFault/2))
		}
	}
	return len(ops), nil
}

// write carries out an operation, or half of it.
func (d *driver) write(ctx context.Context, op sai.Op, m mishap) {
	p, driver := d.p, d.Driver
	if m == halfDone {
		driver = &saitest.Faulty{Driver: driver, At: 1, Fault: saitest.HalfApply}
	}
	if p.trace != nil {
		p.note("driver: %v%s", op, describeChange(op))
	}
	if _, err := driver.Apply(ctx, []sai.Op{op}); err != nil && m != halfDone {
		p.fail(Sound, "the driver of %s refuses to %v: %v", p.name, op, err)
	}
	d.held = nil
	p.tally["driver writes"]++
	switch key := op.Key().(type) {
	case sai.PortKey:
		if port := p.port(key); port != nil {
			port.link.updateCarrier()
		}
	case sai.QueueKey:
		if port := p.port(key.Port); port != nil && port.peer != nil && key.Index == units.Queue(lossless) {
			port.ignoresPauses = sai.Get[sai.Queue](d.state(), key).Recovery == sai.RecoverSending
			port.peer.overrun = port.peer.overrun || port.ignoresPauses
		}
	}
}

func describeChange(op sai.Op) (text string) {
	if op.Old != nil && op.New != nil {
		for _, attr := range sai.Changed(op.Old, op.New) {
			text += " " + attr.Name
		}
	}
	return text
}

// state returns what the chip holds. The driver must be there.
func (d *driver) state() sai.State {
	if d.held == nil {
		d.held = must(d.Driver.Read(context.Background()))
	}
	return d.held
}

// Send holds up the loop if it hangs, as in the daemon.
func (d *driver) Send(_ context.Context, frames []sai.Frame) (int, error) {
	p := d.p
	if err := d.present(); err != nil {
		return 0, err
	}
	m, at := d.draw(none, none, none, fails, fails, timesOut), p.dice.driver.between(0, len(frames)-1)
	for i, f := range frames {
		if i == at && m != none {
			p.failedCalls++
			if p.strike(string(m), "send"); m == fails {
				return i, sai.ErrFailure
			}
			p.sleep(units.Second)
			return i, context.DeadlineExceeded
		}
		if port := p.port(f.Port); port != nil {
			p.checkReady(port, f.Data)
			p.transmit(port, slices.Clone(f.Data))
		}
	}
	return len(frames), nil
}
