package lldp

import (
	"slices"
	"time"

	"github.com/weir-nos/weir/sai/units"
)

// Port is one 802.1AB agent, on the nearest-bridge address 01-80-C2-00-00-0E.
// Ports share nothing, so two links to one chassis age and shut down apart.
// A Port is not safe for concurrent use.
type Port struct {
	source units.MAC
	up     bool
	cfg    Config

	local advertisement
	tx    transmitter

	neighbours []Neighbour // sorted by Chassis ID and Port ID
	// frames[i] is the frame that neighbours[i] was decoded from, up to its
	// End TLV. The bytes are never changed, and the Neighbour points into them.
	frames       [][]byte
	tooManyUntil time.Duration // when tooManyNeighborsTimer runs out, or Never if it is not running
	changes      []Change

	stats Stats
}

// Stats holds a port's counters, under their names in the standard and its MIB.
type Stats struct {
	FramesOut       uint64 // statsFramesOutTotal, shutdown LLDPDUs included
	FramesIn        uint64 // statsFramesInTotal: valid LLDPDUs, even if refused for want of room
	FramesDiscarded uint64 // statsFramesDiscardedTotal: frames dropped, for whatever reason
	FramesInErrors  uint64 // statsFramesInErrorsTotal: LLDPDUs that were malformed, or held a TLV that was
	TLVsDiscarded   uint64 // statsTLVsDiscardedTotal: optional TLVs that were malformed or repeated
	TLVsUnknown     uint64 // statsTLVsUnrecognizedTotal: TLVs of reserved types; those in [PDU.Org] are not counted
	LengthErrors    uint64 // lldpduLengthErrors: calls of [Port.SetLocal] with too much to say

	Inserts uint64 // lldpV2StatsRemTablesInserts: neighbours added
	Deletes uint64 // lldpV2StatsRemTablesDeletes: neighbours removed, for whatever cause
	Drops   uint64 // lldpV2StatsRemTablesDrops: LLDPDUs refused for want of room
	Ageouts uint64 // statsAgeoutsTotal: neighbours whose TTL ran out
}

// NewPort returns an agent that sends from the given address. Its link is down,
// and it sends nothing until [Port.SetLocal] has told it what to say.
func NewPort(source units.MAC, cfg Config) *Port {
	return &Port{source: source, cfg: cfg.withDefaults(), tooManyUntil: Never}
}

// Configure changes the settings.
//
// Turning Transmit off makes a shutdown LLDPDU due, and nothing follows that
// until ReinitDelay has passed. A new Interval or Hold is a local change.
// Turning Receive off forgets the neighbours. Lowering MaxNeighbours forgets
// the last of them, which then count as refused.
func (p *Port) Configure(now time.Duration, cfg Config) {
	old, wasSending := p.cfg, p.sending()
	p.cfg = cfg.withDefaults()

	switch {
	case wasSending && !p.sending():
		p.stopSending(now)
	case !wasSending && p.sending():
		p.startSending(now)
	case wasSending:
		p.retune(now, &old)
	}

	if !p.cfg.Receive {
		p.forgetAll(Disabled)
	}
	for last := len(p.neighbours) - 1; last >= p.cfg.MaxNeighbours; last-- {
		p.refuseUntil(p.neighbours[last].Expires)
		p.forget(last, Disabled)
	}
}

// SetLink reports the state of the link (portEnabled). Going down forgets the
// neighbours at once. Coming up starts afresh, with full credit and an LLDPDU
// due at once. Repeating the present state does nothing.
func (p *Port) SetLink(now time.Duration, up bool) {
	if up == p.up {
		return
	}
	p.up = up
	p.tx = transmitter{quietUntil: now}
	p.forgetAll(LinkDown)
	if p.sending() {
		p.startSending(now)
	}
}

// Advance ages the neighbours and runs the timers. It never sends.
func (p *Port) Advance(now time.Duration) {
	p.age(now)
	p.runTimer(now)
}

// Deadline returns when [Port.Advance] or [Port.Transmit] next has work, or
// [Never]. If a frame is due, it is no later than the last time passed in.
// Any call that takes a time may move it.
func (p *Port) Deadline() time.Duration {
	next := min(p.transmitDeadline(), p.tooManyUntil)
	for i := range p.neighbours {
		next = min(next, p.neighbours[i].Expires)
	}
	return next
}

// Settled reports whether the port is at rest: its link is down, or fast start
// is over, nothing is due or held back, and its credit is full. Earning credit
// is not work, so a port can settle before its next [Port.Deadline].
func (p *Port) Settled(now time.Duration) bool {
	if p.sending() && (p.tx.wanted || p.tx.fast > 0 || p.tx.creditFull > now) {
		return false
	}
	return !p.up || p.Deadline() > now
}

// Stats returns the counters. Nothing resets them.
func (p *Port) Stats() Stats { return p.stats }

// Clone returns a port in the same state. Nothing done to either affects the other.
func (p *Port) Clone() *Port {
	// Encoded bytes and decoded PDUs are replaced, never changed, so both may hold them.
	q := *p
	q.neighbours = slices.Clone(p.neighbours)
	q.frames = slices.Clone(p.frames)
	q.changes = slices.Clone(p.changes)
	return &q
}
