package sai

import (
	"strconv"

	"github.com/weir-nos/weir/sai/units"
)

// SAI has no IEEE 802.1Qau, so the objects here are Weir's own. A driver must
// never pass them to a vendor's library under made-up attribute ids.

// CNCapabilities describes a chip's congestion notification. A chip that can
// only remap has [KindDefense] in its tables, and no port here.
type CNCapabilities struct {
	CNPVs int // how many priorities may be CNPVs
	// Ports is those with congestion-point hardware. Any other can only be an [Edge].
	Ports map[PortKey]bool
	// AtIngress is true if a frame is sampled by the port that it came in by, so
	// that a queue of any port can be a congestion point.
	AtIngress bool
	// Stations is the ports that have reaction points, as a NIC may.
	Stations map[PortKey]bool
}

// DefenseKey names a CNPV on a port.
type DefenseKey struct {
	Port     PortKey
	Priority units.Priority
}

// Defense makes a priority a CNPV on a port. Without one, the priority is like
// any other there. It acts on the class that the port's PCP map gives the priority.
type Defense struct {
	ID   DefenseKey
	Mode DefenseMode `sai:"ext"`
	// Alternate is, for an Edge, the priority whose class and PCP arriving frames take.
	Alternate units.Priority `sai:"ext"`
}

// DefenseMode is what a port does to keep a congestion notification domain apart.
type DefenseMode uint8

// The modes.
const (
	Edge          DefenseMode = iota // remap what arrives, and strip CN-TAGs from what leaves
	Interior                         // only strip
	InteriorReady                    // neither
)

// CongestionPointKey names the congestion point of a queue.
type CongestionPointKey struct{ Queue QueueKey }

// CongestionPoint has a queue sample the frames of CNPVs and send CNMs about them.
type CongestionPoint struct {
	ID         CongestionPointKey
	SetPoint   units.Bytes `sai:"ext"` // cpQSp, from 100
	Weight     int8        `sai:"ext"` // the exponent of cpW, -10 to 10
	SampleBase units.Bytes `sai:"ext"` // cpSampleBase, from 10000
	MinHeader  units.Bytes `sai:"ext"` // cpMinHeaderOctets, up to 64
}

// ReactionPointKey names the reaction points of one priority on a port.
type ReactionPointKey struct {
	Port     PortKey
	Priority units.Priority
}

// ReactionPoint has a port slow down what it sends at a CNPV when CNMs arrive.
// It stands in place of a [Defense]: the port is a station, and remaps nothing.
type ReactionPoint struct {
	ID        ReactionPointKey
	Mode      DefenseMode    `sai:"ext"` // CN-TAGs are added only when InteriorReady
	TimeReset units.Duration `sai:"ext"` // rpgTimeReset, in whole microseconds
	ByteReset units.Bytes    `sai:"ext"` // rpgByteReset
	Threshold uint32         `sai:"ext"` // rpgThreshold
	MaxRate   units.Rate     `sai:"ext"` // rpgMaxRate; this and the two steps are whole Mb/s
	Additive  units.Rate     `sai:"ext"` // rpgAiRate
	Hyper     units.Rate     `sai:"ext"` // rpgHaiRate
	Gain      uint8          `sai:"ext"` // rpgGd, a shift count up to 16
	MinKept   units.Fraction `sai:"ext"` // rpgMinDecFac, in whole percent from 1
	MinRate   units.Rate     `sai:"ext"` // rpgMinRate
}

// Kind implements [Key].
func (ReactionPointKey) Kind() Kind { return KindReactionPoint }

func (k ReactionPointKey) String() string { return DefenseKey(k).String() }

// Key implements [Object].
func (o ReactionPoint) Key() Key { return o.ID }

// Kind implements [Key].
func (DefenseKey) Kind() Kind { return KindDefense }

func (k DefenseKey) String() string {
	return "of priority " + strconv.Itoa(int(k.Priority)) + " on " + string(k.Port)
}

// Key implements [Object].
func (o Defense) Key() Key { return o.ID }

// Kind implements [Key].
func (CongestionPointKey) Kind() Kind { return KindCongestionPoint }

func (k CongestionPointKey) String() string { return k.Queue.String() }

// Key implements [Object].
func (o CongestionPoint) Key() Key { return o.ID }

func (c *Capabilities) checkDefense(d Defense) error {
	if d.Mode != Edge && !c.CN.Ports[d.ID.Port] {
		return Errorf(d.ID, ErrNotSupported, "%s has no congestion point on this port, so it can only be an edge", c.Chip)
	}
	return require(d.ID, d.ID.Port != "" && d.Mode <= InteriorReady && max(d.ID.Priority, d.Alternate) < units.Priorities &&
		(d.Mode != Edge || d.Alternate != d.ID.Priority), "its port, mode, priority or alternate is out of range")
}

func (c *Capabilities) checkCongestionPoint(p CongestionPoint) error {
	if !c.CN.Ports[p.ID.Queue.Port] && !c.CN.AtIngress {
		return Errorf(p.ID, ErrNotSupported, "%s has no congestion point on this port", c.Chip)
	}
	const most = 1<<32 - 1
	return require(p.ID, p.ID.Queue.Port != "" && 100 <= p.SetPoint && p.SetPoint <= most && -10 <= p.Weight && p.Weight <= 10 &&
		10000 <= p.SampleBase && p.SampleBase <= most && 0 <= p.MinHeader && p.MinHeader <= 64, "a setting is out of range")
}

func (c *Capabilities) checkReactionPoint(p ReactionPoint) error {
	const most = 1<<32 - 1
	switch {
	case !c.CN.Stations[p.ID.Port]:
		return Errorf(p.ID, ErrNotSupported, "%s has no reaction point on this port", c.Chip)
	case p.TimeReset%units.Microsecond != 0 || (p.MaxRate%units.Mbps)|(p.Additive%units.Mbps)|(p.Hyper%units.Mbps) != 0 || p.MinKept%units.Percent != 0:
		return Errorf(p.ID, ErrInvalid, "its time must be whole microseconds, its steps and highest rate whole Mb/s, and min-kept whole percent")
	}
	return require(p.ID, p.ID.Priority < units.Priorities && p.Mode <= InteriorReady && p.Gain <= 16 && p.TimeReset > 0 &&
		0 < p.ByteReset && p.ByteReset <= most && 0 < p.MinKept && p.MinKept <= units.Whole &&
		min(p.Additive, p.Hyper) >= 0 && 0 < p.MinRate && p.MinRate <= min(p.MaxRate, most), "a setting is out of range")
}
