package plugin_test

import (
	"bufio"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/weir-nos/weir/hal/plugin"
	"github.com/weir-nos/weir/sai"
)

// script writes a shell script, and returns its path and checksum.
func script(t *testing.T, dir, body string) (path, sum string) {
	t.Helper()
	path, data := filepath.Join(dir, "script"), []byte("#!/bin/sh\n"+body+"\n")
	// No other test's child may inherit the file while it is open for writing, or it could not be run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if err := os.WriteFile(path, data, 0o700); err != nil {
		t.Fatal(err)
	}
	return path, fmt.Sprintf("%X", sha256.Sum256(data))
}

func TestOptionsCross(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.cfg.Args = []string{"-unit", "0"}
	r.opts.Ports, r.opts.Settings = map[sai.PortKey]string{"eth1": "swp1"}, map[string]string{"library": "libsai.so"}
	r.open().awaitLog(`socket-dir=drwx------ args="[\"-unit\",\"0\"]" ports.eth1=swp1 settings.library=libsai.so`, 1)
	caps, err := r.Describe(t.Context())
	r.must(err)
	equal(t, caps.Tables, map[sai.Kind]int{sai.KindWRED: 10_000})
	if _, ok := r.Driver.(sai.Tester); ok {
		t.Error("the plugin's driver is no Tester, but the host's is")
	}
}

func TestOpenRefuses(t *testing.T) {
	t.Parallel()
	role := func(line string) func(*rig) { return func(r *rig) { r.cfg = configFor(line) } }
	for name, c := range map[string]struct {
		prepare func(*rig)
		words   string
		is      []error
	}{
		"no program":   {func(r *rig) { r.cfg.Path = filepath.Join(r.opts.StateDir, "nothing") }, "plugin nothing: ", []error{os.ErrNotExist}},
		"short pin":    {func(r *rig) { r.cfg.SHA256 = "abcd" }, "not 64 hex digits", nil},
		"negative":     {func(r *rig) { r.cfg.Timeout = -1 }, "is negative", nil},
		"other output": {role("usage: \x1b[2Jls"), `not a Weir plugin: it wrote "usage: \x1b[2Jls" in place of a handshake`, nil},
		"newer":        {role("1|2|unix|none|grpc|"), "it speaks version 2 of the plugin protocol, and this Weir speaks version 1", nil},
		"TCP":          {role("1|1|tcp|none|grpc|"), "not on a Unix socket in the directory that it was given", nil},
		"refusal":      {func(r *rig) { r.set("open", "refuse") }, "port eth9: there is no such interface", []error{sai.ErrNotFound}},
		"panic":        {func(r *rig) { r.set("open", "panic") }, `died while opening (exit status 2, after "panic: no chip on the bus")`, nil},
		"early exit": {
			func(r *rig) { r.cfg.Path, _ = script(r.t, r.opts.StateDir, "echo libsdk.so: not found >&2; exit 127") },
			`ended without a handshake (exit status 127, after "libsdk.so: not found")`, nil,
		},
		"not a program": {func(r *rig) {
			r.cfg.Path, _ = script(r.t, r.opts.StateDir, "")
			r.must(os.Truncate(r.cfg.Path, 0))
		}, "exec format error", nil},
		"silence": {func(r *rig) {
			r.cfg.Path, _ = script(r.t, r.opts.StateDir, "exec sleep 60")
			r.cfg.StartTimeout = 100 * time.Millisecond
		}, "did not open within 100ms", []error{context.DeadlineExceeded}},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			c.prepare(r)
			wantError(t, r.try(t.Context()), c.words, c.is...)
			r.wantGone(r.pids()...)
		})
	}
}

func TestOpenEndsWithItsContext(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.set("open", "hang")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	result := make(chan error, 1)
	go func() { result <- r.try(ctx) }()
	r.eventually("the start", func() bool { return len(r.pids()) == 1 })
	cancel()
	wantError(t, <-result, "", context.Canceled)
	r.wantGone(r.pids()...)
}

func TestChecksumIsCheckedAtEveryStart(t *testing.T) {
	t.Parallel()
	r, dir := newRig(t), t.TempDir()
	body := "exec '" + r.cfg.Path + "'"
	path, sum := script(t, dir, body)
	r.cfg.Path, r.cfg.SHA256 = path, strings.Repeat("0", 64)
	wantError(t, r.try(t.Context()), "its SHA-256 is "+strings.ToLower(sum)+", not the pinned 0000")
	equal(t, len(r.pids()), 0)

	r.cfg.SHA256 = sum
	r.open()
	script(t, dir, body+" # changed")
	wantError(t, r.tell(t.Context(), "exit", ""), "exit status 3", plugin.ErrLost)
	r.awaitLog("not the pinned", 2)
	equal(t, len(r.pids()), 1)

	script(t, dir, body)
	r.wantRestart("exit status 3")
}

func TestRunByHand(t *testing.T) {
	t.Parallel()
	cfg := configFor("puppet")
	cmd := exec.CommandContext(t.Context(), cfg.Path)
	cmd.Env = cfg.Env
	out, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != 2 || !strings.Contains(string(out), "is a driver plugin for Weir (protocol version 1)") {
		t.Errorf("%v: %s", cmd.ProcessState, out)
	}
}

// This test is not parallel, so that it has the process's goroutines to itself.
func TestCloseLeavesNothing(t *testing.T) {
	r := newRig(t)
	temp, err := os.MkdirTemp("", "") //nolint:usetesting // a socket's path must be short
	r.must(err)
	defer os.RemoveAll(temp)
	t.Setenv("TMPDIR", temp)
	before := runtime.NumGoroutine()

	r.set("open", "panic")
	wantError(t, r.try(t.Context()), "died")
	r.set("open", "")
	wantError(t, r.open().tell(t.Context(), "exit", ""), "", plugin.ErrLost)
	r.read()
	r.must(r.Close())

	equal(t, r.file("closed"), "yes\n")
	r.wantGone(r.pids()...)
	r.eventually("the goroutines to end", func() bool { return runtime.NumGoroutine() <= before })
	left, _ := filepath.Glob(filepath.Join(temp, "*"))
	equal(t, left, nil)
	_, err = r.Read(t.Context())
	wantError(t, err, "closed")
	_, err = r.Describe(t.Context())
	wantError(t, err, "closed")
	r.must(r.Close())
}

func TestCloseReportsTrouble(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.set("close", "fail")
	wantError(t, r.open().Close(), "", sai.ErrInUse)

	r.set("close", "hang")
	r.cfg.Timeout = 500 * time.Millisecond
	wantError(t, r.open().Close(), "did not answer", plugin.ErrLost)
	r.wantGone(r.pids()...)
}

func TestPluginExitsWithItsHost(t *testing.T) {
	t.Parallel()
	r, cfg := newRig(t), configFor("host")
	// The plugin inherits the writing end, so the pipe ends when both processes have.
	alive, inherited, err := os.Pipe()
	r.must(err)
	defer alive.Close()
	host := exec.CommandContext(t.Context(), cfg.Path, r.opts.StateDir)
	host.Env, host.ExtraFiles = cfg.Env, []*os.File{inherited}
	out, err := host.StdoutPipe()
	r.must(err)
	r.must(host.Start())
	inherited.Close()
	_, err = bufio.NewReader(out).ReadString('\n')
	r.must(err)

	r.must(host.Process.Kill())
	wantError(t, host.Wait(), "killed")
	r.must(alive.SetReadDeadline(time.Now().Add(patience)))
	_, err = alive.Read(make([]byte, 1))
	wantError(t, err, "EOF")
	equal(t, r.file("closed"), "yes\n")
}
