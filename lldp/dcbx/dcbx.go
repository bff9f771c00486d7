// Package dcbx is the Data Center Bridging Exchange of IEEE 802.1Q: the LLDP
// TLVs for enhanced transmission selection (ETS), priority-based flow control
// (PFC) and application priorities, and the rules by which a willing port
// adopts its peer's settings. The older CEE and CIN dialects are not understood.
//
// All of it is pure functions. Whenever the neighbours or the configuration
// change, call [Negotiate] with the configured values, put the [Result] into
// operation, and advertise that with the configured Willing bits.
//
// The rules come from IEEE's MIB and YANG modules and from other
// implementations, not from the text of the standard. No conformance is claimed.
package dcbx

import (
	"strconv"

	"github.com/weir-nos/weir/sai/units"
)

// TLVs holds what one port says. A nil field has no TLV.
type TLVs struct {
	ETS            *ETSConfig // how this port transmits
	Recommendation *Tables    // how it would like its peer to
	PFC            *PFC
	Apps           []App // empty but not nil is a TLV with no entries; one TLV holds 168
}

// ETSConfig is the ETS Configuration TLV.
type ETSConfig struct {
	Willing    bool // the port adopts its peer's recommendation
	CBS        bool // it has the credit-based shaper
	MaxClasses int  // how many traffic classes it has, 1 to 8
	Tables
}

// Tables says how a port shares its link among traffic classes.
type Tables struct {
	// Queue is the Priority Assignment Table: the traffic class of each
	// priority. The wire has four bits for it, and some agents send 15.
	Queue     [8]units.Queue
	Bandwidth [8]uint8     // the TC Bandwidth Table: per cent, by traffic class
	Algorithm [8]Algorithm // the TSA Assignment Table, by traffic class
}

// Algorithm is a transmission selection algorithm (TSA).
type Algorithm uint8

// The algorithms. Other values are reserved.
const (
	Strict      Algorithm = 0
	CreditBased Algorithm = 1
	ETS         Algorithm = 2
	Vendor      Algorithm = 255
)

var algorithmNames = map[Algorithm]string{Strict: "strict", CreditBased: "credit-based", ETS: "ets", Vendor: "vendor"}

func (a Algorithm) String() string { return name(algorithmNames, a) }

// PFC is the PFC Configuration TLV.
type PFC struct {
	Willing  bool // the port adopts its peer's priorities
	MBC      bool // MACsec bypass capability: set if MACsec cannot be bypassed
	Capacity int  // PFC cap: how many traffic classes can run PFC at once, up to 8
	Enabled  units.PrioritySet
}

// App is an entry of the Application Priority TLV: a protocol and the priority
// that it should be sent with.
type App struct {
	Selector Selector
	Protocol uint16
	Priority units.Priority
}

// Selector says what an [App]'s Protocol is.
type Selector uint8

// The selectors. Other values are reserved.
const (
	EtherType Selector = iota + 1
	TCP                // a port of TCP or SCTP
	UDP                // a port of UDP or DCCP
	AnyPort            // a port of any of the four
	DSCP
)

var selectorNames = map[Selector]string{EtherType: "ethertype", TCP: "tcp", UDP: "udp", AnyPort: "any-port", DSCP: "dscp"}

func (s Selector) String() string { return name(selectorNames, s) }

func name[T ~uint8](names map[T]string, v T) string {
	if s, ok := names[v]; ok {
		return s
	}
	return "reserved(" + strconv.Itoa(int(v)) + ")"
}
