//go:build linux

package switchdev_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/weir-nos/weir/hal"
	"github.com/weir-nos/weir/hal/switchdev"
	"github.com/weir-nos/weir/internal/vmtest"
	"github.com/weir-nos/weir/sai"
	"github.com/weir-nos/weir/sai/units"
)

var (
	switchPorts = map[sai.PortKey]string{"eth1": "sw1", "eth2": "sw2"}
	nicPorts    = map[sai.PortKey]string{"eth1": "nic1", "eth2": "nic2"}
	inSoftware  = map[string]string{"software-qdiscs": "true"}
)

var run, shows = vmtest.Run, vmtest.Shows

// hosts makes ports eth1 and up on the veths p1 and up. The other end of each is e0 in
// the namespace h1 and up, with the MAC address hostMAC gives.
func hosts(t *testing.T, n int) map[sai.PortKey]string {
	t.Helper()
	ports := map[sai.PortKey]string{}
	for i := 1; i <= n; i++ {
		run(t, fmt.Sprintf("ip netns add h%d", i))
		run(t, fmt.Sprintf("ip link add p%d type veth peer e0 address %v netns h%[1]d", i, hostMAC(i)))
		run(t, fmt.Sprintf("ip -n h%d link set e0 up", i))
		t.Cleanup(func() {
			run(t, fmt.Sprintf("ip link del p%d", i))
			run(t, fmt.Sprintf("ip netns del h%d", i))
		})
		ports[sai.PortKey(fmt.Sprint("eth", i))] = fmt.Sprint("p", i)
	}
	return ports
}

func hostMAC(i int) units.MAC { return units.MAC{2, 0, 0, 0, 0, byte(i)} }

// rig is a driver under hal, which is emptied when the test ends.
type rig struct {
	*testing.T
	opts   sai.Options
	driver sai.Driver
	chip   *hal.Chip
	want   sai.State

	mu     sync.Mutex // while a test holds it, the driver cannot report
	events []sai.Event
}

func newRig(t *testing.T, ports map[sai.PortKey]string, settings map[string]string) *rig {
	t.Helper()
	r := &rig{T: t, want: sai.State{}}
	r.opts = sai.Options{Ports: ports, Settings: settings, StateDir: t.TempDir(), OnEvent: func(e sai.Event) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.events = append(r.events, e)
	}}
	r.reopen()
	return r
}

// reopen puts a new driver in the place of any old one.
func (r *rig) reopen() {
	r.Helper()
	var err error
	if r.driver != nil {
		r.must(r.driver.Close())
	}
	r.driver, err = switchdev.Open(r.Context(), r.opts)
	r.must(err)
	r.chip, err = hal.Open(r.Context(), r.driver)
	r.must(err)
}

func (r *rig) close() {
	r.Helper()
	r.empty()
	r.must(r.driver.Close())
}

func (r *rig) empty() {
	r.Helper()
	clear(r.want)
	r.chip.Forget()
	r.put()
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// try commits the state with more objects. If that fails, they are left out again.
func (r *rig) try(objects ...sai.Object) error {
	want := maps.Clone(r.want)
	for _, o := range objects {
		want.Put(r.chip.Capabilities().Round(o))
	}
	err := r.chip.Commit(r.Context(), want, nil)
	if err == nil {
		r.want = want
	}
	return err
}

func (r *rig) put(objects ...sai.Object) {
	r.Helper()
	r.must(r.try(objects...))
	r.lacks()
}

// lacks checks that Read gives what was committed, but for these.
func (r *rig) lacks(keys ...sai.Key) {
	r.Helper()
	held, err := r.driver.Read(r.Context())
	r.must(err)
	want := maps.Clone(r.want)
	for _, k := range keys {
		delete(want, k)
	}
	text := func(s sai.State) []string {
		data, err := s.MarshalJSON()
		r.must(err)
		return strings.Split(string(data), "}},")
	}
	if diff := cmp.Diff(text(want), text(held)); diff != "" {
		r.Errorf("Read (-want +got):\n%s", diff)
	}
}

func (r *rig) port(id sai.PortKey) sai.Port {
	return sai.Port{ID: id, Speed: r.chip.Capabilities().Ports[id], AdminUp: true, MaxFrame: 1522}
}

func (r *rig) counters(k sai.Key) map[sai.Counter]uint64 {
	r.Helper()
	samples, err := r.driver.Counters(r.Context(), []sai.Key{k})
	r.must(err)
	return samples[0].Values
}

// await waits for an event, and forgets it and those before it.
func (r *rig) await(want sai.Event) {
	r.Helper()
	for deadline := time.Now().Add(20 * time.Second); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		r.mu.Lock()
		i := slices.IndexFunc(r.events, func(e sai.Event) bool { return cmp.Equal(e, want) })
		r.events = r.events[i+1:]
		r.mu.Unlock()
		if i >= 0 {
			return
		}
	}
	r.Fatalf("there was no %T%+[1]v", want)
}

func oneToOne(t sai.MapType) sai.QoSMap {
	return sai.QoSMap{ID: sai.QoSMapKey{Type: t, Name: "same"}, Entries: []uint8{0, 1, 2, 3, 4, 5, 6, 7}}
}

func wred(c sai.Curve) sai.WRED { return sai.WRED{ID: "curve", Green: c, Yellow: c, Red: c} }

func queue(port sai.PortKey, index units.Queue) sai.QueueKey {
	return sai.QueueKey{Port: port, Index: index}
}
