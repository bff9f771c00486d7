package units

import (
	"fmt"
	"iter"
	"math/bits"
	"net"
	"strconv"
	"strings"
)

// Priorities is how many priorities there are. A port has as many traffic
// classes, ingress groups and egress queues.
const Priorities = 8

// The four numbers, each 0 to 7, that steer a frame. They are often equal, and
// maps in the switch's config let them differ.
type (
	// Priority is what the wire carries: a VLAN tag's PCP, or a bit of a PFC frame.
	Priority uint8
	// Class is the traffic class that the classifier gives a frame inside the chip.
	Class uint8
	// Group is an ingress priority group, the account that triggers a pause.
	Group uint8
	// Queue is the index of an egress queue on its port.
	Queue uint8
)

// DSCP is a differentiated-services code point, 0 to 63.
type DSCP uint8

// VLAN is a VLAN identifier, 1 to 4094. Zero means none.
type VLAN uint16

// Colour is a frame's drop precedence, which picks its WRED curve.
type Colour uint8

// The colours, numbered as in SAI.
const (
	Green Colour = iota
	Yellow
	Red

	// Colours is how many there are.
	Colours = 3
)

func (c Colour) String() string {
	if c >= Colours {
		return "colour " + strconv.Itoa(int(c))
	}
	return [Colours]string{"green", "yellow", "red"}[c]
}

// PrioritySet is a set of priorities; bit n is priority n, as in a PFC frame.
type PrioritySet uint8

// AllPriorities holds all eight.
const AllPriorities PrioritySet = 0xff

// SetOf returns the set of the given priorities.
func SetOf(priorities ...Priority) PrioritySet {
	var s PrioritySet
	for _, p := range priorities {
		s |= 1 << p
	}
	return s
}

// Has reports whether p is in the set.
func (s PrioritySet) Has(p Priority) bool { return s>>p&1 != 0 }

// All yields the set's priorities, lowest first.
func (s PrioritySet) All() iter.Seq[Priority] {
	return func(yield func(Priority) bool) {
		for rest := uint8(s); rest != 0; rest &= rest - 1 {
			if !yield(Priority(bits.TrailingZeros8(rest))) {
				return
			}
		}
	}
}

func (s PrioritySet) String() string {
	var parts []string
	for p := range s.All() {
		parts = append(parts, strconv.Itoa(int(p)))
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

// MAC is a 48-bit Ethernet address.
type MAC [6]byte

// ParseMAC reads an address such as 02:00:00:00:00:01.
func ParseMAC(s string) (MAC, error) {
	hw, err := net.ParseMAC(s)
	if err != nil || len(hw) != len(MAC{}) {
		return MAC{}, fmt.Errorf("%q is not a MAC address such as 02:00:00:00:00:01", s)
	}
	return MAC(hw), nil
}

// IsGroup reports whether m is a multicast or the broadcast address.
func (m MAC) IsGroup() bool { return m[0]&1 != 0 }

func (m MAC) String() string { return net.HardwareAddr(m[:]).String() }

// MarshalText implements [encoding.TextMarshaler].
func (m MAC) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (m *MAC) UnmarshalText(text []byte) (err error) {
	*m, err = ParseMAC(string(text))
	return err
}
