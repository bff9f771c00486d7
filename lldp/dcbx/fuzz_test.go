package dcbx_test

import (
	"reflect"
	"slices"
	"testing"

	"github.com/weir-nos/weir/lldp"
	"github.com/weir-nos/weir/lldp/dcbx"
)

// FuzzDecode takes the optional TLVs of an LLDPDU.
func FuzzDecode(f *testing.F) {
	for _, c := range literals {
		f.Add(unhex(c.hex))
	}
	for _, c := range faulty {
		f.Add(unhex(c.hex))
	}
	start := unhex(mandatory)
	f.Fuzz(func(t *testing.T, data []byte) {
		var pdu lldp.PDU
		if pdu.UnmarshalBinary(slices.Concat(start, data)) != nil {
			return
		}
		tlvs, fault := dcbx.Decode(&pdu)
		again, err := dcbx.Decode(&lldp.PDU{Org: tlvs.Encode()})
		if err != nil || !reflect.DeepEqual(tlvs, again) {
			t.Fatalf("%+v came back as %+v, error %v", tlvs, again, err)
		}

		neighbours := []lldp.Neighbour{{PDU: pdu, Source: low}}
		r := dcbx.Negotiate(dcbx.TLVs{ETS: ets(false, 10), PFC: pfc(false, ours)}, high, neighbours)
		if r.ETS != tables(10) || r.PFC != ours || message(r.Malformed) != message(fault) {
			t.Fatalf("an unwilling port came to %+v", r)
		}
		r = dcbx.Negotiate(dcbx.TLVs{ETS: ets(true, 10), PFC: pfc(true, ours)}, high, neighbours)
		if r.PFCMismatch || slices.Max(r.ETS.Queue[:]) > 7 || dcbx.Shares(r.ETS.Bandwidth) != r.ETS.Bandwidth {
			t.Fatalf("a willing port came to %+v", r)
		}
	})
}
