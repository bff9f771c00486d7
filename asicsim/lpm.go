package asicsim

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"
)

// routeTable finds the longest matching prefix of one address family. It is a
// trie that takes a byte of the address at each step, built anew by the first
// look-up after a change.
type routeTable struct {
	nodes    []trieNode // the root is first; empty while stale
	routes   []Route    // what the nodes' leaves number from 1
	byPrefix map[netip.Prefix]Route
}

// A trieNode's slot is 0 for no route, a route's number, or minus a child's index.
type trieNode [256]int32

func (t *routeTable) set(prefix netip.Prefix, r *Route) {
	t.nodes = t.nodes[:0]
	if r == nil {
		delete(t.byPrefix, prefix)
		return
	}
	if t.byPrefix == nil {
		t.byPrefix = map[netip.Prefix]Route{}
	}
	t.byPrefix[prefix] = *r
}

func (t *routeTable) lookup(address []byte) *Route {
	if len(t.nodes) == 0 {
		t.build()
	}
	var slot int32
	for _, b := range address {
		if slot = t.nodes[-slot][b]; slot > 0 {
			return &t.routes[slot-1]
		} else if slot == 0 {
			break
		}
	}
	return nil
}

// build enters the shortest prefixes first, so that longer ones overwrite them.
func (t *routeTable) build() {
	t.nodes, t.routes = append(t.nodes, trieNode{}), t.routes[:0]
	byLength := func(a, b netip.Prefix) int { return cmp.Or(a.Bits()-b.Bits(), a.Addr().Compare(b.Addr())) }
	for _, prefix := range slices.SortedFunc(maps.Keys(t.byPrefix), byLength) {
		t.routes = append(t.routes, t.byPrefix[prefix])
		address, length, node := prefix.Addr().AsSlice(), prefix.Bits(), int32(0)
		for ; length > 8; address, length = address[1:], length-8 {
			node = t.child(node, address[0])
		}
		for i := range 1 << (8 - length) {
			t.nodes[node][int(address[0])+i] = int32(len(t.routes))
		}
	}
}

// child returns the node under a slot. A new one inherits the slot's route.
func (t *routeTable) child(node int32, b byte) int32 {
	if inherited := t.nodes[node][b]; inherited >= 0 {
		var child trieNode
		for i := range child {
			child[i] = inherited
		}
		t.nodes[node][b] = -int32(len(t.nodes))
		t.nodes = append(t.nodes, child)
	}
	return -t.nodes[node][b]
}
