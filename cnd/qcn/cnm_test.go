package qcn_test

import (
	"bytes"
	"encoding/hex"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/weir-nos/weir/cnd/qcn"
	"github.com/weir-nos/weir/sai/units"
)

func unhex(s string) []byte {
	b, err := hex.DecodeString(strings.ReplaceAll(s, " ", ""))
	if err != nil {
		panic(err)
	}
	return b
}

// The worked example: a queue that grew from 30,000 to 45,000 bytes.
var (
	workedPDU = unhex("0017 02000000 00fe0503 fed7 00ea 6000 020000000002 000e 88b5 0001 0203 0405 0607 0809 0a0b")
	workedCNM = qcn.CNM{
		Feedback: 23, CPID: [8]byte{2, 0, 0, 0, 0, 0xfe, 5, 3}, Offset: -297, Delta: 234,
		Priority: 3, Destination: units.MAC{2, 0, 0, 0, 0, 2}, MSDU: unhex("88b5 0001 0203 0405 0607 0809 0a0b"),
	}
)

func TestWorkedCNM(t *testing.T) {
	cp := qcn.NewCP(qcn.DefaultCP())
	m := qcn.CNM{CPID: workedCNM.CPID, Priority: 3, Destination: workedCNM.Destination, MSDU: workedCNM.MSDU}
	cp.Sample(30000, &m, nil)
	cp.Sample(45000, &m, nil)
	if got, err := m.AppendBinary([]byte{0x22, 0xe7}); err != nil || !bytes.Equal(got, append([]byte{0x22, 0xe7}, workedPDU...)) {
		t.Errorf("encoded % x, %v", got, err)
	}
}

func TestParseCNM(t *testing.T) {
	with := func(at int, b ...byte) []byte {
		pdu := slices.Clone(workedPDU)
		copy(pdu[at:], b)
		return pdu
	}
	msdu := func(b []byte) qcn.CNM {
		m := workedCNM
		m.MSDU = b
		return m
	}
	long := make([]byte, 65)
	for name, c := range map[string]struct {
		pdu  []byte
		want qcn.CNM
		err  error
	}{
		"worked example":            {pdu: workedPDU, want: workedCNM},
		"padding":                   {pdu: slices.Concat(workedPDU, long), want: workedCNM},
		"version and reserved bits": {pdu: with(0, 0xff, 0xd7), want: workedCNM},
		"bits below the priority":   {pdu: with(14, 0x7f, 0xff), want: workedCNM},
		"no MSDU":                   {pdu: with(23, 0)[:24], want: msdu([]byte{})},
		"64 bytes of MSDU":          {pdu: append(with(23, 64)[:24], long...), want: msdu(long[:64])},
		"empty":                     {err: qcn.ErrShort},
		"23 bytes":                  {pdu: workedPDU[:23], err: qcn.ErrShort},
		"MSDU one byte short":       {pdu: workedPDU[:37], err: qcn.ErrMSDU},
		"65 bytes of MSDU":          {pdu: append(with(23, 65)[:24], long...), err: qcn.ErrMSDU},
		"high byte of the length":   {pdu: with(22, 1), err: qcn.ErrMSDU},
	} {
		if got, err := qcn.ParseCNM(c.pdu); !errors.Is(err, c.err) || !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v, %v; want %+v, %v", name, got, err, c.want, c.err)
		}
	}
}

func TestALongMSDUIsNotEncoded(t *testing.T) {
	m := qcn.CNM{MSDU: make([]byte, 65)}
	if b, err := m.AppendBinary([]byte{1}); !errors.Is(err, qcn.ErrMSDU) || len(b) != 1 {
		t.Errorf("got % x, %v", b, err)
	}
	m.MSDU = m.MSDU[:64]
	if b, err := m.AppendBinary(nil); err != nil || len(b) != 88 || qcn.MaxCNM != 88 {
		t.Errorf("the longest PDU has %d bytes, %v", len(b), err)
	}
}

// FuzzParseCNM checks that exactly the well-formed PDUs parse, that they encode
// to the same bytes less what a receiver ignores, and that none can take a
// reaction point out of its bounds.
func FuzzParseCNM(f *testing.F) {
	f.Add(workedPDU)
	f.Add(workedPDU[:23])
	f.Add(make([]byte, 24))
	f.Add(bytes.Repeat([]byte{0xff}, 100))
	f.Fuzz(func(t *testing.T, b []byte) {
		m, err := qcn.ParseCNM(b)
		valid := len(b) >= 24 && b[22] == 0 && b[23] <= 64 && len(b) >= 24+int(b[23])
		if valid != (err == nil) {
			t.Fatalf("% x: %v", b, err)
		}
		if !valid {
			return
		}
		want := slices.Clone(b[:24+b[23]])
		want[0], want[1], want[14], want[15] = 0, want[1]&0x3f, want[14]&0xe0, 0
		if got, err := m.AppendBinary(nil); err != nil || !bytes.Equal(got, want) {
			t.Fatalf("encoded % x, %v; want % x", got, err, want)
		}
		rp := qcn.NewRP(qcn.DefaultRP(10*units.Gbps), nil)
		if rp.Notify(0, &m); rp.Rate() < 5*units.Gbps || rp.Rate() > 10*units.Gbps {
			t.Fatalf("%+v cut 10G to %v", m, rp.Rate())
		}
	})
}
