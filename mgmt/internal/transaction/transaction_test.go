package transaction_test

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/weir-nos/weir/hal"
	"github.com/weir-nos/weir/mgmt/internal/config"
	"github.com/weir-nos/weir/mgmt/internal/doc"
	"github.com/weir-nos/weir/mgmt/internal/store"
	"github.com/weir-nos/weir/mgmt/internal/transaction"
)

// These are the corners of falling back that the fault campaign leaves out. The daemon's tests have the rest.

// rig is a switch whose driver can be made to fail on every config but the empty one.
type rig struct {
	*transaction.Manager
	t                 *testing.T
	dir               string
	now               time.Time
	failing, stopping bool
	slept             time.Duration
	emptied           int
}

func (*rig) Preview(l *config.Layer) (*config.Config, error) { return l.Resolve([]string{"eth1"}) }
func (*rig) ChangeServices(*config.Config) error             { return nil }
func (*rig) SettleServices(*config.Config)                   {}
func (*rig) Announce()                                       {}

func (r *rig) Program(l *config.Layer) ([]*doc.Error, error) {
	if l == nil {
		r.emptied++
	} else if r.failing {
		return nil, &hal.DriverError{Doing: "write", Err: errors.New("no")}
	}
	return nil, nil
}

func (r *rig) Sleep(d time.Duration) bool {
	r.slept += d
	return !r.stopping
}

// newRig has committed the hostnames h1 and up.
func newRig(t *testing.T, commits int) *rig {
	t.Helper()
	r := &rig{t: t, dir: t.TempDir(), now: time.Now()}
	r.check(r.boot())
	for i := range commits {
		r.apply(fmt.Sprint("h", i+1), time.Time{})
	}
	r.emptied = 0
	return r
}

func (r *rig) check(err error) {
	if r.t.Helper(); err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) boot() error {
	s, err := store.Open(r.dir)
	r.check(err)
	r.Manager = transaction.New(r, s, slog.New(slog.DiscardHandler), func() time.Time { return r.now })
	return r.Boot("", true)
}

func (r *rig) apply(hostname string, confirmBy time.Time) {
	layer, err := config.Parse("given.yaml", []byte("hostname: "+hostname))
	r.check(err)
	_, err = r.Apply(store.Commit{Action: store.Apply, ConfirmBy: confirmBy}, layer)
	r.check(err)
}

func (r *rig) runs(hostname string) {
	if r.t.Helper(); r.Running().Config.Hostname != hostname {
		r.t.Fatalf("%s runs, and not %s", r.Running().Config.Hostname, hostname)
	}
}

func TestAnExpiryDoesNotStoreAStandIn(t *testing.T) {
	r := newRig(t, 10)
	r.failing = true
	r.check(r.boot())
	if r.runs("weir"); r.slept != 7*time.Second {
		t.Errorf("the start waited for %v, which a watchdog may not", r.slept)
	}
	r.failing = false
	if _, err := r.RollBack(store.Commit{}, 0); err == nil {
		t.Error("there was a config to roll back to")
	}
	r.apply("trial", r.now)
	r.Expire()
	r.runs("weir")
	r.check(r.boot())
	r.runs("h10")
}

func TestAStopDuringAStartLeavesTheChipAlone(t *testing.T) {
	r := newRig(t, 1)
	r.failing, r.stopping = true, true
	if err := r.boot(); err == nil || r.emptied != 0 {
		t.Errorf("the chip was emptied %d times, and the start gave %v", r.emptied, err)
	}
}

func TestALateRollbackIsRefusedIfTheExpiryWasNotStored(t *testing.T) {
	r := newRig(t, 2)
	r.apply("trial", r.now)
	jam := filepath.Join(r.dir, "000004.yaml.new")
	r.check(os.MkdirAll(filepath.Join(jam, "full"), 0o700))
	r.Expire()
	r.check(os.RemoveAll(jam))
	if _, err := r.RollBack(store.Commit{}, 0); err == nil || !strings.Contains(err.Error(), "commit 3 was not confirmed") {
		t.Errorf("the rollback gives %v", err)
	}
	r.runs("h2")
}

func TestALaterReleasesCommitIsKeptForIt(t *testing.T) {
	r := newRig(t, 2)
	path := filepath.Join(r.dir, "000002.yaml")
	data, err := os.ReadFile(path)
	r.check(err)
	r.check(os.WriteFile(path, bytes.Replace(data, []byte("weir-commit 1"), []byte("weir-commit 2"), 1), 0o600))
	r.check(r.boot())
	r.runs("h1")
	r.check(os.WriteFile(path, data, 0o600)) // as if that release were back
	r.check(r.boot())
	r.runs("h2")
}

func TestACommitThatCannotBeReadIsKept(t *testing.T) {
	r := newRig(t, 2)
	path, aside := filepath.Join(r.dir, "000002.yaml"), filepath.Join(t.TempDir(), "aside")
	r.check(errors.Join(os.Rename(path, aside), os.Symlink(aside+"-absent", path))) // which even root cannot read
	r.check(r.boot())
	r.runs("h1")
	r.check(os.Rename(aside, path))
	r.check(r.boot())
	r.runs("h2")
}
