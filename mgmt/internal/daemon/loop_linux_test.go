package daemon_test

import (
	"bytes"
	"context"
	"errors"
	"net"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weir-nos/weir/internal/netnstest"
	"github.com/weir-nos/weir/mgmt/internal/control"
	"github.com/weir-nos/weir/mgmt/internal/state"
	"github.com/weir-nos/weir/sai"
)

// cnTLV is the congestion notification TLV for priority 5, as it is on the wire.
func cnTLV(ready byte) []byte { return []byte{0xfe, 6, 0x00, 0x80, 0xc2, 8, 1 << 5, ready << 5} }

// lldpdu is a neighbour on a port, which is ready for priority 5 and calls itself name.
func lldpdu(port sai.PortKey, name string) sai.Frame {
	return sai.Frame{Port: port, Data: slices.Concat(
		[]byte{1, 0x80, 0xc2, 0, 0, 0x0e, 2, 0, 0, 0, 0, 9, 0x88, 0xcc},
		[]byte{2, 7, 4, 2, 0, 0, 0, 0, 9, 4, 2, 5, 'a', 6, 2, 0x0e, 0x10},
		[]byte{10, byte(len(name))}, []byte(name), cnTLV(1), []byte{0, 0})}
}

const domain = "cn: {priorities: {5: {}}}\nlldp: {interval: 1s}\nports:\n  all: {vlans: {tagged: [1]}}\n"

func (r *rig) awaitMode(port int, mode string) {
	r.t.Helper()
	netnstest.Wait(r.t, mode, func() bool { return r.state().Ports[port].CN[0].Mode == mode })
}

// sentOn returns the frames that the agent has sent on a port since r.sent was last emptied.
func (r *rig) sentOn(port sai.PortKey) (frames [][]byte) {
	r.locked(func() {
		for _, f := range r.sent {
			if f.Port == port {
				frames = append(frames, f.Data)
			}
		}
	})
	return frames
}

func TestARestartWritesNothingToHardware(t *testing.T) {
	r := newRig(t).start()
	r.apply(domain)
	r.exercise(lldpdu("eth1", "peer"))
	r.awaitMode(0, "interior-ready")
	r.halt()
	r.writes, r.sent = 0, nil
	r.start()
	netnstest.Wait(t, "four LLDPDUs, which take longer than a link has to come back", func() bool { return len(r.sentOn("eth1")) >= 4 })
	for _, frame := range r.sentOn("eth1") {
		if !bytes.Contains(frame, cnTLV(1)) {
			t.Errorf("an LLDPDU is not ready: %x", frame)
		}
	}
	r.awaitMode(0, "interior-ready")
	if r.halt(); r.writes != 0 {
		t.Errorf("there were %d writes", r.writes)
	}
}

func TestASlowDriverDoesNotStallLLDP(t *testing.T) {
	r := newRig(t).start()
	r.apply(domain)
	r.exercise(lldpdu("eth1", "peer"), lldpdu("eth2", "peer"))
	r.awaitMode(0, "interior-ready")
	r.awaitMode(1, "interior-ready")

	entered, release, done := make(chan struct{}), make(chan struct{}), make(chan error)
	r.locked(func() {
		r.beforeApply = func(context.Context, []sai.Op) error {
			r.locked(func() { r.beforeApply, r.sent = nil, nil })
			close(entered)
			<-release
			return nil
		}
	})
	go func() {
		_, err := r.tryApply(domain + "  eth1: {cn: {priorities: {5: {defense: edge}}}}")
		done <- err
	}()
	<-entered
	r.exercise(lldpdu("eth3", "late"))
	netnstest.Wait(t, "LLDPDUs during the call", func() bool { return len(r.sentOn("eth1")) >= 3 && len(r.sentOn("eth2")) >= 3 })
	// The chip may remap on eth1 at any moment now, and not yet on eth2. It does remap on eth3.
	for port, ready := range map[sai.PortKey]byte{"eth1": 0, "eth2": 1, "eth3": 0} {
		for _, frame := range r.sentOn(port) {
			if !bytes.Contains(frame, cnTLV(ready)) {
				t.Errorf("%s sent %x, want Ready at %d", port, frame, ready)
			}
		}
	}
	s := r.state()
	if !strings.Contains(s.System.Fault, "trying to program the chip") || len(s.Ports[2].LLDP.Neighbours) != 1 {
		t.Errorf("the fault is %q, and eth3 has %+v", s.System.Fault, s.Ports[2].LLDP)
	}
	close(release)
	if err := <-done; err != nil {
		t.Fatal(err)
	}
	r.awaitMode(0, "edge")
	r.awaitMode(2, "interior-ready")
}

func TestANeighboursTextIsEscaped(t *testing.T) {
	r := newRig(t).start()
	r.apply(domain)
	r.exercise(lldpdu("eth1", "a\x1b]0;b\a\n\xff\u202ec"))
	r.awaitMode(0, "interior-ready")
	if got, want := r.state().Ports[0].LLDP.Neighbours[0].SystemName, `a\x1b]0;b\a\n\xff\u202ec`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestClearingCounters(t *testing.T) {
	r := newRig(t).start()
	r.apply(toEth2)
	queue := func() state.Queue { return r.state().Ports[1].Queues[0] }
	for range 3 {
		r.reached()
	}
	if q := queue(); *q.Transmitted != 3 || *q.TransmittedBytes != 3*64 || *q.Peak != 256 {
		t.Fatalf("%d frames, %d bytes and a peak of %d", *q.Transmitted, *q.TransmittedBytes, *q.Peak)
	}
	if !call(r, control.Clear, control.Author{}).Peaks {
		t.Error("the peaks were not cleared")
	}
	if q := queue(); *q.Transmitted != 0 || *q.Peak != 0 {
		t.Fatalf("%d frames and a peak of %d", *q.Transmitted, *q.Peak)
	}
	r.reached()
	if q := queue(); *q.Transmitted != 1 {
		t.Errorf("%d frames", *q.Transmitted)
	}
	if macs := call(r, control.MACs, control.None{}); len(macs) != 1 || macs[0].MAC.String() != "02:00:00:00:00:09" || macs[0].Port != "eth1" || macs[0].VLAN != 10 {
		t.Errorf("the addresses are %+v", macs)
	}
}

// blockedWriter is a terminal that someone has stopped.
type blockedWriter chan struct{}

func (w blockedWriter) Write(p []byte) (int, error) { <-w; return len(p), nil }

func TestABlockedLogStallsNothing(t *testing.T) {
	r := newRig(t)
	blocked := make(blockedWriter)
	defer close(blocked)
	r.opts.Log = blocked
	r.start().apply(toEth2)
	r.runs("eth2")
	if lines := call(r, control.Diagnose, control.None{}).Log; !strings.Contains(strings.Join(lines, "\n"), "commit 1") {
		t.Errorf("the bundle's log is %q", lines)
	}
}

func TestTheServiceManagerIsTold(t *testing.T) {
	r := newRig(t)
	r.opts.Notify, r.opts.Watchdog = filepath.Join(filepath.Dir(r.opts.Socket), "notify"), 20*time.Millisecond
	manager, err := net.ListenPacket("unixgram", r.opts.Notify)
	if err != nil {
		t.Fatal(err)
	}
	defer manager.Close()
	var programmed atomic.Bool
	r.beforeApply = func(context.Context, []sai.Op) error { programmed.Store(true); return nil }
	r.start()
	_ = manager.SetDeadline(time.Now().Add(netnstest.Patience))
	hear := func() string {
		message := make([]byte, 64)
		n, _, err := manager.ReadFrom(message)
		if err != nil {
			t.Fatal(err)
		}
		return string(message[:n])
	}
	for _, want := range []string{"READY=1", "X_HOSTNAME=weir", "WATCHDOG=1", "WATCHDOG=1"} {
		if got := hear(); got != want || !programmed.Load() {
			t.Fatalf("got %q, want %s", got, want)
		}
	}
	r.apply("hostname: leaf7")
	for got := hear(); got != "X_HOSTNAME=leaf7"; got = hear() {
		if got != "WATCHDOG=1" {
			t.Fatalf("got %q, want the new name", got)
		}
	}
}

func TestAStopUndoesACommitThatOutlastsItsGrace(t *testing.T) {
	r := newRig(t).start()
	r.apply(toEth2)
	entered, done := make(chan struct{}), make(chan error)
	r.locked(func() {
		r.beforeApply = func(ctx context.Context, ops []sai.Op) error {
			var chip sai.Driver
			r.locked(func() { chip, r.beforeApply = r.driver, nil })
			_, err := chip.Apply(ctx, ops[:len(ops)-1])
			close(entered)
			<-ctx.Done()
			return errors.Join(err, ctx.Err())
		}
	})
	go func() {
		_, err := r.tryApply(toEth3)
		done <- err
	}()
	<-entered
	r.halt()
	failed(t, <-done, "")
	r.writes = 0
	r.start().runs("eth2")
	if r.halt(); r.writes != 0 {
		t.Errorf("the chip was left %d writes away from the stored config", r.writes)
	}
}
