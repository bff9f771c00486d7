package wire

import "encoding/binary"

// UDPLen is the length of a UDP header.
const UDPLen = 8

// UDP is a view of a UDP datagram, RFC 768.
type UDP []byte

// DstPort returns the destination port.
func (u UDP) DstPort() uint16 { return binary.BigEndian.Uint16(u[2:]) }

// SetLength writes the length of the datagram, header included.
func (u UDP) SetLength(n int) { binary.BigEndian.PutUint16(u[4:], uint16(n)) }

// HasChecksum reports whether the sender computed one.
func (u UDP) HasChecksum() bool { return u[6]|u[7] != 0 }

// SetChecksum computes the checksum of the view. The sum given is that of what
// else it covers: the pseudo-header, and any bytes after the view.
func (u UDP) SetChecksum(rest Sum) {
	u[6], u[7] = 0, 0
	u.putChecksum(rest.Add(u))
}

// Encode completes a header that has its ports, for a datagram of n bytes whose payload is zeros.
func (u UDP) Encode(n int, pseudo Sum) {
	u.SetLength(n)
	u.putChecksum(pseudo + Sum(binary.BigEndian.Uint32(u)) + Sum(n))
}

func (u UDP) putChecksum(sum Sum) {
	checksum := sum.Checksum()
	if checksum == 0 {
		checksum = 0xffff // zero would mean that there is none
	}
	binary.BigEndian.PutUint16(u[6:], checksum)
}
