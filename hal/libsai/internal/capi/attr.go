package capi

import (
	"fmt"
	"net"
	"net/netip"

	"github.com/weir-nos/weir/hal/libsai/internal/abi"
	"github.com/weir-nos/weir/sai/units"
)

// OID is a library's id for an object. Zero is none.
type OID uint64

// Attr is an attribute and its value. Attrs can be compared.
type Attr struct {
	Of   *abi.Attr
	N    uint64 // a scalar, cut to its width
	Data string // any other value, or a list's elements, as C lays them out
}

// Integer is any type that a scalar can be made from.
type Integer interface {
	~int | ~int8 | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

// Number gives a value to a scalar attribute.
func Number[T Integer](a *abi.Attr, n T) Attr {
	unused := 64 - 8*a.Kind.Size()
	return Attr{Of: a, N: uint64(n) << unused >> unused}
}

// Bool gives a value to a boolean attribute.
func Bool(a *abi.Attr, b bool) Attr {
	if b {
		return Attr{Of: a, N: 1}
	}
	return Attr{Of: a}
}

// Bytes gives a value to an attribute that is not a scalar.
func Bytes(a *abi.Attr, b []byte) Attr { return Attr{Of: a, Data: string(b)} }

func (a Attr) String() string {
	switch kind := a.Of.Kind; {
	case kind == abi.I8:
		return fmt.Sprintf("%s = %d", a.Of.Name, int8(a.N))
	case kind < abi.OID:
		return fmt.Sprintf("%s = %d", a.Of.Name, a.N)
	}
	return a.Of.Name
}

// attrs lays out an array of attributes.
func (a *arena) attrs(attrs ...Attr) []byte {
	array := a.take(len(attrs) * abi.AttrSize)
	for i, attr := range attrs {
		b := array[i*abi.AttrSize:]
		le.PutUint32(b[abi.AttrID:], attr.Of.ID)
		switch value, kind := b[abi.AttrValue:], attr.Of.Kind; {
		case kind.IsScalar():
			le.PutUint64(value, attr.N)
		case kind.IsList():
			putList(value, len(attr.Data)/kind.Size(), a.hold(attr.Data))
		default:
			copy(value[:kind.Size()], attr.Data)
		}
	}
	return array
}

func putList(list []byte, count int, elements uintptr) {
	le.PutUint32(list[abi.ListCount:], uint32(count))
	le.PutUint64(list[abi.ListPointer:], uint64(elements))
}

// IP returns a sai_ip_address_t.
func IP(addr netip.Addr) []byte {
	b := make([]byte, abi.IP.Size())
	le.PutUint32(b[abi.IPFamily:], family(addr))
	copy(b[abi.IPAddress:], addr.AsSlice())
	return b
}

func family(addr netip.Addr) uint32 {
	if addr.Is4() {
		return uint32(abi.IPv4)
	}
	return uint32(abi.IPv6)
}

// Key is the struct that names an entry, which has no id.
type Key string

// RouteKey names a route.
func (l *Library) RouteKey(router OID, prefix netip.Prefix) Key {
	b := make([]byte, abi.RouteKeySize)
	le.PutUint64(b[abi.RouteKeySwitch:], uint64(l.Switch))
	le.PutUint64(b[abi.RouteKeyRouter:], uint64(router))
	le.PutUint32(b[abi.RouteKeyFamily:], family(prefix.Addr()))
	copy(b[abi.RouteKeyAddress:], prefix.Addr().AsSlice())
	copy(b[abi.RouteKeyMask:], net.CIDRMask(prefix.Bits(), prefix.Addr().BitLen()))
	return Key(b)
}

// NeighbourKey names a neighbour.
func (l *Library) NeighbourKey(routerInterface OID, addr netip.Addr) Key {
	b := make([]byte, abi.NeighbourKeySize)
	le.PutUint64(b[abi.NeighbourKeySwitch:], uint64(l.Switch))
	le.PutUint64(b[abi.NeighbourKeyInterface:], uint64(routerInterface))
	copy(b[abi.NeighbourKeyAddress:], IP(addr))
	return Key(b)
}

// FDBKey names an address in a VLAN.
func (l *Library) FDBKey(vlan OID, mac units.MAC) Key {
	b := make([]byte, abi.FDBKeySize)
	le.PutUint64(b[abi.FDBKeySwitch:], uint64(l.Switch))
	copy(b[abi.FDBKeyMAC:], mac[:])
	le.PutUint64(b[abi.FDBKeyVLAN:], uint64(vlan))
	return Key(b)
}
