package sai_test

import (
	"errors"
	"maps"
	"reflect"
	"slices"
	"testing"

	"github.com/weir-nos/weir/sai"
	"github.com/weir-nos/weir/sai/units"
)

// smallChip has two ports of 100G, of which a can be broken out, and room for two of each other kind.
func smallChip() *sai.Capabilities {
	c := &sai.Capabilities{
		Chip: "small", MAC: units.MAC{2, 0, 0, 0, 0, 1},
		Ports:  map[sai.PortKey]units.Rate{"a": 100 * units.Gbps, "b": 100 * units.Gbps},
		Cages:  map[sai.PortKey]sai.Cage{"a": {Lanes: sai.LanesOf(4, 5, 6, 7), Breakouts: []int{2, 3}}},
		Lacks:  map[sai.Feature]string{sai.FeatureWRR: "it counts bytes", sai.FeatureAsymmetricPFC: "it has one switch"},
		Tables: map[sai.Kind]int{},
		Buffer: sai.BufferCapabilities{Memory: units.MB, Cell: 100, Slices: 1},
	}
	for _, kind := range sai.Kinds() {
		c.Tables[kind] = 2
	}
	c.Tables[sai.KindPort] = 4
	delete(c.Tables, sai.KindPolicer)
	return c
}

func portAt(id sai.PortKey, gbps units.Rate, lanes ...sai.Lane) sai.Port {
	return sai.Port{ID: id, Speed: gbps * units.Gbps, MaxFrame: 1522, Lanes: sai.LanesOf(lanes...)}
}

func stateWith(objects ...sai.Object) sai.State {
	s := sai.State{}
	for _, o := range objects {
		s.Put(o)
	}
	return s
}

func TestLedgerAdmits(t *testing.T) {
	var (
		half, b   = portAt("a0", 50, 4, 5), portAt("b", 100)
		lopsided  = b
		scheduler = sai.Scheduler{ID: "s", Type: sai.DWRR, Weight: 1}
		held      = stateWith(half, b, sai.VLAN{ID: 1}, sai.VLAN{ID: 2},
			sai.VLANMember{ID: sai.VLANMemberKey{VLAN: 1, Port: "b"}}, sai.RouterInterface{ID: sai.RouterInterfaceKey{Port: "a0"}})
	)
	lopsided.SendPFC = 1
	for name, c := range map[string]struct {
		op   sai.Op
		want error
	}{
		"a creation":               {sai.Op{New: scheduler}, nil},
		"a change in a full table": {sai.Op{Old: sai.VLAN{ID: 2}, New: sai.VLAN{ID: 2, Learning: true}}, nil},
		"a removal":                {sai.Op{Old: sai.VLAN{ID: 2}}, nil},
		"a passing need":           {sai.Op{Old: b, New: lopsided}, nil},
		"the other half":           {sai.Op{New: portAt("a1", 50, 6, 7)}, nil},
		"nothing":                  {sai.Op{}, sai.ErrInvalid},
		"a duplicate":              {sai.Op{New: b}, sai.ErrExists},
		"a missing object":         {sai.Op{Old: scheduler}, sai.ErrNotFound},
		"a change of key":          {sai.Op{Old: sai.VLAN{ID: 1}, New: sai.VLAN{ID: 2}}, sai.ErrNotFound},
		"a dangling reference":     {sai.Op{New: sai.Queue{ID: sai.QueueKey{Port: "b"}, Scheduler: "s"}}, sai.ErrNotFound},
		"an object in use":         {sai.Op{Old: sai.VLAN{ID: 1}}, sai.ErrInUse},
		"a full table":             {sai.Op{New: sai.VLAN{ID: 3}}, sai.ErrTableFull},
		"an absent kind":           {sai.Op{New: sai.Policer{ID: "p", Rate: 1, Burst: 1}}, sai.ErrNotSupported},
		"a lacking feature":        {sai.Op{New: sai.Scheduler{ID: "s", Type: sai.WRR, Weight: 1}}, sai.ErrNotSupported},
		"a routed member":          {sai.Op{New: sai.VLANMember{ID: sai.VLANMemberKey{VLAN: 1, Port: "a0"}}}, sai.ErrInUse},
		"a bridged interface":      {sai.Op{New: sai.RouterInterface{ID: sai.RouterInterfaceKey{Port: "b"}}}, sai.ErrInUse},
		"a cage that is taken":     {sai.Op{New: portAt("a", 100)}, sai.ErrInUse},
		"a change of lanes":        {sai.Op{Old: half, New: portAt("a0", 50, 6, 7)}, sai.ErrInvalid},
	} {
		l := sai.NewLedger(smallChip(), held)
		if _, err := l.Admit(c.op); !errors.Is(err, c.want) || !maps.Equal(l.State(), held) {
			t.Errorf("%s gave %v and not %v, or changed the state", name, err, c.want)
		}
	}
}

func TestLedgerRoundsAndCorrectsOld(t *testing.T) {
	id := sai.BufferPoolKey{Name: "p"}
	l := sai.NewLedger(smallChip(), stateWith(sai.BufferPool{ID: id, Size: 500}))
	got, err := l.Admit(sai.Op{Old: sai.BufferPool{ID: id}, New: sai.BufferPool{ID: id, Size: 1099}})
	if want := (sai.Op{Old: sai.BufferPool{ID: id, Size: 500}, New: sai.BufferPool{ID: id, Size: 1000}}); got != want || err != nil {
		t.Errorf("got %#v and the error %v", got, err)
	}
}

func TestLedgerFollowsUsers(t *testing.T) {
	low, high := sai.Queue{ID: sai.QueueKey{Port: "b", Index: 1}, Scheduler: "s"}, sai.Queue{ID: sai.QueueKey{Port: "b", Index: 2}, Scheduler: "s"}
	l := sai.NewLedger(smallChip(), stateWith(portAt("b", 100), sai.Scheduler{ID: "s"}, high))
	for _, c := range []struct {
		op     sai.Op
		users  []sai.Key
		queues int
	}{
		{sai.Op{New: low}, []sai.Key{low.ID, high.ID}, 2},
		{sai.Op{Old: high, New: sai.Queue{ID: high.ID}}, []sai.Key{low.ID}, 2},
		{sai.Op{Old: low}, nil, 1},
	} {
		l.Record(c.op)
		if users := l.Users(low.Scheduler); !slices.Equal(users, c.users) || l.Uses(low.Scheduler) != len(c.users) || l.Count(sai.KindQueue) != c.queues {
			t.Errorf("after %v, the users are %v, of %d queues", c.op, users, l.Count(sai.KindQueue))
		}
	}
	if _, ok := l.State()[low.ID]; ok || !reflect.DeepEqual(l.State()[high.ID], sai.Queue{ID: high.ID}) {
		t.Errorf("the state is %v", l.State())
	}
}
