package libsai

import (
	"github.com/weir-nos/weir/sai"
)

// An object in the store is named by its key, where it is one of Weir's, and a
// port by its lanes. The SAI objects that Weir has no key for have these names.
type (
	bridgePortName sai.PortKey
	hostifName     sai.PortKey
	nextHopName    sai.NeighbourKey
	trapGroupName  sai.PolicerKey
	hostEntryName  struct{}
	plainScheduler struct{}
)

// apply carries out one operation, or leaves the chip and the ledger as they were.
// The ledger changes first, so that programming sees the state that is wanted.
func (c *chip) apply(op sai.Op) error {
	op, err := c.ledger.Admit(op)
	if err != nil {
		return err
	}
	c.ledger.Record(op)
	c.program(op)
	if err := c.store.Commit(); err != nil {
		c.ledger.Record(sai.Op{Old: op.New, New: op.Old})
		return blame(op.Key(), err)
	}
	if old, ok := op.Old.(sai.Port); ok && op.New == nil {
		c.ports[c.caps.LanesOf(&old)].hangUp()
		c.link(old.ID, false)
	}
	return nil
}

func (c *chip) program(op sai.Op) {
	switch k := op.Key().(type) {
	case sai.SwitchKey:
		c.programSwitch()
	case sai.QoSMapKey:
		c.programMap(k)
	case sai.WREDKey:
		putOrRemove(c, op, c.putWRED)
	case sai.SchedulerKey:
		putOrRemove(c, op, c.putScheduler)
	case sai.PolicerKey:
		putOrRemove(c, op, c.putPolicer)
	case sai.BufferPoolKey:
		putOrRemove(c, op, c.putPool)
	case sai.BufferProfileKey:
		putOrRemove(c, op, c.putProfile)
	case sai.PortKey:
		c.programPort(op)
	case sai.PriorityGroupKey:
		c.programGroup(k)
	case sai.QueueKey:
		c.programQueue(k)
	case sai.DefenseKey:
		c.reclassify(k.Port)
	case sai.VLANKey:
		c.programVLAN(k)
	case sai.VLANMemberKey:
		c.programMember(k, op)
	case sai.FDBEntryKey:
		putOrRemove(c, op, c.putFDBEntry)
	case sai.RouterInterfaceKey:
		putOrRemove(c, op, func(sai.RouterInterface) { c.syncInterface(k) })
	case sai.NeighbourKey:
		putOrRemove(c, op, c.putNeighbour)
	case sai.NextHopGroupKey:
		c.programECMP(k, op)
	case sai.RouteKey:
		putOrRemove(c, op, c.putRoute)
	case sai.TrapKey:
		c.programTrap(k)
	default:
		c.store.Fail(sai.Errorf(k, sai.ErrNotSupported, "SAI has no such object"))
	}
}

// putOrRemove programs an object that is one object in SAI too.
func putOrRemove[T sai.Object](c *chip, op sai.Op, put func(T)) {
	if o, ok := op.New.(T); ok {
		put(o)
	} else {
		c.store.Remove(op.Key())
	}
}

// assign changes a variable of the driver's as part of an operation, so that a failure puts it back.
func assign[T any](c *chip, variable *T, value T) {
	old := *variable
	c.store.Do(func() error { *variable = value; return nil }, func() error { *variable = old; return nil })
}

// enter is [assign] for an entry of a map of ports. Nil deletes it.
func enter[K comparable](c *chip, ports map[K]*port, k K, p *port) {
	become := func(p *port) func() error {
		return func() error {
			if ports[k] = p; p == nil {
				delete(ports, k)
			}
			return nil
		}
	}
	c.store.Do(become(p), become(ports[k]))
}
