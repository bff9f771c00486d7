package libsai

import (
	"encoding/binary"
	"errors"

	"github.com/weir-nos/weir/hal/libsai/internal/abi"
	"github.com/weir-nos/weir/hal/libsai/internal/capi"
	"github.com/weir-nos/weir/hal/libsai/internal/store"
	"github.com/weir-nos/weir/sai"
	"github.com/weir-nos/weir/sai/units"
)

// port is one of the library's ports, and the objects that come and go with it.
type port struct {
	*store.Object
	lanes sai.Lanes
	// Each is nil where the library has none. A parent is the scheduler group that has the queue as a child.
	queues, parents, groups [units.Priorities]*store.Object

	owner sai.PortKey // or "" if no [sai.Port] has it
	// How many VLANs it is in, and how many of them tagged.
	members, tagged int
	netdev          netdev
}

func laneList(lanes sai.Lanes) store.Attr {
	var list []byte
	for _, lane := range lanes.All() {
		list = binary.LittleEndian.AppendUint32(list, uint32(lane))
	}
	return store.Bytes(abi.PortLanes, list)
}

// parts reads a list of an object's parts, which is empty if the library does not have it.
func (c *chip) parts(of capi.OID, list *abi.Attr) ([]capi.OID, error) {
	ids, err := capi.List[capi.OID](c.lib, of, list)
	if errors.Is(err, sai.ErrNotSupported) {
		return nil, nil
	}
	return ids, err
}

// findParts finds a port's queues, scheduler groups and priority groups.
func (c *chip) findParts(p *port) error {
	queues, err := c.findQueues(p)
	if err != nil {
		return err
	}
	nodes, err := c.parts(p.OID, abi.PortSchedulerGroups)
	if err != nil {
		return err
	}
	for _, node := range nodes {
		children, err := c.parts(node, abi.SchedulerGroupChildren)
		if err != nil {
			return err
		}
		var served []uint64
		for _, child := range children {
			if i, ok := queues[child]; ok {
				served = append(served, i)
			}
		}
		if len(served) == 1 { // a group above several queues cannot weigh one against another
			p.parents[served[0]] = store.Foreign(abi.SchedulerGroup, node)
		}
	}
	groups, err := c.parts(p.OID, abi.PortGroups)
	if err != nil {
		return err
	}
	for position, id := range groups {
		index, err := c.lib.Get(id, abi.GroupIndex)
		if errors.Is(err, sai.ErrNotSupported) {
			index.N = uint64(position)
		} else if err != nil {
			return err
		}
		if index.N < units.Priorities {
			p.groups[index.N] = store.Foreign(abi.Group, id)
		}
	}
	return nil
}

// findQueues returns the index of each unicast queue. The library lists them among others, in any order.
func (c *chip) findQueues(p *port) (map[capi.OID]uint64, error) {
	ids, err := c.parts(p.OID, abi.PortQueues)
	if err != nil {
		return nil, err
	}
	indexes := map[capi.OID]uint64{}
	for _, id := range ids {
		kind, kindErr := c.lib.Get(id, abi.QueueType)
		index, indexErr := c.lib.Get(id, abi.QueueIndex)
		switch err := errors.Join(kindErr, indexErr); {
		case errors.Is(err, sai.ErrNotSupported):
		case err != nil:
			return nil, err
		case index.N < units.Priorities && (abi.Value(kind.N) == abi.QueueUnicast || abi.Value(kind.N) == abi.QueueForAll):
			p.queues[index.N], indexes[id] = store.Foreign(abi.Queue, id), index.N
		}
	}
	return indexes, nil
}

// portOn returns the library's port on a port's lanes. If there is none, it
// makes one in place of those in the way, which the ledger has shown to be free.
func (c *chip) portOn(o *sai.Port) *port {
	lanes := c.caps.LanesOf(o)
	if p := c.ports[lanes]; p != nil {
		return p
	}
	for _, other := range c.ports {
		if other.lanes.Overlaps(lanes) {
			c.removePort(other)
		}
	}
	p := &port{lanes: lanes}
	if made := c.store.Put(lanes, abi.Port, laneList(lanes), store.Number(abi.PortSpeed, o.Speed/units.Mbps)); made != nil {
		p.Object = made.Unsure()
	}
	c.store.Do(func() error { return c.findParts(p) }, nil)
	enter(c, c.ports, lanes, p)
	return p
}

func (c *chip) removePort(p *port) {
	// If the removal is undone, the port comes back with new parts.
	id := p.OID
	c.store.Do(nil, func() error {
		if p.OID == id {
			return nil
		}
		return c.findParts(p)
	})
	c.store.Remove(p.lanes)
	enter(c, c.ports, p.lanes, nil)
}
