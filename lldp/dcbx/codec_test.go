package dcbx_test

import (
	"encoding/hex"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weir-nos/weir/lldp"
	"github.com/weir-nos/weir/lldp/dcbx"
	"github.com/weir-nos/weir/sai/units"
)

const (
	mandatory = "0202 0761  0402 0561  0602 0079 "
	tablesHex = " 0001 0002  3c28000000000000  0202000000000000 " // tables(60)
	pfcHex    = "fe 06 00 80 c2 0b 88 08 "
)

func unhex(s string) []byte {
	b, err := hex.DecodeString(strings.Join(strings.Fields(s), ""))
	if err != nil {
		panic(err)
	}
	return b
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// tables gives class 0 a share, priority 3 the rest, and priority 7 a strict class.
func tables(share uint8) dcbx.Tables {
	return dcbx.Tables{
		Queue:     [8]units.Queue{3: 1, 7: 2},
		Bandwidth: [8]uint8{share, 100 - share},
		Algorithm: [8]dcbx.Algorithm{dcbx.ETS, dcbx.ETS},
	}
}

// pduWith returns an LLDPDU with the given optional TLVs.
func pduWith(t *testing.T, tlvs string) *lldp.PDU {
	t.Helper()
	var pdu lldp.PDU
	if err := pdu.UnmarshalBinary(unhex(mandatory + tlvs)); err != nil {
		t.Fatal(err)
	}
	return &pdu
}

var willingPFC = &dcbx.PFC{Willing: true, Capacity: 8, Enabled: units.SetOf(3)}

var literals = []struct {
	name, hex string
	tlvs      dcbx.TLVs
}{
	{"none", "", dcbx.TLVs{}},
	{"PFC", pfcHex, dcbx.TLVs{PFC: willingPFC}},
	{"PFC with MBC", "fe06 0080c2 0b 42 81", dcbx.TLVs{PFC: &dcbx.PFC{MBC: true, Capacity: 2, Enabled: units.SetOf(0, 7)}}},
	{"RoCEv2", "fe 08 00 80 c2 0c 00 63 12 b7", dcbx.TLVs{Apps: []dcbx.App{{Selector: dcbx.UDP, Protocol: 4791, Priority: 3}}}},
	{"two applications", "fe0b 0080c2 0c 00 e1 8906 05 001a", dcbx.TLVs{Apps: []dcbx.App{
		{Selector: dcbx.EtherType, Protocol: 0x8906, Priority: 7}, {Selector: dcbx.DSCP, Protocol: 26},
	}}},
	{"no applications", "fe05 0080c2 0c 00", dcbx.TLVs{Apps: []dcbx.App{}}},
	{"ETS with 8 classes", "fe19 0080c2 09 80" + tablesHex, dcbx.TLVs{ETS: &dcbx.ETSConfig{Willing: true, MaxClasses: 8, Tables: tables(60)}}},
	{"ETS with 3 classes", "fe19 0080c2 09 43" + tablesHex, dcbx.TLVs{ETS: &dcbx.ETSConfig{CBS: true, MaxClasses: 3, Tables: tables(60)}}},
	{"recommendation", "fe19 0080c2 0a 00" + tablesHex, dcbx.TLVs{Recommendation: new(tables(60))}},
	{"values that make no sense", "fe19 0080c2 0a 00 f8000000 ff00000000000000 07ff010000000000", dcbx.TLVs{Recommendation: &dcbx.Tables{
		Queue: [8]units.Queue{15, 8}, Bandwidth: [8]uint8{255}, Algorithm: [8]dcbx.Algorithm{7, dcbx.Vendor, dcbx.CreditBased},
	}}},
}

func TestLiteralBytes(t *testing.T) {
	for _, c := range literals {
		t.Run(c.name, func(t *testing.T) {
			pdu := pduWith(t, c.hex)
			got, err := dcbx.Decode(pdu)
			if err != nil {
				t.Fatal(err)
			}
			equal(t, "decoded", got, c.tlvs)

			pdu.Org = c.tlvs.Encode()
			b, err := pdu.AppendBinary(nil)
			if err != nil {
				t.Fatal(err)
			}
			equal(t, "encoded", b, unhex(mandatory+c.hex+"0000"))
		})
	}
}

// faulty holds LLDPDUs of which only willingPFC can be used.
var faulty = []struct{ name, hex, err string }{
	{"reserved bits and surplus bytes", "fe07 0080c2 0b b8 08 ff", ""},
	{"other TLVs", "fe06 001b21 0b 0000  fe06 0080c2 08 2808  fe04 0080c2 0d" + pfcHex, ""},
	{"short ETS", "fe18 0080c2 09" + tablesHex + pfcHex, "dcbx: the ETS configuration TLV is too short: its length is 24, not 25"},
	{"half an entry", "fe07 0080c2 0c 00 63 12" + pfcHex, "dcbx: the application priority TLV ends within an entry"},
	{"repeated", pfcHex + "fe06 0080c2 0b 08 ff  fe06 0080c2 0b 08 fe", "dcbx: the PFC configuration TLV is repeated"},
	{"two faults", "fe04 0080c2 0a  fe04 0080c2 0c" + pfcHex, "dcbx: the ETS recommendation TLV is too short: its length is 4, not 25\n" +
		"dcbx: the application priority TLV is too short: its length is 4, not 5"},
}

func message(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

func TestBadTLVIsLeftOutAlone(t *testing.T) {
	for _, c := range faulty {
		t.Run(c.name, func(t *testing.T) {
			got, err := dcbx.Decode(pduWith(t, c.hex))
			equal(t, "decoded", got, dcbx.TLVs{PFC: willingPFC})
			equal(t, "error", message(err), c.err)
		})
	}
}

func TestOversizeNumbersStayInTheirFields(t *testing.T) {
	tlvs := dcbx.TLVs{
		ETS:  &dcbx.ETSConfig{MaxClasses: 255, Tables: dcbx.Tables{Queue: [8]units.Queue{1: 255}}},
		PFC:  &dcbx.PFC{Capacity: 255},
		Apps: []dcbx.App{{Selector: 255}},
	}
	org := tlvs.Encode()
	equal(t, "ETS", org[0].Info[:2], []byte{0x07, 0x0f})
	equal(t, "PFC", org[1].Info, []byte{0x0f, 0})
	equal(t, "applications", org[2].Info, []byte{0, 0x07, 0, 0})
}

func TestStrings(t *testing.T) {
	equal(t, "algorithm", dcbx.CreditBased.String(), "credit-based")
	equal(t, "reserved algorithm", dcbx.Algorithm(3).String(), "reserved(3)")
	equal(t, "selector", dcbx.AnyPort.String(), "any-port")
	equal(t, "reserved selector", dcbx.Selector(0).String(), "reserved(0)")
}
