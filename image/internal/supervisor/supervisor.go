// Package supervisor keeps one daemon running, and hears from it as sd_notify(3) describes.
package supervisor

import (
	"context"
	"fmt"
	"io"
	"net"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

// Service is a daemon, and who is told about it. The functions are called one at a time.
type Service struct {
	Command func() []string // asked at each start
	Env     []string
	Output  io.Writer
	Socket  string // a path for the daemon to report to
	// Silence is how long a daemon that has been ready may say nothing before it is replaced.
	Silence time.Duration

	Ready   func()            // a daemon has started
	Healthy func()            // it has given a sign of life
	Named   func(name string) // it has given the switch's name
	Ended   func(why string)  // and another is about to start

	doubted bool // a daemon has started, and none has given a sign of life since
}

const (
	// The wait before a restart doubles from the first to the last, while daemons end without having settled.
	firstWait, lastWait = 100 * time.Millisecond, 10 * time.Second
	settled             = 30 * time.Second
	// pulse is the longest that a daemon is asked to leave between signs of life.
	pulse = 2 * time.Second
	// patience is how long a daemon has to stop when asked.
	patience = 15 * time.Second
)

// Run runs the service until ctx ends, and then stops it.
func Run(ctx context.Context, s Service) error {
	socket, err := net.ListenPacket("unixgram", s.Socket)
	if err != nil {
		return err
	}
	defer socket.Close()
	heard := make(chan string)
	go func() {
		for message := make([]byte, 256); ; {
			n, _, err := socket.ReadFrom(message)
			if err != nil {
				return
			}
			select {
			case heard <- string(message[:n]):
			case <-ctx.Done():
			}
		}
	}()
	for wait := firstWait; ; wait = min(2*wait, lastWait) {
		start := time.Now()
		why := s.runOnce(ctx, heard)
		if ctx.Err() != nil {
			return nil
		}
		if s.Ended(why); time.Since(start) > settled {
			wait = firstWait
		}
		if !rest(ctx, wait, heard) {
			return nil
		}
	}
}

// rest reports whether the time passed before ctx ended. It drops a dead daemon's last words, which would pass for the next one's.
func rest(ctx context.Context, wait time.Duration, heard <-chan string) bool {
	for over := time.After(wait); ; {
		select {
		case <-ctx.Done():
			return false
		case <-over:
			return true
		case <-heard:
		}
	}
}

// runOnce runs one daemon, and says how it ended.
func (s *Service) runOnce(ctx context.Context, heard <-chan string) (why string) {
	command := s.Command()
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Env = slices.Concat(s.Env, []string{"NOTIFY_SOCKET=" + s.Socket, fmt.Sprint("WATCHDOG_USEC=", min(s.Silence/2, 2*pulse).Microseconds())})
	cmd.Stdout, cmd.Stderr = s.Output, s.Output
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, patience
	if err := cmd.Start(); err != nil {
		return "could not start: " + err.Error()
	}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = cmd.Wait() // its state says more
	}()
	var silent, ignored <-chan time.Time
	for {
		select {
		case <-ended:
			if why == "" {
				why = "ended with " + cmd.ProcessState.String()
			}
			return why
		case message := <-heard:
			if name, ok := strings.CutPrefix(message, "X_HOSTNAME="); ok {
				s.Named(name)
			}
			if why != "" || message != "READY=1" && message != "WATCHDOG=1" {
				continue
			}
			// Daemons that only ever start, and then hang or end, are not healthy.
			started := message == "READY=1"
			if !started || !s.doubted {
				s.Healthy()
			}
			if s.doubted = started; started {
				s.Ready()
			}
			silent = time.After(s.Silence)
		case <-silent:
			why, ignored = fmt.Sprintf("was silent for %v", s.Silence), time.After(time.Second)
			_ = cmd.Process.Signal(syscall.SIGQUIT) // so that the log shows where it was stuck
		case <-ignored:
			_ = cmd.Process.Kill()
		}
	}
}
