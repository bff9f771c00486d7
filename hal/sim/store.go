package sim

import (
	"github.com/weir-nos/weir/sai"
	"github.com/weir-nos/weir/sai/units"
)

// apply checks one operation, records it and writes the tables that it touches.
// One that is refused changes nothing.
func (d *Device) apply(op sai.Op) error {
	if op.Old == nil && op.New == nil {
		return sai.ErrInvalid
	}
	k := op.Key()
	old := d.state[k]
	switch {
	case op.Old == nil && old != nil:
		return sai.Errorf(k, sai.ErrExists, "it exists already")
	case op.Old != nil && (old == nil || op.Old.Key() != k):
		return sai.Errorf(k, sai.ErrNotFound, "it does not exist")
	case op.New == nil && len(d.users[k]) > 0:
		return sai.Errorf(k, sai.ErrInUse, "it is in use by %d objects", len(d.users[k]))
	case old == nil && d.counts[k.Kind()] >= d.caps.Tables[k.Kind()]:
		return sai.Errorf(k, sai.ErrTableFull, "%s holds %d", d.caps.Chip, d.caps.Tables[k.Kind()])
	}
	var o sai.Object
	if op.New != nil {
		if err := d.check(op.New); err != nil {
			return err
		}
		o = d.caps.Round(op.New)
	}
	oldPool, oldBytes := d.reservation(old)
	newPool, newBytes := d.reservation(o)
	if total := d.total - oldBytes + newBytes; total > d.caps.Buffer.Memory {
		return sai.Errorf(k, sai.ErrNoResources, "reserves would need %d bytes, and %s has %d", total, d.caps.Chip, d.caps.Buffer.Memory)
	}

	d.total += newBytes - oldBytes
	d.reserved[oldPool] -= oldBytes
	d.reserved[newPool] += newBytes
	d.record(sai.Op{Old: old, New: o})
	d.program(k)
	if d.caps.Buffer.PoolHoldsReserves && (oldPool != newPool || oldBytes != newBytes) {
		d.programPool(oldPool)
		d.programPool(newPool)
	}
	if old != nil {
		d.programUsers(k)
	}
	return nil
}

func (d *Device) check(o sai.Object) error {
	if err := d.caps.Check(o); err != nil {
		return err
	}
	for _, ref := range sai.References(o) {
		if d.state[ref] == nil {
			return sai.Errorf(o.Key(), sai.ErrNotFound, "it needs %s, which does not exist", sai.Name(ref))
		}
	}
	switch k := o.Key().(type) {
	case sai.VLANMemberKey:
		if d.routed(k.Port) {
			return sai.Errorf(k, sai.ErrInUse, "the port is routed")
		}
	case sai.RouterInterfaceKey:
		for user := range d.users[k.Port] {
			if user.Kind() == sai.KindVLANMember {
				return sai.Errorf(k, sai.ErrInUse, "the port is in a VLAN")
			}
		}
	}
	return nil
}

func (d *Device) routed(port sai.PortKey) bool {
	return d.state[sai.RouterInterfaceKey{Port: port}] != nil
}

// reservation returns what is reserved because of an object, and in which pool.
func (d *Device) reservation(o sai.Object) (sai.BufferPoolKey, units.Bytes) {
	var key sai.BufferProfileKey
	switch o := o.(type) {
	case sai.BufferProfile:
		return o.ID.Pool, o.Reserved * units.Bytes(len(d.users[o.ID]))
	case sai.PriorityGroup:
		key = o.Profile
	case sai.Queue:
		key = o.Profile
	default:
		return key.Pool, 0
	}
	return key.Pool, sai.Get[sai.BufferProfile](d.state, key).Reserved
}

func (d *Device) record(op sai.Op) {
	k := op.Key()
	d.state.Apply(op)
	if op.Old != nil {
		d.counts[k.Kind()]--
		for _, ref := range sai.References(op.Old) {
			if delete(d.users[ref], k); len(d.users[ref]) == 0 {
				delete(d.users, ref)
			}
		}
	}
	if op.New != nil {
		d.counts[k.Kind()]++
		for _, ref := range sai.References(op.New) {
			if d.users[ref] == nil {
				d.users[ref] = map[sai.Key]struct{}{}
			}
			d.users[ref][k] = struct{}{}
		}
	}
}
