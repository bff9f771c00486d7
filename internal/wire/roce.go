package wire

import "encoding/binary"

// RoCEPort is the UDP destination port of RoCEv2.
const RoCEPort = 4791

// Lengths of RoCEv2's headers, and of the reserved bytes after a CNP's BTH.
const (
	BTHLen         = 12
	AETHLen        = 4
	ImmediateLen   = 4
	CNPReservedLen = 16
)

// Opcode is the operation that a BTH names.
type Opcode uint8

// The reliable connection's SEND and its acknowledgement, and RoCEv2's
// congestion notification packet.
const (
	SendFirst   Opcode = 0x00
	SendMiddle  Opcode = 0x01
	SendLast    Opcode = 0x02
	SendLastImm Opcode = 0x03 // with immediate data
	SendOnly    Opcode = 0x04
	SendOnlyImm Opcode = 0x05
	Acknowledge Opcode = 0x11
	CNP         Opcode = 0x81
)

// QP is the 24-bit number of a queue pair.
type QP uint32

// PSN is a packet sequence number. Only its low 24 bits count.
type PSN uint32

// PSNWindow is how many packets may be unacknowledged: half of all the numbers.
const PSNWindow = 1 << 23

const low24 = 1<<24 - 1

// Sub returns how far p is after q, from -PSNWindow to PSNWindow-1.
func (p PSN) Sub(q PSN) int64 { return int64(int32(p-q) << 8 >> 8) }

// BTH is a view of InfiniBand's base transport header.
type BTH []byte

// BTHFields is the content of a BTH.
type BTHFields struct {
	Opcode Opcode
	AckReq bool
	QP     QP // the destination
	PSN    PSN
}

// Opcode returns the operation.
func (b BTH) Opcode() Opcode { return Opcode(b[0]) }

// Pad returns how many bytes follow the payload to make it a multiple of four.
func (b BTH) Pad() int { return int(b[1] >> 4 & 3) }

// QP returns the destination queue pair.
func (b BTH) QP() QP { return QP(binary.BigEndian.Uint32(b[4:]) & low24) }

// AckReq reports whether the sender asks for an acknowledgement.
func (b BTH) AckReq() bool { return b[8]&0x80 != 0 }

// PSN returns the sequence number.
func (b BTH) PSN() PSN { return PSN(binary.BigEndian.Uint32(b[8:]) & low24) }

// Encode writes the header, in the default partition, for a payload that pad
// bytes follow. A CNP gets BECN.
func (b BTH) Encode(v BTHFields, pad int) {
	const defaultPartition, becn, ackReq = 0xffff, 1 << 30, 1 << 31
	qp, psn := uint32(v.QP&low24), uint32(v.PSN&low24)
	if v.Opcode == CNP {
		qp |= becn
	}
	if v.AckReq {
		psn |= ackReq
	}
	binary.BigEndian.PutUint32(b, uint32(v.Opcode)<<24|uint32(pad)<<20|defaultPartition)
	binary.BigEndian.PutUint64(b[4:], uint64(qp)<<32|uint64(psn))
}

// Syndrome says whether an acknowledgement is positive, and if not, why.
type Syndrome uint8

// Syndromes.
const (
	// Acked covers the BTH's PSN and all before it, and gives no credit count.
	Acked Syndrome = 0x1f
	// SequenceError is a NAK: the BTH's PSN is the first that is missing.
	SequenceError Syndrome = 0x60
)

// AETH is a view of the header that follows an acknowledgement's BTH.
type AETH []byte

// Syndrome returns the verdict.
func (a AETH) Syndrome() Syndrome { return Syndrome(a[0]) }

// Encode writes the verdict and the number of messages completed, modulo 2^24.
func (a AETH) Encode(s Syndrome, messages uint32) {
	binary.BigEndian.PutUint32(a, uint32(s)<<24|messages&low24)
}
