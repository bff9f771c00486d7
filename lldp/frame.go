package lldp

import (
	"encoding/binary"

	"github.com/weir-nos/weir/sai/units"
)

// The Ethernet frame around an LLDPDU, without its FCS.
const (
	etherType = 0x88cc

	sourceOffset = 6
	typeOffset   = 12
	frameHeader  = 14
	minFrame     = 60

	maxSent = 1500 // the longest LLDPDU that a port sends
	// maxReceived is the longest that it accepts. Some agents fill a jumbo
	// frame, but what a neighbour costs in memory needs a bound.
	maxReceived = 9216
)

var nearestBridge = units.MAC{0x01, 0x80, 0xc2, 0x00, 0x00, 0x0e}

// forAgent reports whether a frame is untagged LLDP to the nearest bridge.
func forAgent(frame []byte) bool {
	return len(frame) >= frameHeader && units.MAC(frame) == nearestBridge &&
		binary.BigEndian.Uint16(frame[typeOffset:]) == etherType
}

// newFrame returns a header with room behind it for n bytes and any padding.
func newFrame(source units.MAC, n int) []byte {
	b := make([]byte, 0, max(frameHeader+n, minFrame))
	b = append(append(b, nearestBridge[:]...), source[:]...)
	return binary.BigEndian.AppendUint16(b, etherType)
}

// pad extends a frame from newFrame with zeros to Ethernet's least length.
func pad(frame []byte) []byte { return frame[:max(len(frame), minFrame)] }
