package libsai

import (
	"slices"

	"github.com/weir-nos/weir/hal/libsai/internal/abi"
	"github.com/weir-nos/weir/hal/libsai/internal/capi"
	"github.com/weir-nos/weir/hal/libsai/internal/store"
	"github.com/weir-nos/weir/sai"
	"github.com/weir-nos/weir/sai/units"
)

// syncInterface writes a router interface, if it exists. Its MTU is that of
// its largest port, so that the ports alone decide what is too long.
func (c *chip) syncInterface(k sai.RouterInterfaceKey) {
	if c.state[k] == nil {
		return
	}
	kind, on := abi.InterfaceOfVLAN, store.Ref(abi.InterfaceVLAN, c.store.Get(k.VLAN))
	mtu := units.Bytes(abi.InterfaceMTU.Default)
	if k.Port != "" {
		kind, on = abi.InterfaceOfPort, store.Ref(abi.InterfacePort, c.owned[k.Port].Object)
		mtu = sai.Get[sai.Port](c.state, k.Port).MaxFrame
	}
	for _, user := range c.ledger.Users(k.VLAN) {
		if member, ok := user.(sai.VLANMemberKey); ok {
			mtu = max(mtu, sai.Get[sai.Port](c.state, member.Port).MaxFrame)
		}
	}
	// SAI traps frames for unknown neighbours unless it is told not to.
	miss, mac := abi.ActionTrap, c.routerMAC()
	if c.state[sai.TrapNeighbourMiss] == nil && c.lib.Support(abi.InterfaceMiss).Set {
		miss = abi.ActionDrop
	}
	c.store.Put(k, abi.Interface, store.Ref(abi.InterfaceRouter, c.router), store.Number(abi.InterfaceType, kind), on,
		store.Bytes(abi.InterfaceMAC, mac[:]), store.Number(abi.InterfaceMTU, mtu), store.Number(abi.InterfaceMiss, miss))
}

func (c *chip) syncInterfaces() {
	var keys []sai.Key
	for k := range c.state {
		if k.Kind() == sai.KindRouterInterface {
			keys = append(keys, k)
		}
	}
	slices.SortFunc(keys, sai.CompareKeys)
	for _, k := range keys {
		c.syncInterface(k.(sai.RouterInterfaceKey))
	}
}

// resizeInterfaces writes the interfaces whose MTU depends on a port's.
func (c *chip) resizeInterfaces(k sai.PortKey) {
	c.syncInterface(sai.RouterInterfaceKey{Port: k})
	for _, user := range c.ledger.Users(k) {
		if member, ok := user.(sai.VLANMemberKey); ok {
			c.syncInterface(sai.RouterInterfaceKey{VLAN: member.VLAN})
		}
	}
}

func (c *chip) putNeighbour(o sai.Neighbour) {
	key := c.lib.NeighbourKey(c.store.Get(o.ID.Interface).OID, o.ID.Address)
	c.store.PutEntry(o.ID, abi.Neighbour, key, store.Bytes(abi.NeighbourMAC, o.MAC[:]))
}

// nextHop returns the next hop through a neighbour, which exists while a route or a group uses it.
func (c *chip) nextHop(k sai.NeighbourKey) *store.Object {
	return c.store.Share(nextHopName(k), abi.NextHop, store.Number(abi.NextHopType, abi.NextHopIP),
		store.Bytes(abi.NextHopAddress, capi.IP(k.Address)), store.Ref(abi.NextHopInterface, c.store.Get(k.Interface)))
}

// memberName names a member of an ECMP group. A neighbour that is listed n times has n.
type memberName struct {
	group  sai.NextHopGroupKey
	via    sai.NeighbourKey
	repeat int
}

func memberNames(o sai.Object) (names []memberName) {
	group, _ := o.(sai.NextHopGroup)
	seen := map[sai.NeighbourKey]int{}
	for _, via := range group.Members {
		names = append(names, memberName{group.ID, via, seen[via]})
		seen[via]++
	}
	return names
}

// programECMP adds members before it removes any, as far as the group's width allows.
func (c *chip) programECMP(k sai.NextHopGroupKey, op sai.Op) {
	have, want := memberNames(op.Old), memberNames(op.New)
	size := len(have)
	going := slices.DeleteFunc(have, func(m memberName) bool { return slices.Contains(want, m) })
	group := c.store.Put(k, abi.ECMP, store.Number(abi.ECMPType, abi.ECMPUnordered))
	for _, m := range want {
		if c.store.Get(m) != nil {
			continue
		}
		if size++; size > c.caps.ECMPWidth && len(going) > 0 {
			c.store.Remove(going[0])
			going, size = going[1:], size-1
		}
		c.store.Put(m, abi.ECMPMember, store.Ref(abi.ECMPMemberGroup, group), store.Ref(abi.ECMPMemberHop, c.nextHop(m.via)))
	}
	for _, m := range going {
		c.store.Remove(m)
	}
	if op.New == nil {
		c.store.Remove(k)
	}
}

// putRoute has a route forward only while it has somewhere to go.
func (c *chip) putRoute(o sai.Route) {
	key := c.lib.RouteKey(c.router.OID, o.ID.Prefix)
	var target *store.Object
	switch {
	case o.Action == sai.RouteDrop:
		c.store.PutEntry(o.ID, abi.Route, key, store.Number(abi.RouteAction, abi.ActionDrop), store.Ref(abi.RouteVia, nil))
		return
	case o.Action == sai.RouteToCPU:
		target = c.cpu
	case o.Group != "":
		target = c.store.Get(o.Group)
	case o.Via != sai.NeighbourKey{}:
		target = c.nextHop(o.Via)
	default:
		target = c.store.Get(o.Attached)
	}
	c.store.PutEntry(o.ID, abi.Route, key, store.Ref(abi.RouteVia, target), store.Number(abi.RouteAction, abi.ActionForward))
}
