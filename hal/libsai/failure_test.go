//go:build linux && (amd64 || arm64)

package libsai

import (
	"errors"
	"maps"
	"strings"
	"testing"

	"github.com/weir-nos/weir/hal"
	"github.com/weir-nos/weir/sai"
	"github.com/weir-nos/weir/sai/units"
)

func refused(t *testing.T, err error, status sai.Status, words string) {
	t.Helper()
	if !errors.Is(err, status) || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v; want %q with %q", err, status, words)
	}
}

// fabric returns one of two states that differ in every kind of object.
func fabric(second bool) sai.State {
	s, n := sai.State{}, uint8(1)
	a, b, c := plain("eth1"), plain("eth2"), plain("eth3")
	if second {
		n, c.ID, c.Lanes = 2, "half", sai.LanesOf(10, 11)
		a.Speed, a.FEC, a.MaxFrame, b.MaxFrame, a.SendPFC, a.ObeyPFC = 100*units.Gbps, sai.FECNone, 9122, 9122, 8, 8
	}
	size := units.Bytes(n) * 208_000
	pcps := qosMap(sai.PCPToClass, []string{"01234567", "10234567"}[n-1])
	pool := sai.BufferPool{ID: sai.BufferPoolKey{Name: "in"}, Size: 10 * size}
	profile := sai.BufferProfile{ID: sai.BufferProfileKey{Pool: pool.ID, Name: "p"}, Reserved: size, XOFF: size}
	vlan, hop := sai.VLANKey(10*n), via("eth2", []string{"10.0.0.2", "10.0.0.3"}[n-1])
	a.PVID, a.PCPToClass, c.PCPToClass = units.VLAN(vlan), pcps.ID, pcps.ID
	for _, o := range []sai.Object{
		a, b, c, pcps, pool, profile, sai.Switch{RouterMAC: units.MAC{2, 0, 0, 0, 1, n}, ECMPSeed: uint32(n)},
		sai.WRED{ID: "w", Green: sai.Curve{Mark: true, Min: 4 * size, Max: 5 * size}},
		sai.PriorityGroup{ID: sai.PriorityGroupKey{Port: c.ID, Index: 3}, Profile: profile.ID},
		sai.Queue{ID: sai.QueueKey{Port: c.ID, Index: 3}, WRED: "w", Recovery: sai.Recovery(n)},
		sai.Defense{ID: sai.DefenseKey{Port: "eth1", Priority: 3}, Alternate: units.Priority(n)},
		sai.VLAN{ID: vlan}, member(vlan, "eth1", false), member(vlan, c.ID, true),
		sai.FDBEntry{ID: sai.FDBEntryKey{VLAN: vlan, MAC: hostMAC}, Member: sai.VLANMemberKey{VLAN: vlan, Port: c.ID}},
		sai.RouterInterface{ID: hop.Interface}, sai.Neighbour{ID: hop, MAC: hostMAC}, sai.NextHopGroup{ID: "g", Members: []sai.NeighbourKey{hop, hop}},
		sai.Route{ID: prefix("0.0.0.0/0"), Group: "g"}, sai.Route{ID: prefix("10.1.0.0/16"), Via: hop},
		sai.Policer{ID: sai.PolicerKey('0' + n), Rate: 1, Burst: 1}, sai.Trap{ID: sai.TrapARP, Policer: sai.PolicerKey('0' + n)},
	} {
		s.Put(o)
	}
	return s
}

// Each write of each operation fails in turn, before the operation is let through.
func TestFailedOperationLeavesNothing(t *testing.T) {
	r := newRig(t)
	failures, have := 0, sai.State{}
	for _, want := range []sai.State{fabric(false), fabric(true), fabric(false), {}} {
		ops, err := hal.Plan(r.caps, have, want)
		if err != nil {
			t.Fatal(err)
		}
		for _, op := range ops {
			before := r.Objects()
			for nth := int32(1); ; nth++ {
				r.Fail(nth, 1, int32(sai.ErrNoResources))
				if err = r.apply(op.Old, op.New); err == nil {
					break
				}
				failures++
				refused(t, err, sai.ErrNoResources, sai.Name(op.Key())+": ")
				same(t, "the chip", before, r.Objects())
				if held, err := r.driver.Read(t.Context()); err != nil || !maps.EqualFunc(held, have, unchanged) {
					t.Errorf("Read gave %v, %v", held, err)
				}
				if t.Failed() {
					t.Fatalf("that was write %d of %v", nth, op)
				}
			}
			have.Apply(op)
		}
	}
	if failures < 200 {
		t.Errorf("only %d writes failed", failures)
	}
	for _, line := range r.Objects() {
		if name, _, _ := strings.Cut(line, " "); name == strings.ToUpper(name) && name != "HOSTIF_TABLE_ENTRY" || strings.Contains(line, "<") {
			t.Errorf("an empty state left %s", line)
		}
	}
	t.Logf("%d writes failed", failures)
}

func unchanged(a, b sai.Object) bool { return len(sai.Changed(a, b)) == 0 }

func TestUndoingIsTriedAgain(t *testing.T) {
	r := newRig(t)
	before := r.Objects()
	// The second trap fails, and then two tries to remove the first.
	r.Fail(2, 3, int32(sai.ErrTableFull))
	refused(t, r.apply(nil, sai.Trap{ID: sai.TrapARP}), sai.ErrTableFull, "could not be undone")
	_, err := r.driver.Read(t.Context())
	refused(t, err, sai.ErrTableFull, "remove_hostif_trap")
	if held, err := r.driver.Read(t.Context()); err != nil || len(held) != 0 {
		t.Errorf("Read gave %v, %v", held, err)
	}
	same(t, "the chip", before, r.Objects())
}

func TestErrorsNameTheAttribute(t *testing.T) {
	r := newRig(t)
	r.Fail(1, 1, -0x20000+4)
	refused(t, r.apply(nil, sai.Policer{ID: "p", Burst: 1, Rate: 600}), sai.ErrInvalid,
		"policer p: create_policer gave SAI_STATUS_INVALID_ATTR_VALUE for SAI_POLICER_ATTR_CIR = 600")
	r.put(sai.Policer{ID: "p", Burst: 1, Rate: 600})
	r.Fail(1, 1, -3)
	refused(t, r.apply(sai.Policer{ID: "p"}, sai.Policer{ID: "p", Burst: 9, Rate: 600}), sai.ErrNoResources,
		"set_policer_attribute gave SAI_STATUS_NO_MEMORY for SAI_POLICER_ATTR_CBS = 9")
}
