//go:build linux

package kernel

import (
	"encoding/binary"
	"errors"
	"slices"
	"testing"

	"golang.org/x/sys/unix"
)

const (
	setV0    = "00140000 07000100 76300000 "
	accepted = "00140000 05000d00 00000000"
)

func TestDCBSetsAreAsIproute2SendsThem(t *testing.T) {
	for body, d := range map[string]DCB{
		setV0 + "90000d80 8c000200 00180000 00100000" + zeros(128): {PFC: &PFC{Enabled: 0x18, DelayBits: 4096}},
		setV0 + "10000d80 0c000380 08000100 05031a00":              {Apps: []App{{SelectDSCP, 3, 26}}},
		setV0 + "34000d80 30000a00 00000001 00000000 00000000 00800100" + zeros(28): {
			Buffers: &Buffers{BufferOf: [8]uint8{3: 1}, Bytes: [8]uint32{1: 98304}},
		},
	} {
		must(t, fake(t, 79, unix.NLM_F_ACK, body, accepted).SetDCB("v0", d))
	}
}

func TestStructsHaveTheKernelsLayout(t *testing.T) {
	ets := pack(ETS{TxPercent: [8]uint8{1}, Algorithm: [8]uint8{2}, ClassOf: [8]uint8{3}})
	if len(ets) != 59 || ets[3] != 1 || ets[19] != 2 || ets[27] != 3 {
		t.Errorf("ieee_ets is %x", ets)
	}
	first := func(v uint32) [8]uint32 { return [8]uint32{v} }
	qcn := pack(QCN{ // each value is its own offset
		MaxPoints: first(8), ResetMicroseconds: first(40), ResetBytes: first(72), Threshold: first(104), MaxMbps: first(136),
		AdditiveMbps: first(168), HyperMbps: first(200), Gain: first(232), MinKeptPercent: first(264), MinBitsPerSecond: first(296), Defense: first(328),
	})
	for offset := 8; offset < 360; offset += 32 {
		if got := binary.NativeEndian.Uint32(qcn[offset:]); int(got) != offset || len(qcn) != 360 {
			t.Errorf("ieee_qcn has %d bytes, and %d at %d", len(qcn), got, offset)
		}
	}
}

func TestAnAcknowledgedRefusalIsAnError(t *testing.T) {
	c := fake(t, 79, unix.NLM_F_ACK, setV0+"10000d80 0c000380 08000100 05031a00", "00140000 05000d00 ea000000")
	if err := c.SetDCB("v0", DCB{Apps: []App{{SelectDSCP, 3, 26}}}); !errors.Is(err, unix.EINVAL) {
		t.Errorf("got %v, want EINVAL", err)
	}
}

func TestAPartThatIsMissingIsNil(t *testing.T) {
	d, err := fake(t, 78, unix.NLM_F_ACK, "00150000 07000100 76300000",
		"00150000 9c000d80 8c000200 08180000"+zeros(132)+"0c000380 08000100 05031a00 05000e00 09000000").DCB("v0")
	must(t, err)
	if *d.PFC != (PFC{Classes: 8, Enabled: 0x18}) || d.ETS != nil || d.QCN != nil || d.Buffers != nil ||
		!slices.Equal(d.Apps, []App{{SelectDSCP, 3, 26}}) || d.Mode != ModeHost|ModeIEEE {
		t.Errorf("got %+v", d)
	}
}
