//go:build linux

package switchdev

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"slices"

	"github.com/vishvananda/netlink"
	"golang.org/x/sys/unix"

	"github.com/weir-nos/weir/sai"
)

const (
	// ownProtocol, "W" in ASCII, marks the driver's routes in the main table.
	ownProtocol = 87
	// routeMetric is above that of any neighbour's host route, and of the machine's own routes.
	routeMetric = 1 << 30
	loopback    = 1 // its index in every namespace
)

// routeID is what tells routes apart in the kernel.
type routeID struct {
	prefix netip.Prefix
	metric int
}

// route is what one does. The zero value is no route.
type route struct {
	kind    int   // such as RTN_UNICAST
	hops    []hop // of a unicast route, sorted
	foreign bool  // somebody else made it
	failed  bool  // the chip has refused it
}

type hop struct {
	index   int
	gateway netip.Addr // none for an attached route
}

func sortHops(hops []hop) []hop {
	slices.SortFunc(hops, func(a, b hop) int { return cmp.Or(a.gateway.Compare(b.gateway), cmp.Compare(a.index, b.index)) })
	return slices.Compact(hops)
}

func ipNet(p netip.Prefix) *net.IPNet {
	return &net.IPNet{IP: p.Addr().AsSlice(), Mask: net.CIDRMask(p.Bits(), p.Addr().BitLen())}
}

func addrOf(ip net.IP) netip.Addr {
	a, _ := netip.AddrFromSlice(ip)
	return a.Unmap()
}

func prefixOf(n *net.IPNet) netip.Prefix {
	if n == nil {
		return netip.Prefix{}
	}
	bits, _ := n.Mask.Size()
	return netip.PrefixFrom(addrOf(n.IP), bits)
}

func (d *driver) changeRoute(k sai.RouteKey, op sai.Op) error {
	old, _ := op.Old.(sai.Route)
	o, held := op.New.(sai.Route)
	var (
		want   route
		placed bool
		err    error
	)
	if k.Prefix.IsSingleIP() && (old.Action == sai.RouteToCPU || o.Action == sai.RouteToCPU) {
		if placed, err = d.syncAddress(k.Prefix); err != nil {
			return err
		}
	}
	if held && !placed {
		if want, err = d.routeFor(&o); err != nil {
			return err
		}
	}
	if err := d.settleRoute(routeID{k.Prefix, routeMetric}, want); err != nil {
		return err
	}
	if none := (sai.RouterInterfaceKey{}); d.auditing || old.Attached == none && o.Attached == none {
		return nil
	}
	// The own addresses in the subnet may have a new home.
	for _, other := range d.state {
		if own, ok := other.(sai.Route); ok && own.Action == sai.RouteToCPU && own.ID != k && k.Prefix.Contains(own.ID.Prefix.Addr()) {
			if err := d.changeRoute(own.ID, sai.Op{Old: own, New: own}); err != nil {
				return err
			}
		}
	}
	return nil
}

// routeFor leaves out the hops on ports that are down, which the kernel refuses.
// With none left the route drops, so that its frames do not take a shorter one.
func (d *driver) routeFor(o *sai.Route) (route, error) {
	if o.Action == sai.RouteToCPU {
		return route{kind: unix.RTN_LOCAL}, nil
	}
	next := sai.Get[sai.NextHopGroup](d.state, o.Group).Members
	if o.Via != (sai.NeighbourKey{}) {
		next = []sai.NeighbourKey{o.Via}
	} else if o.Attached != (sai.RouterInterfaceKey{}) {
		next = []sai.NeighbourKey{{Interface: o.Attached}}
	}
	var hops []hop
	for _, n := range next {
		if o.ID.Prefix.Addr().Is6() && n.Address.Is4() {
			return route{}, fmt.Errorf("%w: Linux has no IPv6 route through an IPv4 neighbour", sai.ErrNotSupported)
		}
		if index, up, err := d.routedLink(n.Interface); err != nil {
			return route{}, err
		} else if up && n.Interface != d.avoiding {
			hops = append(hops, hop{index, n.Address})
		}
	}
	if len(hops) == 0 {
		return route{kind: unix.RTN_BLACKHOLE}, nil
	}
	return route{kind: unix.RTN_UNICAST, hops: sortHops(hops)}, nil
}

func readRoutes() (map[routeID]route, error) {
	list, err := netlink.RouteList(nil, netlink.FAMILY_ALL)
	all := make(map[routeID]route, len(list))
	for _, r := range list {
		have := route{kind: r.Type, foreign: r.Protocol != ownProtocol, failed: r.Flags&unix.RTM_F_OFFLOAD_FAILED != 0}
		if len(r.MultiPath) == 0 {
			r.MultiPath = []*netlink.NexthopInfo{{LinkIndex: r.LinkIndex, Gw: r.Gw, Via: r.Via}}
		}
		for _, next := range r.MultiPath {
			if via, ok := next.Via.(*netlink.Via); ok {
				next.Gw = via.Addr
			}
			if r.Type == unix.RTN_UNICAST {
				have.hops = sortHops(append(have.hops, hop{next.LinkIndex, addrOf(next.Gw)}))
			}
		}
		all[routeID{prefixOf(r.Dst), r.Priority}] = have
	}
	return all, err
}

func (d *driver) settleRoute(id routeID, want route) error {
	return setting[route]{
		what: "the route to " + id.prefix.String(),
		read: func() (route, error) {
			all, err := d.dumps.routes.get(readRoutes)
			return all[id], err
		},
		holds: func(have route) bool {
			if have.foreign {
				return want.kind == 0
			}
			return have.kind == want.kind && slices.Equal(have.hops, want.hops) && !have.failed
		},
		write: func(have route) error {
			switch r := want.message(id); {
			case have.foreign:
				return fmt.Errorf("%w: another program has one of the same metric", sai.ErrExists)
			case want.kind == 0:
				r.Scope = netlink.SCOPE_NOWHERE // any
				return netlink.RouteDel(r)
			default:
				return netlink.RouteReplace(r)
			}
		},
	}.settle(d)
}

func (r route) message(id routeID) *netlink.Route {
	m := &netlink.Route{Dst: ipNet(id.prefix), Priority: id.metric, Protocol: ownProtocol, Type: r.kind}
	for _, h := range r.hops {
		next := &netlink.NexthopInfo{LinkIndex: h.index}
		switch {
		case !h.gateway.IsValid():
			m.Scope = netlink.SCOPE_LINK
		case h.gateway.Is4() == id.prefix.Addr().Is4():
			next.Gw, next.Flags = h.gateway.AsSlice(), int(netlink.FLAG_ONLINK) // a neighbour needs no attached route
		default:
			next.Via, next.Flags = &netlink.Via{AddrFamily: netlink.FAMILY_V6, Addr: h.gateway.AsSlice()}, int(netlink.FLAG_ONLINK)
		}
		m.MultiPath = append(m.MultiPath, next)
	}
	if len(m.MultiPath) == 1 {
		only := m.MultiPath[0]
		m.LinkIndex, m.Gw, m.Via, m.Flags, m.MultiPath = only.LinkIndex, only.Gw, only.Via, only.Flags, nil
	}
	if r.kind == unix.RTN_LOCAL {
		m.LinkIndex, m.Scope = loopback, netlink.SCOPE_HOST
	}
	return m
}
