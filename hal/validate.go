package hal

import (
	"cmp"
	"slices"

	"github.com/weir-nos/weir/sai"
	"github.com/weir-nos/weir/sai/units"
)

// sorted returns a state's objects by kind and then by name, so that plans and
// errors are the same on every run.
func sorted(s sai.State) []sai.Object {
	type entry struct {
		kind   sai.Kind
		name   string
		object sai.Object
	}
	entries := make([]entry, 0, len(s))
	for k, o := range s {
		entries = append(entries, entry{k.Kind(), k.String(), o})
	}
	slices.SortFunc(entries, func(a, b entry) int {
		if a.kind != b.kind {
			return cmp.Compare(a.kind, b.kind)
		}
		return cmp.Compare(a.name, b.name)
	})
	objects := make([]sai.Object, len(entries))
	for i, e := range entries {
		objects[i] = e.object
	}
	return objects
}

// admit rounds a state and checks that the chip can hold it. It returns the
// rounded state, and its objects in order.
func admit(caps *sai.Capabilities, want sai.State) (sai.State, []sai.Object, error) {
	objects, rounded, counts := sorted(want), make(sai.State, len(want)), map[sai.Kind]int{}
	lanes := map[sai.Lane]sai.PortKey{}
	for i, o := range objects {
		// Checking comes first, since rounding could hide a min above its max.
		if err := caps.Check(o); err != nil {
			return nil, nil, err
		}
		k := o.Key()
		for _, ref := range sai.References(o) {
			if want[ref] == nil {
				return nil, nil, sai.Errorf(k, sai.ErrNotFound, "it needs %s, which does not exist", sai.Name(ref))
			}
		}
		if err := caps.Supports(want, o); err != nil {
			return nil, nil, err
		}
		if port, ok := o.(sai.Port); ok {
			for _, lane := range caps.LanesOf(&port).All() {
				if other, taken := lanes[lane]; taken {
					return nil, nil, sai.Errorf(k, sai.ErrInUse, "lane %d is also %s's", lane, other)
				}
				lanes[lane] = port.ID
			}
		}
		if m, ok := o.(sai.VLANMember); ok && want[sai.RouterInterfaceKey{Port: m.ID.Port}] != nil {
			return nil, nil, sai.Errorf(k, sai.ErrInvalid, "the port is routed")
		}
		objects[i] = caps.Round(o)
		rounded[k] = objects[i]
		counts[k.Kind()]++
	}
	for _, o := range slices.Backward(objects) {
		if k := o.Key(); counts[k.Kind()] > caps.Tables[k.Kind()] {
			return nil, nil, sai.Errorf(k, sai.ErrTableFull, "it is one of %d, but %s holds %d", counts[k.Kind()], caps.Chip, caps.Tables[k.Kind()])
		}
	}
	return rounded, objects, checkMemory(caps, rounded, objects)
}

// profileOf returns the buffer profile of a group or a queue, and the zero value for any other object.
func profileOf(s sai.State, o sai.Object) sai.BufferProfile {
	switch o := o.(type) {
	case sai.PriorityGroup:
		return sai.Get[sai.BufferProfile](s, o.Profile)
	case sai.Queue:
		return sai.Get[sai.BufferProfile](s, o.Profile)
	}
	return sai.BufferProfile{}
}

// checkMemory checks what groups and queues reserve. Pools overlap, so their sizes are not summed.
func checkMemory(caps *sai.Capabilities, s sai.State, objects []sai.Object) error {
	var (
		total    units.Bytes
		greatest sai.BufferProfile
		greedy   sai.Key
		byPool   = map[sai.BufferPoolKey]units.Bytes{}
		headroom = map[sai.PortKey]units.Bytes{}
	)
	for _, o := range objects {
		profile := profileOf(s, o)
		if total += profile.Reserved; profile.Reserved > greatest.Reserved {
			greatest, greedy = profile, o.Key()
		}
		if g, ok := o.(sai.PriorityGroup); ok {
			byPool[profile.ID.Pool] += profile.Reserved
			if sai.Get[sai.BufferPool](s, profile.ID.Pool).XOFFSize == 0 {
				headroom[g.ID.Port] += profile.XOFF
			}
		}
	}
	buffer := &caps.Buffer
	if total > buffer.Memory {
		return sai.Errorf(greedy, sai.ErrNoResources, "reserves and headroom need %d bytes in all, and %s has %d; the largest is this one's, at %d",
			total, caps.Chip, buffer.Memory, greatest.Reserved)
	}
	for _, o := range objects {
		switch o := o.(type) {
		case sai.BufferPool:
			if buffer.PoolHoldsReserves && byPool[o.ID] > o.Size {
				return sai.Errorf(o.ID, sai.ErrNoResources, "its groups' reserves and headroom need %d bytes, which on %s come out of its %d",
					byPool[o.ID], caps.Chip, o.Size)
			}
		case sai.Port:
			if buffer.PortHeadroom > 0 && headroom[o.ID] > buffer.PortHeadroom {
				return sai.Errorf(o.ID, sai.ErrNoResources, "its headroom needs %d bytes, and %s has %d for a port",
					headroom[o.ID], caps.Chip, buffer.PortHeadroom)
			}
		}
	}
	return nil
}
