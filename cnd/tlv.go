package cnd

import (
	"github.com/weir-nos/weir/lldp"
	"github.com/weir-nos/weir/sai/units"
)

const tlvSubtype = 8

// TLV is the congestion notification TLV.
type TLV struct {
	CNPV  units.PrioritySet // the priorities that the port runs as CNPVs
	Ready units.PrioritySet // those of them that it does not remap
}

// Encode returns the TLV for an LLDPDU, or nothing if it has no CNPV.
func (t TLV) Encode() []lldp.OrgTLV {
	if t.CNPV == 0 {
		return nil
	}
	return []lldp.OrgTLV{{OUI: lldp.IEEE8021, Subtype: tlvSubtype, Info: []byte{byte(t.CNPV), byte(t.Ready)}}}
}

// Peer is what LLDP knows of the far end of a link.
type Peer struct {
	Presence Presence
	TLV      TLV // if Presence is Speaks
}

// Presence is who is on a link.
type Presence uint8

// The possibilities.
const (
	Nobody  Presence = iota
	Silent           // one neighbour, with no CN TLV
	Garbled          // one neighbour, whose CN TLV is too short
	Speaks           // one neighbour, with a CN TLV
	Several
)

// PeerOf reads the neighbours of an LLDP port.
func PeerOf(p *lldp.Port) Peer {
	switch neighbours := p.Neighbours(); {
	case len(neighbours) > 1 || p.TooMany():
		return Peer{Presence: Several}
	case len(neighbours) == 0:
		return Peer{}
	default:
		switch info, ok := neighbours[0].Find(lldp.IEEE8021, tlvSubtype); {
		case !ok:
			return Peer{Presence: Silent}
		case len(info) < 2:
			return Peer{Presence: Garbled}
		default:
			return Peer{Presence: Speaks, TLV: TLV{units.PrioritySet(info[0]), units.PrioritySet(info[1])}}
		}
	}
}
