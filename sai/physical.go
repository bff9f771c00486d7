package sai

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/weir-nos/weir/sai/units"
)

// FEC is a port's forward error correction.
type FEC uint8

// The choices.
const (
	FECDefault FEC = iota // as the platform has it
	FECNone
	FECReedSolomon
	FECFireCode
)

// AutoNeg says whether a port negotiates its link.
type AutoNeg uint8

// The choices.
const (
	AutoNegDefault AutoNeg = iota // as the platform has it
	AutoNegOff
	AutoNegOn
)

// PortLimits is what one of the chip's own ports cannot go beyond. A field that is zero sets no limit.
type PortLimits struct {
	Speeds   []units.Rate // all that it runs at
	MaxFrame units.Bytes
}

// RunsAt reports whether a speed is within the limits.
func (l PortLimits) RunsAt(speed units.Rate) bool {
	return len(l.Speeds) == 0 || slices.Contains(l.Speeds, speed)
}

// Carries reports whether a longest frame is within the limits.
func (l PortLimits) Carries(frame units.Bytes) bool { return l.MaxFrame == 0 || frame <= l.MaxFrame }

// LimitsOf returns a port's limits. One that is made of lanes has none that are known.
func (c *Capabilities) LimitsOf(port PortKey, lanes Lanes) PortLimits {
	if lanes != (Lanes{}) {
		return PortLimits{}
	}
	return c.Limits[port]
}

// Lane is a SerDes lane, numbered across the whole chip.
type Lane uint32

// MaxLanes is the most lanes that one port has.
const MaxLanes = 8

// Lanes is a list of lanes that can be compared. The zero value is empty.
type Lanes struct {
	n     uint8
	lanes [MaxLanes]Lane
}

// LanesOf returns a list of at most [MaxLanes].
func LanesOf(lanes ...Lane) (l Lanes) {
	l.n = uint8(copy(l.lanes[:len(lanes)], lanes))
	return l
}

// All returns the lanes, in order.
func (l Lanes) All() []Lane { return l.lanes[:l.n] }

// Overlaps reports whether two lists share a lane.
func (l Lanes) Overlaps(other Lanes) bool {
	return slices.ContainsFunc(l.All(), func(lane Lane) bool { return slices.Contains(other.All(), lane) })
}

func (l Lanes) String() string { return fmt.Sprint(l.All()) }

// Equal reports whether two lists are the same.
func (l Lanes) Equal(other Lanes) bool { return l == other }

// MarshalJSON writes a list of numbers.
func (l Lanes) MarshalJSON() ([]byte, error) { return json.Marshal(l.All()) }

// UnmarshalJSON reads a list of numbers.
func (l *Lanes) UnmarshalJSON(data []byte) error {
	var lanes []Lane
	if err := json.Unmarshal(data, &lanes); err != nil {
		return err
	}
	if len(lanes) > MaxLanes {
		return fmt.Errorf("%d lanes are more than a port has", len(lanes))
	}
	*l = LanesOf(lanes...)
	return nil
}

// Cage is the lanes of one of the chip's own ports, and how they can be divided.
type Cage struct {
	Lanes Lanes
	// Breakouts is the numbers of equal parts that it can be divided into, such as 2 and 4.
	Breakouts []int
}

// Parts returns the lanes of each of n equal parts, or nil if the cage cannot be divided so.
func (c *Cage) Parts(n int) (parts []Lanes) {
	lanes := c.Lanes.All()
	if n < 1 || len(lanes) < n || len(lanes)%n != 0 || n > 1 && !slices.Contains(c.Breakouts, n) {
		return nil
	}
	for part := range slices.Chunk(lanes, len(lanes)/n) {
		parts = append(parts, LanesOf(part...))
	}
	return parts
}

// LanesOf returns the lanes that a port takes: those that it names, or else its cage's, if it has one.
func (c *Capabilities) LanesOf(p *Port) Lanes {
	if p.Lanes != (Lanes{}) {
		return p.Lanes
	}
	return c.Cages[p.ID].Lanes
}

// TopSpeed returns the highest speed of a port, and false if the chip can have
// no such port. With lanes, they must be a cage or one of its equal parts.
func (c *Capabilities) TopSpeed(port PortKey, lanes Lanes) (units.Rate, bool) {
	if lanes == (Lanes{}) {
		top, ok := c.Ports[port]
		return top, ok
	}
	for name, cage := range c.Cages {
		if cage.Lanes.Overlaps(lanes) {
			n := len(cage.Lanes.All()) / len(lanes.All())
			if slices.Contains(cage.Parts(n), lanes) {
				return c.Ports[name] / units.Rate(n), true
			}
		}
	}
	return 0, false
}
