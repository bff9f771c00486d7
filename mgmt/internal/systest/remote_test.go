package systest_test

import (
	"context"
	"net"
	"net/rpc"
	"net/rpc/jsonrpc"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"testing"

	"github.com/weir-nos/weir/sai"
)

// A chip that lives in the test's process, and a driver for it that runs as a
// plugin and writes to it one operation at a time, as over a bus.

// Chip is the RPC service.
type Chip struct {
	mu     sync.Mutex
	driver sai.Driver
	// The plugin is killed at the write that brings countdown to 0, just before it or just after.
	countdown int
	after     bool
}

// Write is one operation, and the process that asks for it.
type Write struct {
	PID int
	Op  sai.Op
}

// newChip serves a driver's chip, and returns the options that lead a plugin to it.
func newChip(t *testing.T, d sai.Driver) (*Chip, sai.Options) {
	t.Helper()
	dir, err := os.MkdirTemp("", "") //nolint:usetesting // a socket's path must be short
	must(t, err)
	bus := filepath.Join(dir, "bus")
	listener, err := net.Listen("unix", bus)
	must(t, err)
	t.Cleanup(func() {
		listener.Close()
		os.RemoveAll(dir)
	})
	chip, server := &Chip{driver: d}, rpc.NewServer()
	must(t, server.Register(chip))
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go server.ServeCodec(jsonrpc.NewServerCodec(conn))
		}
	}()
	return chip, sai.Options{Settings: map[string]string{"bus": bus}}
}

func (c *Chip) killAt(write int, after bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.countdown, c.after = write, after
}

func (c *Chip) Apply(w Write, _ *struct{}) (err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.countdown--; c.countdown != 0 || c.after {
		_, err = c.driver.Apply(context.Background(), []sai.Op{w.Op})
	}
	if c.countdown == 0 {
		return syscall.Kill(w.PID, syscall.SIGKILL)
	}
	return err
}

func (c *Chip) Describe(_ struct{}, caps *sai.Capabilities) (err error) {
	*caps, err = c.driver.Describe(context.Background())
	caps.Persistent, caps.Testable = true, false
	return err
}

func (c *Chip) Read(_ struct{}, s *sai.State) (err error) {
	*s, err = c.driver.Read(context.Background())
	return err
}

// remote is the plugin's driver. The agent asks it for no counters, and its frames go nowhere.
type remote struct {
	sai.Driver
	bus *rpc.Client
}

func openRemote(_ context.Context, opts sai.Options) (sai.Driver, error) {
	bus, err := jsonrpc.Dial("unix", opts.Settings["bus"])
	return &remote{bus: bus}, err
}

func (r *remote) Describe(context.Context) (caps sai.Capabilities, err error) {
	err = r.bus.Call("Chip.Describe", struct{}{}, &caps)
	return caps, err
}

func (r *remote) Read(context.Context) (s sai.State, err error) {
	err = r.bus.Call("Chip.Read", struct{}{}, &s)
	return s, err
}

func (r *remote) Apply(_ context.Context, ops []sai.Op) (int, error) {
	for i, op := range ops {
		if err := r.bus.Call("Chip.Apply", Write{os.Getpid(), op}, nil); err != nil {
			return i, err
		}
	}
	return len(ops), nil
}

func (*remote) Send(_ context.Context, frames []sai.Frame) (int, error) { return len(frames), nil }

func (r *remote) Close() error { return r.bus.Close() }
