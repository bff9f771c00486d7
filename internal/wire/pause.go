package wire

import (
	"encoding/binary"

	"github.com/weir-nos/weir/sai/units"
)

// Quanta is a pause time in units of 512 bit times. Zero resumes.
type Quanta uint16

// MaxQuanta is the longest pause.
const MaxQuanta Quanta = 0xffff

// Bytes returns how many bytes a link could carry in that time.
func (q Quanta) Bytes() units.Bytes { return units.Bytes(q) * 64 }

const (
	opcodePause = 0x0001 // IEEE 802.3 annex 31B
	opcodePFC   = 0x0101 // IEEE 802.3 annex 31D
)

var pauseAddress = units.MAC{0x01, 0x80, 0xc2, 0x00, 0x00, 0x01}

// Pause is the content of a PAUSE or PFC frame.
type Pause struct {
	// Link is true for PAUSE, which reads as the same time for all eight priorities.
	Link       bool
	Priorities units.PrioritySet // those whose time counts
	Times      [units.Priorities]Quanta
}

// LinkPause returns the content of a PAUSE frame.
func LinkPause(q Quanta) Pause {
	return Pause{Link: true, Priorities: units.AllPriorities, Times: [...]Quanta{q, q, q, q, q, q, q, q}}
}

// Stopped returns the priorities for which the frame is an XOFF.
func (p *Pause) Stopped() units.PrioritySet {
	var s units.PrioritySet
	for i, t := range p.Times {
		if t != 0 {
			s |= 1 << i
		}
	}
	return s & p.Priorities
}

// WritePause makes an empty frame into a PAUSE or PFC frame.
func (f *Frame) WritePause(src units.MAC, p *Pause) {
	f.AppendEthernet(pauseAddress, src, 0, TypeMACControl)
	if p.Link {
		f.Data = binary.BigEndian.AppendUint32(f.Data, opcodePause<<16|uint32(p.Times[0]))
	} else {
		f.Data = binary.BigEndian.AppendUint32(f.Data, opcodePFC<<16|uint32(p.Priorities))
		for _, t := range p.Times {
			f.Data = binary.BigEndian.AppendUint16(f.Data, uint16(t))
		}
	}
	f.SetLength(len(f.Data))
}

// ReadPause decodes a PAUSE or PFC frame, and reports false for any other.
func ReadPause(f *Frame) (p Pause, ok bool) {
	if len(f.Data) < EthernetLen+4 || Ethernet(f.Data).Type() != TypeMACControl {
		return p, false
	}
	body := f.Data[EthernetLen:]
	switch opcode := binary.BigEndian.Uint16(body); {
	case opcode == opcodePause:
		return LinkPause(Quanta(binary.BigEndian.Uint16(body[2:]))), true
	case opcode != opcodePFC || len(body) < 4+2*units.Priorities:
		return p, false
	}
	p.Priorities = units.PrioritySet(body[3])
	for i := range p.Times {
		p.Times[i] = Quanta(binary.BigEndian.Uint16(body[4+2*i:]))
	}
	return p, true
}
