//go:build linux

package systest_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weir-nos/weir/hal"
	"github.com/weir-nos/weir/hal/switchdev"
	"github.com/weir-nos/weir/internal/vmtest"
	"github.com/weir-nos/weir/mgmt/internal/agent"
	"github.com/weir-nos/weir/mgmt/internal/config"
	"github.com/weir-nos/weir/mgmt/internal/doc"
	"github.com/weir-nos/weir/sai"
)

// box is an agent on the switchdev driver. It stands between them, and notes what is written.
type box struct {
	sai.Driver
	agent   *agent.Agent
	started time.Time
	writes  []sai.Op

	mu    sync.Mutex
	inbox agent.Inbox
}

// newBox makes ports eth1 and up of some interfaces.
func newBox(t *testing.T, softwareQdiscs bool, interfaces ...string) *box {
	t.Helper()
	b := &box{started: time.Now()}
	opts := sai.Options{
		Ports: map[sai.PortKey]string{}, Settings: map[string]string{"software-qdiscs": fmt.Sprint(softwareQdiscs)}, StateDir: t.TempDir(),
		OnEvent: func(e sai.Event) {
			b.mu.Lock()
			defer b.mu.Unlock()
			b.inbox.Put(e)
		},
	}
	for i, name := range interfaces {
		opts.Ports[sai.PortKey(fmt.Sprint("eth", i+1))] = name
	}
	var err error
	b.Driver, err = switchdev.Open(t.Context(), opts)
	must(t, err)
	t.Cleanup(func() { must(t, b.Close()) })
	b.agent = newAgent(t, b)
	return b
}

func (b *box) Apply(ctx context.Context, ops []sai.Op) (int, error) {
	b.writes = append(b.writes, ops...)
	return b.Driver.Apply(ctx, ops)
}

func (b *box) step(t *testing.T) {
	t.Helper()
	b.mu.Lock()
	events := b.inbox.Take()
	b.mu.Unlock()
	must(t, b.agent.Step(t.Context(), time.Since(b.started), events))
}

// shown gives, by command, the phrases for [vmtest.Shows].
type shown map[string][]string

// trial is a config and what becomes of it.
type trial struct {
	name, text string
	shows      shown
	// at and because are the start and a part of the refusal, if there is to be one.
	at, because string
}

// roce stands in the place of a config's text for the preset, as if it were asked for on line 7.
const roce = "preset: roce"

func (tr *trial) commit(t *testing.T, a *agent.Agent) error {
	t.Helper()
	if tr.text != roce {
		return commit(t, a, tr.text)
	}
	layer, err := config.Preset("roce", doc.Pos{File: "switch.yaml", Line: 7})
	must(t, err)
	_, err = a.Commit(t.Context(), layer)
	return err
}

// run commits each config on top of the one before.
func (b *box) run(t *testing.T, trials []trial) {
	t.Helper()
	for _, tr := range trials {
		t.Run(tr.name, func(t *testing.T) {
			b.writes = nil
			if err := tr.commit(t, b.agent); tr.at != "" {
				_, placed := errors.AsType[*doc.Error](err)
				if !placed || !strings.HasPrefix(err.Error(), "switch.yaml:"+tr.at+": ") || !strings.Contains(err.Error(), tr.because) || len(b.writes) > 0 {
					t.Errorf("got %v after %d writes, want %s: ...%s and none", err, len(b.writes), tr.at, tr.because)
				}
			} else {
				must(t, err)
				b.holds(t, &tr)
			}
		})
	}
}

// holds checks a config that has just been committed.
func (b *box) holds(t *testing.T, tr *trial) {
	t.Helper()
	b.writes = nil
	must(t, tr.commit(t, b.agent))
	must(t, tr.commit(t, newAgent(t, b))) // this one knows only what the driver reads from the kernel
	if len(b.writes) > 0 {
		t.Errorf("committing it again wrote %v", b.writes)
	}
	for command, phrases := range tr.shows {
		vmtest.Shows(t, command, phrases...)
	}
	b.step(t)
}

// empty removes every object, since a namespace has room for one driver's bridge.
func (b *box) empty(t *testing.T) {
	t.Helper()
	chip, err := hal.Open(t.Context(), b)
	must(t, err)
	must(t, chip.Commit(t.Context(), sai.State{}, nil))
}
