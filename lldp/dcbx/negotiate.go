package dcbx

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/weir-nos/weir/lldp"
	"github.com/weir-nos/weir/sai/units"
)

// Result is what a port should put into operation, and what it knows of its peer.
type Result struct {
	ETS        Tables
	ETSAdopted bool // ETS is the peer's recommendation

	PFC        units.PrioritySet
	PFCAdopted bool              // PFC is the peer's
	PeerPFC    units.PrioritySet // empty if the peer sent no PFC TLV
	// PFCMismatch means that the peer sent a PFC TLV that differs from PFC, and
	// that it will not adopt ours. The link is then not lossless as configured.
	PFCMismatch bool

	Apps []App // the peer's
	// Malformed names the peer's TLVs that were left out, and says why a
	// willing port refused a recommendation. The other fields hold regardless.
	Malformed error
}

// Negotiate applies the willing rules. local.ETS and local.PFC are the
// configured values, never an earlier result; nil stands for zero values that
// are neither willing nor advertised. localMAC is the source of the port's
// LLDPDUs. With no neighbour, or several, there is no peer and local wins.
// Pass none while [lldp.Port.TooMany] holds, since there are then more than it lists.
//
// ETS is asymmetric: a willing port adopts the peer's recommendation, whether
// or not the peer is willing. It refuses one whose bandwidths do not total 100,
// or that has a reserved algorithm or a traffic class above 7.
//
// PFC is symmetric: a willing port adopts the priorities of an unwilling peer.
// If both are willing, those of the lower MAC address win. Implementations
// differ on that tie, so at least one end of a link should be unwilling.
//
// Whether the chip can do what was adopted is for the caller to judge:
// MaxClasses, CBS and Capacity are advertised, not enforced.
func Negotiate(local TLVs, localMAC units.MAC, neighbours []lldp.Neighbour) Result {
	var r Result
	if local.ETS != nil {
		r.ETS = local.ETS.Tables
	}
	if local.PFC != nil {
		r.PFC = local.PFC.Enabled
	}
	if len(neighbours) != 1 {
		return r
	}
	n := &neighbours[0]
	peer, err := Decode(&n.PDU)
	r.Apps, r.Malformed = peer.Apps, err

	if local.ETS != nil && local.ETS.Willing && peer.Recommendation != nil {
		if err := peer.Recommendation.check(); err != nil {
			r.Malformed = errors.Join(r.Malformed, fmt.Errorf("dcbx: the ETS recommendation TLV %w", err))
		} else {
			r.ETS, r.ETSAdopted = *peer.Recommendation, true
		}
	}

	if peer.PFC != nil {
		r.PeerPFC = peer.PFC.Enabled
		if adopts(local.PFC, peer.PFC, localMAC, n.Source) {
			r.PFC, r.PFCAdopted = r.PeerPFC, true
		}
		r.PFCMismatch = r.PFC != r.PeerPFC && !adopts(peer.PFC, local.PFC, n.Source, localMAC)
	}
	return r
}

// adopts reports whether port a takes port b's priorities. It never holds both
// ways round, so two ports cannot keep swapping.
func adopts(a, b *PFC, aMAC, bMAC units.MAC) bool {
	return a != nil && b != nil && a.Willing && (!b.Willing || bytes.Compare(bMAC[:], aMAC[:]) < 0)
}

// check returns why the tables cannot be put into operation.
func (t *Tables) check() error {
	for priority, class := range t.Queue {
		if class >= units.Priorities {
			return fmt.Errorf("puts priority %d in traffic class %d; the highest is 7", priority, class)
		}
	}
	total := 0
	for class, a := range t.Algorithm {
		if _, known := algorithmNames[a]; !known {
			return fmt.Errorf("gives traffic class %d the reserved algorithm %d", class, a)
		}
		total += int(t.Bandwidth[class])
	}
	if total != 100 {
		return fmt.Errorf("has bandwidths that total %d%%, not 100%%", total)
	}
	return nil
}
