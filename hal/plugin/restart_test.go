package plugin_test

import (
	"context"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/weir-nos/weir/hal/plugin"
	"github.com/weir-nos/weir/sai"
)

func TestCrashDuringApply(t *testing.T) {
	t.Parallel()
	r := newRig(t).open()
	done, err := r.Apply(t.Context(), creations("a", "b", "crash", "c"))
	wantError(t, err, "panic: the SDK fell over", plugin.ErrLost)
	equal(t, done, 2)
	equal(t, len(r.read()), 2)
	r.wantRestart(`it died (exit status 2, after "panic: the SDK fell over")`)
	if !regexp.MustCompile(`level=ERROR msg=.*\(\*puppet\)\.Apply`).MatchString(r.logged()) {
		t.Errorf("the log lacks the stack:\n%s", r.logged())
	}
}

func TestReadingIsTriedAgain(t *testing.T) {
	t.Parallel()
	r := newRig(t).open()
	r.set("crash-once", "")
	samples, err := r.Counters(t.Context(), []sai.Key{sai.PortKey("eth1")})
	r.must(err)
	equal(t, len(samples), 1)
	r.wantRestart("exit status 7")
}

func TestDeathWhileIdleKeepsLinksTrue(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.set("up", "eth1 eth2")
	r.open().set("up", "eth2 eth3")
	r.must(syscall.Kill(r.pids()[0], syscall.SIGKILL))
	r.read()
	equal(t, r.seen(), []sai.Event{
		sai.LinkEvent{Port: "eth1", Up: true}, sai.LinkEvent{Port: "eth2", Up: true},
		sai.DriverEvent{Lost: true, Reason: "it died (signal: killed)"}, sai.DriverEvent{},
		sai.LinkEvent{Port: "eth1"}, sai.LinkEvent{Port: "eth2", Up: true}, sai.LinkEvent{Port: "eth3", Up: true},
	})
}

func TestHangs(t *testing.T) {
	t.Parallel()
	open := func(t *testing.T, health time.Duration) *rig {
		t.Helper()
		t.Parallel()
		r := newRig(t)
		r.cfg.Timeout, r.cfg.HealthInterval = 2*time.Second, health
		return r.open()
	}
	t.Run("in a call", func(t *testing.T) {
		r := open(t, time.Hour)
		wantError(t, r.tell(t.Context(), "hang", ""), "did not answer Send within 2s", plugin.ErrLost)
		r.wantRestart("did not answer Send")
		r.read()
	})
	t.Run("while idle", func(t *testing.T) {
		r := open(t, 10*time.Millisecond)
		r.must(syscall.Kill(r.pids()[0], syscall.SIGSTOP))
		r.wantRestart("did not answer Ping")
		r.read()
	})
	t.Run("in a call that was given up", func(t *testing.T) {
		r := open(t, 10*time.Millisecond)
		ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
		defer cancel()
		wantError(t, r.tell(ctx, "hang", ""), "", context.DeadlineExceeded)
		r.wantRestart("did not answer Ping")
	})
}

func TestAnImpatientCallerKillsNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t).open()
	for range 10 {
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Millisecond)
		wantError(t, r.tell(ctx, "wait", ""), "", context.DeadlineExceeded)
		cancel()
	}
	r.read()
	equal(t, r.seen(), nil)
}

func TestBackoff(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.cfg.MinBackoff, r.cfg.MaxBackoff = 20*time.Millisecond, 100*time.Millisecond
	r.open().set("open", "refuse")
	start := time.Now()
	wantError(t, r.tell(t.Context(), "exit", ""), "", plugin.ErrLost)
	r.awaitLog("did not restart", 5)
	if took := time.Since(start); took < 340*time.Millisecond {
		t.Errorf("five restarts took only %v", took)
	}
	waits := func() []string { return regexp.MustCompile(`waited=\w+`).FindAllString(r.logged(), -1) }
	equal(t, strings.Join(waits()[:5], " "), "waited=20ms waited=40ms waited=80ms waited=100ms waited=100ms")

	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	_, err := r.Read(ctx)
	wantError(t, err, "there is no such interface", plugin.ErrLost, context.DeadlineExceeded)

	r.set("open", "")
	r.wantRestart("exit status 3")
	time.Sleep(r.cfg.MaxBackoff)
	failed := len(waits())
	r.set("open", "refuse")
	wantError(t, r.tell(t.Context(), "exit", ""), "", plugin.ErrLost)
	r.awaitLog("did not restart", failed+1)
	equal(t, waits()[failed], "waited=20ms")

	r.must(r.Close())
	r.wantGone(r.pids()...)
}

func TestOtherCapabilitiesAreRefused(t *testing.T) {
	t.Parallel()
	r := newRig(t).open()
	r.set("chip", " mark 2")
	wantError(t, r.tell(t.Context(), "exit", ""), "", plugin.ErrLost)
	r.awaitLog("came back with other capabilities", 2)
	equal(t, len(r.seen()), 1)
	r.set("chip", "")
	r.wantRestart("exit status 3")
}
