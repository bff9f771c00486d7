package config

import "github.com/weir-nos/weir/sai/units"

// The config of the protocols that the agent runs. Like the rest, it mirrors the YANG module.

// LLDP holds the timers and bounds of every port's LLDP agent.
type LLDP struct {
	Interval      units.Duration `yang:"interval"`
	Hold          uint8          `yang:"hold"`
	FastInterval  units.Duration `yang:"fast-interval"`
	FastCount     uint8          `yang:"fast-count"`
	Credit        uint8          `yang:"credit"`
	ReinitDelay   units.Duration `yang:"reinit-delay"`
	MaxNeighbours uint8          `yang:"max-neighbours"`
}

// PortLLDP is LLDP on one port.
type PortLLDP struct {
	Transmit bool `yang:"transmit"`
	Receive  bool `yang:"receive"`
}

// DCBX holds what every port advises its neighbour.
type DCBX struct {
	Applications map[Selector]map[uint16]units.Priority `yang:"applications"`
}

// PortDCBX is DCBX on one port.
type PortDCBX struct {
	Enabled    bool `yang:"enabled"`
	WillingPFC bool `yang:"willing-pfc"`
	WillingETS bool `yang:"willing-ets"`
}

// CN is the switch's congestion notification.
type CN struct {
	Enabled     bool                    `yang:"enabled"`
	CNMPriority units.Priority          `yang:"cnm-priority"`
	Priorities  map[units.Priority]CNPV `yang:"priorities"`
}

// CNPVs returns the priorities on which it runs.
func (c *CN) CNPVs() (set units.PrioritySet) {
	for p := range c.Priorities {
		set |= units.SetOf(p)
	}
	return set
}

// PortCN is where one port differs from the switch.
type PortCN struct {
	ReactionPoints map[units.Priority]ReactionPoint `yang:"reaction-points"`
	Priorities     map[units.Priority]CNPV          `yang:"priorities"`
}

// CNPV is the settings of one CNPV, on the switch or on a port.
type CNPV struct {
	Defense   Defense         `yang:"defense"`
	Alternate *units.Priority `yang:"alternate"`
	LLDP      *bool           `yang:"lldp"`
}

// CongestionPoint tunes a queue's congestion point.
type CongestionPoint struct {
	SetPoint   units.Bytes `yang:"set-point"`
	Weight     int8        `yang:"weight"`
	SampleBase units.Bytes `yang:"sample-base"`
	MinHeader  units.Bytes `yang:"min-header"`
}

// Watchdog holds what all ports' PFC watchdogs share.
type Watchdog struct {
	Poll units.Duration `yang:"poll"` // filled in if any port has a watchdog
}

// PortWatchdog is one port's PFC watchdog.
type PortWatchdog struct {
	Action      StormAction      `yang:"action"`
	Detection   units.Duration   `yang:"detection"`
	Restoration units.Duration   `yang:"restoration"`
	Priorities  []units.Priority `yang:"priorities"`
}

// Enumerations, spelt as in the module.
type (
	// Selector is what an application's number is.
	Selector string
	// Defense is a mode of a port for a CNPV, or who chooses it.
	Defense string
	// StormAction is what a watchdog does during a storm.
	StormAction string
)

// The values of the enumerations.
const (
	ByEtherType Selector = "ethertype"
	ByTCP       Selector = "tcp"
	ByUDP       Selector = "udp"
	ByPort      Selector = "port"
	ByDSCP      Selector = "dscp"

	InheritDefense Defense = "inherit"
	AutoDefense    Defense = "auto"
	Disabled       Defense = "disabled"
	Edge           Defense = "edge"
	Interior       Defense = "interior"
	InteriorReady  Defense = "interior-ready"

	DropStorm    StormAction = "drop"
	ForwardStorm StormAction = "forward"
	AlertStorm   StormAction = "alert"
)
