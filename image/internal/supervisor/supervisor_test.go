package supervisor_test

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/weir-nos/weir/image/internal/supervisor"
	"github.com/weir-nos/weir/internal/netnstest"
)

// TestMain is also the daemon, which behaves as the environment says.
func TestMain(m *testing.M) {
	behaviour := os.Getenv("DAEMON")
	if behaviour == "" {
		os.Exit(m.Run())
	}
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM)
	manager, err := net.Dial("unixgram", os.Getenv("NOTIFY_SOCKET"))
	if err != nil || behaviour == "fails" {
		os.Exit(3)
	}
	fmt.Fprint(manager, "READY=1")
	if behaviour == "hangs" {
		_ = syscall.Kill(os.Getpid(), syscall.SIGSTOP)
	} else {
		fmt.Fprint(manager, "X_HOSTNAME=leaf1")
	}
	for {
		select {
		case <-stop:
			fmt.Print("stopped cleanly")
			return
		case <-time.After(10 * time.Millisecond):
			fmt.Fprint(manager, "WATCHDOG=1")
		}
	}
}

// observe supervises a daemon until there have been n events, and returns them and its output.
func observe(t *testing.T, behaviour string, silence time.Duration, n int) (events, output string) {
	t.Helper()
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), netnstest.Patience)
	defer cancel()
	var (
		all []string
		out strings.Builder
	)
	note := func(event string) {
		if all = append(all, event); len(all) == n {
			cancel()
		}
	}
	err := supervisor.Run(ctx, supervisor.Service{
		Command: func() []string { return os.Args[:1] }, Env: []string{"DAEMON=" + behaviour}, Output: &out, Socket: filepath.Join(t.TempDir(), "s"), Silence: silence,
		Ready: func() { note("ready") }, Healthy: func() { note("healthy") }, Named: note, Ended: note,
	})
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(all[:min(n, len(all))], "; "), out.String()
}

func TestAHealthyDaemon(t *testing.T) {
	if events, output := observe(t, "works", time.Hour, 5); events != "healthy; ready; leaf1; healthy; healthy" || output != "stopped cleanly" {
		t.Errorf("the events are %q, and it wrote %q", events, output)
	}
}

func TestOneThatFails(t *testing.T) {
	if events, _ := observe(t, "fails", time.Hour, 2); events != "ended with exit status 3; ended with exit status 3" {
		t.Errorf("the events are %q", events)
	}
}

func TestThoseThatHangAreHealthyOnlyOnce(t *testing.T) {
	if events, _ := observe(t, "hangs", 50*time.Millisecond, 5); events != "healthy; ready; was silent for 50ms; ready; was silent for 50ms" {
		t.Errorf("the events are %q", events)
	}
}
