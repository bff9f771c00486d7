package hal

import (
	"slices"

	"github.com/weir-nos/weir/sai"
)

// makeRoom removes what cannot wait until the end: the groups and queues that
// are going, whose buffer may be needed; a port whose lanes are needed; a port's old role, if it changes
// between bridged and routed; and old entries in a table that cannot hold the
// old and the new at once.
func (p *planner) makeRoom() error {
	displaced := p.displaced()
	if len(p.obsolete)+len(displaced) == 0 {
		return nil
	}
	users, spare := map[sai.Key][]sai.Key{}, map[sai.Kind]int{}
	for _, o := range sorted(p.now) {
		for _, ref := range sai.References(o) {
			users[ref] = append(users[ref], o.Key())
		}
	}
	bridged := map[sai.PortKey]bool{}
	for _, o := range p.byKind[sai.KindVLANMember] {
		bridged[o.(sai.VLANMember).ID.Port] = true
	}
	for kind, objects := range p.byKind {
		spare[sai.Kind(kind)] = p.caps.Tables[sai.Kind(kind)] - len(objects)
	}
	for _, o := range p.obsolete {
		spare[o.Key().Kind()]--
	}

	// evict removes an object and all that uses it. What is still wanted is created again later.
	var evict func(k sai.Key)
	evict = func(k sai.Key) {
		if p.now[k] == nil {
			return
		}
		for _, user := range users[k] {
			evict(user)
		}
		if p.remove(k); p.want[k] == nil {
			spare[k.Kind()]++
		}
	}
	for _, k := range displaced {
		evict(k)
	}
	for _, o := range p.obsolete {
		switch k := o.Key().(type) {
		case sai.PriorityGroupKey, sai.QueueKey:
			evict(k)
		case sai.VLANMemberKey:
			if p.want[sai.RouterInterfaceKey{Port: k.Port}] != nil {
				evict(k)
			}
		case sai.RouterInterfaceKey:
			if bridged[k.Port] {
				evict(k)
			}
		}
	}

	// An entry of a full table goes early if nothing that stays is using it.
	var unwanted func(k sai.Key) bool
	unwanted = func(k sai.Key) bool {
		return p.now[k] == nil || p.want[k] == nil && !slices.ContainsFunc(users[k], func(user sai.Key) bool { return !unwanted(user) })
	}
	for _, o := range slices.Backward(p.obsolete) {
		if k := o.Key(); spare[k.Kind()] < 0 && unwanted(k) {
			evict(k)
		}
	}
	for _, o := range p.obsolete {
		if k := o.Key(); spare[k.Kind()] < 0 && p.now[k] != nil {
			limit := p.caps.Tables[k.Kind()]
			return sai.Errorf(k, sai.ErrTableFull, "it is in use until its replacement exists, which takes %d entries where %s holds %d; make the change in smaller steps",
				limit-spare[k.Kind()], p.caps.Chip, limit)
		}
	}
	return nil
}

// displaced returns the ports that must be made anew on other lanes, or that hold lanes which others want.
func (p *planner) displaced() (keys []sai.Key) {
	if len(p.caps.Cages) == 0 {
		return nil
	}
	wanted := map[sai.Lane]bool{}
	for _, o := range p.byKind[sai.KindPort] {
		port := o.(sai.Port)
		if old, ok := p.now[port.ID].(sai.Port); ok && old.Lanes != port.Lanes {
			keys = append(keys, port.ID)
		}
		for _, lane := range p.caps.LanesOf(&port).All() {
			wanted[lane] = true
		}
	}
	for _, o := range p.obsolete {
		if old, ok := o.(sai.Port); ok && slices.ContainsFunc(p.caps.LanesOf(&old).All(), func(l sai.Lane) bool { return wanted[l] }) {
			keys = append(keys, old.ID)
		}
	}
	return keys
}
