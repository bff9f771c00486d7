package cnd_test

import (
	"bytes"
	"slices"
	"testing"
	"time"

	"github.com/weir-nos/weir/cnd"
	"github.com/weir-nos/weir/lldp"
	"github.com/weir-nos/weir/sai/units"
)

// The worked example: CNPVs 3 and 5, and Ready on 3 only.
var (
	workedBytes = []byte{0xfe, 0x06, 0x00, 0x80, 0xc2, 0x08, 0x28, 0x08}
	workedTLV   = cnd.TLV{CNPV: units.SetOf(3, 5), Ready: units.SetOf(3)}
)

// lldpFrame returns a frame from station n, with a TTL of 121 s and some more TLVs.
func lldpFrame(n byte, tlvs ...byte) []byte {
	return slices.Concat([]byte{
		0x01, 0x80, 0xc2, 0, 0, 0x0e, 2, 0, 0, 0, 0, n, 0x88, 0xcc,
		0x02, 7, 4, 2, 0, 0, 0, 0, n, 0x04, 2, 5, 'a', 0x06, 2, 0, 121,
	}, tlvs, []byte{0, 0})
}

func TestWorkedTLV(t *testing.T) {
	pdu := lldp.PDU{
		Chassis: lldp.ChassisMAC(units.MAC{2, 0, 0, 0, 0, 1}), Port: lldp.PortName("a"),
		TTL: 121 * time.Second, Org: workedTLV.Encode(),
	}
	if got, err := pdu.AppendBinary(nil); err != nil || !bytes.Equal(got, lldpFrame(1, workedBytes...)[14:]) {
		t.Errorf("encoded % x, %v", got, err)
	}
	if got := (cnd.TLV{Ready: three}).Encode(); got != nil {
		t.Errorf("with no CNPV: %v", got)
	}
}

func TestPeerOf(t *testing.T) {
	worked, heard := lldpFrame(1, workedBytes...), cnd.Peer{Presence: cnd.Speaks, TLV: workedTLV}
	for name, c := range map[string]struct {
		frames [][]byte
		room   int
		after  time.Duration
		want   cnd.Peer
	}{
		"nobody":          {},
		"worked example":  {frames: [][]byte{worked}, want: heard},
		"a longer TLV":    {frames: [][]byte{lldpFrame(1, 0xfe, 7, 0, 0x80, 0xc2, 8, 0x28, 0x08, 0xff)}, want: heard},
		"a short TLV":     {frames: [][]byte{lldpFrame(1, 0xfe, 5, 0, 0x80, 0xc2, 8, 0x28)}, want: cnd.Peer{Presence: cnd.Garbled}},
		"an empty TLV":    {frames: [][]byte{lldpFrame(1, 0xfe, 4, 0, 0x80, 0xc2, 8)}, want: cnd.Peer{Presence: cnd.Garbled}},
		"another subtype": {frames: [][]byte{lldpFrame(1, 0xfe, 6, 0, 0x80, 0xc2, 11, 0x88, 0x08)}, want: cnd.Peer{Presence: cnd.Silent}},
		"another OUI":     {frames: [][]byte{lldpFrame(1, 0xfe, 6, 0, 0x12, 0x0f, 8, 0x28, 0x08)}, want: cnd.Peer{Presence: cnd.Silent}},
		"withdrawn":       {frames: [][]byte{worked, lldpFrame(1)}, want: cnd.Peer{Presence: cnd.Silent}},
		"expired":         {frames: [][]byte{worked}, after: 121 * time.Second},
		"two that agree":  {frames: [][]byte{worked, lldpFrame(2, workedBytes...)}, want: cnd.Peer{Presence: cnd.Several}},
		"one refused":     {frames: [][]byte{worked, lldpFrame(2)}, room: 1, want: cnd.Peer{Presence: cnd.Several}},
	} {
		port := lldp.NewPort(units.MAC{2, 0, 0, 0, 0, 0xfe}, lldp.Config{Receive: true, MaxNeighbours: c.room})
		port.SetLink(0, true)
		for _, frame := range c.frames {
			port.Receive(0, frame)
		}
		if port.Advance(c.after); cnd.PeerOf(port) != c.want {
			t.Errorf("%s: got %+v, want %+v", name, cnd.PeerOf(port), c.want)
		}
	}
}
