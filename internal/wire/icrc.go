package wire

import (
	"encoding/binary"
	"hash/crc32"
)

var (
	// icrcStart is the CRC of the eight FF bytes that stand for InfiniBand's local route header.
	icrcStart = crc32.ChecksumIEEE([]byte{0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff})
	zeros     [MaxFrame]byte
)

// ICRC returns the invariant CRC of a RoCEv2 packet, which the packet carries
// low byte first. The packet starts with its IP header, has its UDP header at
// offset udp, and goes on with some implicit zeros before its ICRC. Fields that
// a switch may change count as all ones; they are overwritten, then put back.
func ICRC(packet IP, udp, implicit int) uint32 {
	var savedIP [12]byte
	var savedUDP [UDPLen + BTHLen]byte
	copy(savedIP[:], packet)
	copy(savedUDP[:], packet[udp:])
	if packet.Is4() {
		packet[1], packet[8], packet[10], packet[11] = 0xff, 0xff, 0xff, 0xff // TOS, TTL, checksum
	} else {
		binary.BigEndian.PutUint32(packet, 0x6fffffff) // traffic class, flow label
		packet[7] = 0xff                               // hop limit
	}
	packet[udp+6], packet[udp+7], packet[udp+UDPLen+4] = 0xff, 0xff, 0xff // checksum; FECN and BECN
	crc := crc32.Update(icrcStart, crc32.IEEETable, packet)
	copy(packet, savedIP[:])
	copy(packet[udp:], savedUDP[:])
	return crc32.Update(crc, crc32.IEEETable, zeros[:implicit])
}

// ICRCTable gives the ICRCs of a run of packets without reading their payload.
//
// A CRC is linear, so changing a byte changes it by an amount that depends only
// on the change and on how many bytes follow. The table holds those amounts for
// the bytes that differ among a queue pair's packets of one length: the IPv4
// identification, the opcode, AckReq and the PSN. Two such packets p and q have
// ICRC(p) ^ Part(p) == ICRC(q) ^ Part(q).
type ICRCTable struct {
	id     [2][256]uint32
	opcode [256]uint32
	psn    [4][256]uint32
}

// NewICRCTable returns the table for packets with no IP options and with n
// bytes between the BTH and the ICRC.
func NewICRCTable(n int) *ICRCTable {
	const idOffset = 4
	t := new(ICRCTable)
	for i := range t.id {
		fillCRC(&t.id[i], IPv4Len-idOffset-i+UDPLen+BTHLen+n)
	}
	fillCRC(&t.opcode, BTHLen+n)
	for i := range t.psn {
		fillCRC(&t.psn[i], len(t.psn)-i+n)
	}
	return t
}

// fillCRC tabulates the effect on a CRC of the byte that is n from the end.
func fillCRC(row *[256]uint32, n int) {
	tail := make([]byte, n)
	none := crc32.ChecksumIEEE(tail)
	for bit := 1; bit < len(row); bit <<= 1 {
		tail[0] = byte(bit)
		effect := crc32.ChecksumIEEE(tail) ^ none
		for rest := range bit {
			row[bit|rest] = effect ^ row[rest]
		}
	}
}

// Part returns what a packet's changing bytes contribute to its ICRC.
func (t *ICRCTable) Part(ip IP, b BTH) uint32 {
	part := t.psn[3][b[11]] ^ t.psn[2][b[10]] ^ t.psn[1][b[9]] ^ t.psn[0][b[8]] ^ t.opcode[b[0]]
	if ip.Is4() {
		part ^= t.id[1][ip[5]] ^ t.id[0][ip[4]]
	}
	return part
}

// SetICRC gives the frame an implicit ICRC.
func (f *Frame) SetICRC(crc uint32) {
	binary.LittleEndian.PutUint32(f.ICRC[:], crc)
	f.HasICRC = true
}
