//go:build linux && (amd64 || arm64)

package libsai

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/weir-nos/weir/hal"
	"github.com/weir-nos/weir/hal/libsai/internal/mock"
	"github.com/weir-nos/weir/sai"
	"github.com/weir-nos/weir/sai/units"
)

var (
	buildDir string
	built    *mock.Library
)

func TestMain(m *testing.M) {
	var err error
	if buildDir, err = os.MkdirTemp("", "libsai"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer os.RemoveAll(buildDir)
	m.Run()
}

// library builds the mock once: against SAI's real headers if they are at hand.
func library(t *testing.T) *mock.Library {
	t.Helper()
	if built == nil {
		var flags []string
		if os.Getenv(mock.HeadersVariable) != "" {
			flags, _ = mock.Headers(t)
			flags = append(flags, "-DREAL_HEADERS")
		}
		built = mock.Build(t, buildDir, flags...)
	}
	return built
}

// options takes lines of the mock's profile, in capitals, and the driver's settings, as name=value.
func options(t *testing.T, given ...string) sai.Options {
	t.Helper()
	settings := map[string]string{"library": library(t).Path}
	var profile []string
	for _, line := range given {
		if name, value, _ := strings.Cut(line, "="); name == strings.ToLower(name) {
			settings[name] = value
		} else {
			profile = append(profile, line)
		}
	}
	if profile != nil {
		settings["profile"] = mock.Profile(t, profile...)
	}
	return sai.Options{Settings: settings}
}

// rig is a driver on the mock. Only one can be open, so tests are not parallel.
type rig struct {
	*mock.Library
	t      *testing.T
	driver sai.Driver
	chip   *hal.Chip
	caps   *sai.Capabilities
	events chan sai.Event
	state  sai.State // as last committed
}

func newRig(t *testing.T, given ...string) *rig {
	t.Helper()
	return openRig(t, options(t, given...), nil)
}

func openRig(t *testing.T, opts sai.Options, dial netdevOpener) *rig {
	t.Helper()
	r := &rig{Library: library(t), t: t, events: make(chan sai.Event, 1000), state: sai.State{}}
	opts.OnEvent = func(e sai.Event) { r.events <- e }
	var err error
	if r.driver, err = open(t.Context(), opts, dial); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := r.driver.Close(); err != nil {
			t.Error(err)
		}
	})
	if r.chip, err = hal.Open(t.Context(), r.driver); err != nil {
		t.Fatal(err)
	}
	r.caps = r.chip.Capabilities()
	return r
}

// put commits the state with some objects added or changed.
func (r *rig) put(objects ...sai.Object) {
	r.t.Helper()
	for _, o := range objects {
		r.state.Put(o)
	}
	if err := r.chip.Commit(r.t.Context(), r.state, nil); err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) remove(keys ...sai.Key) {
	r.t.Helper()
	for _, k := range keys {
		delete(r.state, k)
	}
	r.put()
}

// apply gives the driver one operation, past the planner.
func (r *rig) apply(old, o sai.Object) error {
	_, err := r.driver.Apply(r.t.Context(), []sai.Op{{Old: old, New: o}})
	return err
}

// holds checks that the mock has objects that read exactly so.
func (r *rig) holds(want ...string) {
	r.t.Helper()
	objects := r.Objects()
	for _, line := range want {
		if !slices.Contains(objects, line) {
			name, _, _ := strings.Cut(line, " ")
			r.t.Errorf("the library does not hold\n\t%s\nbut\n\t%s", line, strings.Join(r.called(name), "\n\t"))
		}
	}
}

// called returns the mock's objects with a label or a type.
func (r *rig) called(name string) []string {
	return slices.DeleteFunc(r.Objects(), func(line string) bool { return !strings.HasPrefix(line+" ", name+" ") })
}

// wrote checks the writes since the last look.
func (r *rig) wrote(want ...string) {
	r.t.Helper()
	same(r.t, "the writes", strings.Join(want, "\n"), strings.Join(r.Trace(), "\n"))
}

func (r *rig) next() sai.Event {
	r.t.Helper()
	select {
	case e := <-r.events:
		return e
	case <-time.After(30 * time.Second):
		r.t.Fatal("no event came")
		return nil
	}
}

// told checks that the mock called back, and the events that follow.
func (r *rig) told(called bool, want ...sai.Event) {
	r.t.Helper()
	if !called {
		r.t.Fatal("the mock could not call back")
	}
	for _, e := range want {
		same(r.t, "the event", e, r.next())
	}
}

func same(t *testing.T, what string, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// plain is a port that differs from the mock's own only in being up.
func plain(k sai.PortKey) sai.Port {
	return sai.Port{ID: k, Speed: 40 * units.Gbps, MaxFrame: 1514, AdminUp: true}
}

func member(vlan sai.VLANKey, k sai.PortKey, tagged bool) sai.VLANMember {
	return sai.VLANMember{ID: sai.VLANMemberKey{VLAN: vlan, Port: k}, Tagged: tagged}
}

// qosMap makes a map from a digit for each entry.
func qosMap(t sai.MapType, digits string) sai.QoSMap {
	m := sai.QoSMap{ID: sai.QoSMapKey{Type: t, Name: "m"}}
	for _, digit := range []byte(digits) {
		m.Entries = append(m.Entries, digit-'0')
	}
	return m
}
