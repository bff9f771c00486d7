package campaign

import (
	"context"
	"encoding/json"
	"log/slog"
	"strings"
	"time"

	"github.com/weir-nos/weir/internal/vtime"
	"github.com/weir-nos/weir/mgmt/internal/agent"
	"github.com/weir-nos/weir/mgmt/internal/config"
	"github.com/weir-nos/weir/mgmt/internal/doc"
	"github.com/weir-nos/weir/mgmt/internal/store"
	"github.com/weir-nos/weir/mgmt/internal/transaction"
	"github.com/weir-nos/weir/sai"
	"github.com/weir-nos/weir/sai/units"
)

// The daemon's times, on the run's clock.
const (
	slowForLLDP  = units.Duration(agent.SlowCall) * units.Nanosecond
	saveDelay    = units.Duration(agent.SaveDelay) * units.Nanosecond
	linkPatience = units.Duration(agent.LinkPatience) * units.Nanosecond
)

// patientTries is how often a daemon must try its stored config before it may empty the chip.
const patientTries = 4

// mostSteps is more turns than a loop needs in a run, unless it spins.
const mostSteps = 10_000

// process is one run of a switch's daemon. As there, a loop owns the agent, and
// whoever has the turn to commit hands it jobs.
type process struct {
	*node
	born            vtime.Time
	loop, committer *task
	job             func()

	driver  *driver
	inbox   agent.Inbox
	filled  bool
	agent   *agent.Agent
	configs *transaction.Manager

	failedBefore   int // the node's failed calls when it started
	tries          int // to program the chip
	gaveUp, booted bool
}

// saved is what a daemon leaves for the next.
type saved struct {
	at    vtime.Time
	up    []sai.PortKey
	agent []byte
}

func (n *node) start() {
	p := &process{node: n, born: n.clock.Now(), failedBefore: n.failedCalls}
	n.process, p.committer = p, n.spawn(p.run)
}

func (p *process) stop() {
	for _, t := range []*task{p.committer, p.loop} {
		if t != nil {
			t.kill()
		}
	}
	if p.driver != nil {
		_ = p.driver.Close() // the model's cannot fail
	}
}

func (p *process) run() {
	p.note("the daemon starts")
	if err := p.boot(); err != nil {
		p.note("the daemon cannot start: %v", err)
		if p.failedCalls == p.failedBefore {
			p.fail(Commits, "%s cannot start: %v", p.name, err)
		}
		p.exit(exited)
	}
	if p.gaveUp { // an older config may be standing in, until its operator restarts the daemon
		p.exit(exited)
	}
	p.booted, p.cold = true, false
	p.clients.serve(p)
}

func (p *process) boot() error {
	commits, err := store.New(&p.disk)
	if err != nil {
		return err
	}
	p.driver = p.openDriver()
	if p.agent, err = agent.New(context.Background(), p.driver); err != nil {
		return err
	}
	log := slog.New(slog.DiscardHandler)
	if p.trace != nil {
		p.agent.Log = func(e agent.Entry) { p.note("%s %s: %s", e.Topic, e.Port, e.Text) }
		log = slog.New(slog.NewTextHandler(p, &slog.HandlerOptions{ReplaceAttr: withoutTime}))
	}
	wereUp := p.restore()
	p.loop = p.spawn(p.runAgent)
	p.configs = transaction.New(p, commits, log, p.wallClock)
	if err := p.configs.Boot("", p.fallBack); err != nil {
		return err
	}
	p.after(linkPatience, func() { p.presume(wereUp, false) })
	return nil
}

// Write takes the daemon's log.
func (p *process) Write(line []byte) (int, error) {
	p.note("%s", strings.TrimSpace(string(line)))
	return len(line), nil
}

func withoutTime(_ []string, a slog.Attr) slog.Attr {
	if a.Key == slog.TimeKey {
		return slog.Attr{}
	}
	return a
}

var epoch = time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)

func goTime(d units.Duration) time.Duration { return time.Duration(d / units.Nanosecond) }

func (w *world) wallClock() time.Time { return epoch.Add(goTime(w.clock.Now())) }

// uptime is the agent's time.
func (p *process) uptime() time.Duration { return goTime(p.clock.Now() - p.born) }

// when returns the instant of one of the agent's deadlines, which is never the present.
func (p *process) when(deadline time.Duration) vtime.Time {
	if deadline > goTime(restBy) {
		return vtime.Never
	}
	return max(p.born+units.Duration(deadline)*units.Nanosecond, p.clock.Now()+units.Microsecond)
}

// put is where the driver's events arrive.
func (p *process) put(e sai.Event) { p.ring(p.inbox.Put(e)) }

func (p *process) presume(ports []sai.PortKey, up bool) { p.ring(p.inbox.Presume(ports, up)) }

func (p *process) ring(filled bool) {
	if filled {
		p.filled = true
		p.wake(p.loop)
	}
}

func (p *process) take() []sai.Event {
	p.filled = false
	return p.inbox.Take()
}

func (p *process) restore() (wereUp []sai.PortKey) {
	if p.saved == nil {
		return nil
	}
	var s agent.Saved
	if err := json.Unmarshal(p.saved.agent, &s); err != nil {
		panic(err)
	}
	p.presume(p.saved.up, true)
	p.agent.Restore(p.uptime(), s.Aged(goTime(p.clock.Now()-p.saved.at)), p.take())
	return p.saved.up
}

func (p *process) save() {
	p.saved = &saved{at: p.clock.Now(), up: p.inbox.Up(), agent: must(json.Marshal(p.agent.Save(p.uptime())))}
}

func (p *process) runAgent() {
	revision, saveAt := uint64(0), vtime.Never
	for range mostSteps {
		faults := p.failedCalls
		if err := p.agent.Step(context.Background(), p.uptime(), p.take()); err != nil {
			if p.note("the agent's step fails: %v", err); p.failedCalls == faults {
				p.fail(Sound, "%s: with no fault, %v", p.name, err)
			}
		}
		if p.clock.Now() >= saveAt {
			p.save()
			saveAt = vtime.Never
		}
		if p.booted && !p.calm && p.agent.Revision() != revision {
			revision, saveAt = p.agent.Revision(), min(saveAt, p.clock.Now()+saveDelay)
		}
		if p.job == nil && !p.filled {
			p.wait(min(p.when(p.agent.Deadline()), saveAt))
		}
		if p.job != nil {
			p.job()
			p.job = nil
			p.wake(p.committer)
		}
	}
	p.fail(Sound, "the agent of %s spins", p.name)
}

// do runs a job on the loop, and waits for it.
func (p *process) do(job func()) {
	for p.job = job; p.job != nil; p.wait(vtime.Never) {
		p.wake(p.loop)
	}
}

// await lets time pass inside a call to the driver that began at a time. Once the call is slow, LLDP goes on meanwhile.
func (p *process) await(began vtime.Time, d units.Duration) {
	for end := p.clock.Now() + d; p.clock.Now() < end; {
		next := began + slowForLLDP
		if p.current != p.loop {
			next = end
		} else if p.clock.Now() >= next {
			deadline, _ := p.agent.Meanwhile(context.Background(), p.uptime(), p.take()) // only Send can fail, and is noted
			next = p.when(deadline)
		}
		p.wait(min(next, end))
	}
}

// Preview implements [transaction.Switch], as the rest of this file does.
func (p *process) Preview(layer *config.Layer) (cfg *config.Config, err error) {
	p.do(func() { cfg, _, err = p.agent.Preview(layer) })
	return cfg, err
}

func (p *process) Program(layer *config.Layer) (warnings []*doc.Error, err error) {
	if p.booted {
		p.clients.promises.programming(p.versionOf(layer))
	} else if layer == nil && p.tries >= patientTries {
		p.strike("driver given up on", "it has failed for too long to be told from a bad config")
		p.gaveUp, p.outage = true, true
	}
	p.tries++
	p.do(func() { warnings, err = p.agent.Commit(context.Background(), layer) })
	return warnings, err
}

func (p *process) Sleep(d time.Duration) bool {
	p.sleep(units.Duration(d) * units.Nanosecond)
	return true
}

func (*process) ChangeServices(*config.Config) error { return nil }
func (*process) SettleServices(*config.Config)       {}
func (*process) Announce()                           {}
