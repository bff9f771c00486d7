package dcbx

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/weir-nos/weir/lldp"
	"github.com/weir-nos/weir/sai/units"
)

// Subtypes under the OUI of IEEE 802.1.
const (
	subtypeETS            = 9
	subtypeRecommendation = 10
	subtypePFC            = 11
	subtypeApps           = 12
)

// Sizes of what follows the subtype, and the parts of its first byte.
const (
	etsSize = 1 + 4 + 8 + 8
	pfcSize = 2
	appSize = 3 // each entry, behind one reserved byte

	willingBit     = 0x80
	cbsBit         = 0x40
	mbcBit         = 0x40
	maxClassesMask = 0x07 // 0 means 8
	capacityMask   = 0x0f
)

// orgHeader is the OUI and the subtype, which a TLV's length counts.
const orgHeader = 4

// kinds describes each TLV. A decode function is given at least size bytes.
var kinds = [...]struct {
	name   string
	size   int
	decode func(*TLVs, []byte) error
}{
	subtypeETS:            {"ETS configuration", etsSize, (*TLVs).decodeETS},
	subtypeRecommendation: {"ETS recommendation", etsSize, (*TLVs).decodeRecommendation},
	subtypePFC:            {"PFC configuration", pfcSize, (*TLVs).decodePFC},
	subtypeApps:           {"application priority", 1, (*TLVs).decodeApps},
}

// Decode reads the DCBX TLVs of an LLDPDU. A TLV that is too short, ends within
// an entry or repeats an earlier one is left out alone and named in the error;
// the rest is returned. Reserved bits and surplus bytes are ignored. Values are
// reported as they were sent, whether or not they make sense.
func Decode(pdu *lldp.PDU) (TLVs, error) {
	var (
		t      TLVs
		seen   [len(kinds)]int
		faults []error
	)
	for _, org := range pdu.Org {
		if org.OUI != lldp.IEEE8021 || org.Subtype < subtypeETS || org.Subtype > subtypeApps {
			continue
		}
		kind := &kinds[org.Subtype]
		seen[org.Subtype]++
		var err error
		switch n := seen[org.Subtype]; {
		case n > 2: // named once is enough
		case n == 2:
			err = errors.New("is repeated")
		case len(org.Info) < kind.size:
			err = fmt.Errorf("is too short: its length is %d, not %d", orgHeader+len(org.Info), orgHeader+kind.size)
		default:
			err = kind.decode(&t, org.Info)
		}
		if err != nil {
			faults = append(faults, fmt.Errorf("dcbx: the %s TLV %w", kind.name, err))
		}
	}
	return t, errors.Join(faults...)
}

func (t *TLVs) decodeETS(b []byte) error {
	t.ETS = &ETSConfig{
		Willing:    b[0]&willingBit != 0,
		CBS:        b[0]&cbsBit != 0,
		MaxClasses: int((b[0]-1)&maxClassesMask) + 1,
		Tables:     decodeTables(b[1:]),
	}
	return nil
}

func (t *TLVs) decodeRecommendation(b []byte) error {
	t.Recommendation = new(decodeTables(b[1:]))
	return nil
}

func (t *TLVs) decodePFC(b []byte) error {
	t.PFC = &PFC{
		Willing:  b[0]&willingBit != 0,
		MBC:      b[0]&mbcBit != 0,
		Capacity: int(b[0] & capacityMask),
		Enabled:  units.PrioritySet(b[1]),
	}
	return nil
}

func (t *TLVs) decodeApps(b []byte) error {
	b = b[1:]
	if len(b)%appSize != 0 {
		return errors.New("ends within an entry")
	}
	t.Apps = make([]App, 0, len(b)/appSize)
	for ; len(b) > 0; b = b[appSize:] {
		t.Apps = append(t.Apps, App{Selector(b[0] & 7), binary.BigEndian.Uint16(b[1:]), units.Priority(b[0] >> 5)})
	}
	return nil
}

func decodeTables(b []byte) (t Tables) {
	for i, pair := range b[:4] {
		t.Queue[2*i], t.Queue[2*i+1] = units.Queue(pair>>4), units.Queue(pair&0x0f)
	}
	copy(t.Bandwidth[:], b[4:12])
	for i, a := range b[12:20] {
		t.Algorithm[i] = Algorithm(a)
	}
	return t
}

// Encode returns the TLVs for [lldp.PDU.Org], in the order of their subtypes.
// A number too large for its field loses its high bits.
func (t *TLVs) Encode() []lldp.OrgTLV {
	var out []lldp.OrgTLV
	add := func(subtype uint8, info []byte) {
		out = append(out, lldp.OrgTLV{OUI: lldp.IEEE8021, Subtype: subtype, Info: info})
	}
	if e := t.ETS; e != nil {
		add(subtypeETS, e.encode(bit(e.Willing, willingBit)|bit(e.CBS, cbsBit)|byte(e.MaxClasses)&maxClassesMask))
	}
	if t.Recommendation != nil {
		add(subtypeRecommendation, t.Recommendation.encode(0))
	}
	if p := t.PFC; p != nil {
		add(subtypePFC, []byte{bit(p.Willing, willingBit) | bit(p.MBC, mbcBit) | byte(p.Capacity)&capacityMask, byte(p.Enabled)})
	}
	if t.Apps != nil {
		b := make([]byte, 1, 1+appSize*len(t.Apps))
		for _, a := range t.Apps {
			b = binary.BigEndian.AppendUint16(append(b, byte(a.Priority)<<5|byte(a.Selector)&7), a.Protocol)
		}
		add(subtypeApps, b)
	}
	return out
}

// encode returns the tables behind the given first byte.
func (t *Tables) encode(first byte) []byte {
	b := append(make([]byte, 0, etsSize), first)
	for i := 0; i < len(t.Queue); i += 2 {
		b = append(b, byte(t.Queue[i])<<4|byte(t.Queue[i+1])&0x0f)
	}
	b = append(b, t.Bandwidth[:]...)
	for _, a := range t.Algorithm {
		b = append(b, byte(a))
	}
	return b
}

func bit(set bool, mask byte) byte {
	if set {
		return mask
	}
	return 0
}
