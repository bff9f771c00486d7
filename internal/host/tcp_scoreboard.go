package host

import "github.com/weir-nos/weir/sai/units"

// A scoreboard knows what has become of each byte that a sender has sent, and
// so how much is still in the network and what to send again (RFC 6675).
//
// During recovery, every gap below the highest SACK counts as lost, as in Mathis
// and Mahdavi's forward acknowledgement: a fabric keeps a flow's frames in order.
// Always acked <= resendAt <= lostBelow <= next.
type scoreboard struct {
	acked, next units.Bytes // SND.UNA and SND.NXT
	lostBelow   units.Bytes // every gap before this is lost
	resendAt    units.Bytes // every gap before this has been sent again; not in sacked
	resent      units.Bytes // the bytes in the gaps before resendAt
	resentAfter units.Bytes // what next was at the last retransmission
	sacked      spans
}

// pipe returns how many bytes are in the network.
func (b *scoreboard) pipe() units.Bytes {
	if len(b.sacked) == 0 {
		return b.next - b.lostBelow + b.resent
	}
	return b.sacked.missing(b.lostBelow, b.next) + b.resent
}

// highest returns the end of the furthest byte known to have arrived.
func (b *scoreboard) highest() units.Bytes {
	if len(b.sacked) == 0 {
		return b.acked
	}
	return b.sacked[len(b.sacked)-1].end
}

// hasLost reports whether a lost segment waits to be sent again, at resendAt.
func (b *scoreboard) hasLost() bool { return b.resendAt < b.lostBelow }

// resend notes that n bytes at resendAt have been sent again.
func (b *scoreboard) resend(n units.Bytes) {
	b.resent += b.sacked.missing(b.resendAt, b.resendAt+n)
	b.resentAfter = b.next
	b.moveResend(b.resendAt + n)
}

func (b *scoreboard) moveResend(to units.Bytes) {
	b.resendAt = b.sacked.skip(to)
	b.lostBelow = max(b.lostBelow, b.resendAt)
}

// acknowledge takes a cumulative ACK beyond acked, and returns how many bytes
// it is the first news of.
func (b *scoreboard) acknowledge(ack units.Bytes) units.Bytes {
	news := ack - b.acked
	if len(b.sacked) == 0 && b.lostBelow == b.acked {
		b.acked, b.resendAt, b.lostBelow = ack, ack, ack
		return news
	}
	news = b.sack(span{b.acked, ack})
	b.acked = ack
	b.sacked.forget(ack)
	return news
}

// sack takes a block within acked and next, and returns how many bytes it is the first news of.
func (b *scoreboard) sack(block span) units.Bytes {
	news := b.sacked.missing(block.start, block.end)
	if news > 0 {
		b.resent -= b.sacked.missing(block.start, min(block.end, b.resendAt))
		b.sacked.add(block)
		b.moveResend(b.resendAt)
	}
	return news
}

// showsLoss reports whether three segments' worth has arrived beyond a gap,
// which is what three duplicate ACKs say. When there are too few in flight for
// that, one is enough if it is the last that was sent (RFC 5827).
func (b *scoreboard) showsLoss(mss units.Bytes) bool {
	highest := b.highest()
	return highest == b.next && highest > b.acked || highest-b.acked-b.sacked.missing(b.acked, highest) > 2*mss
}

// resentAreLost reports whether something that was sent after every
// retransmission has arrived while some of those have not.
func (b *scoreboard) resentAreLost() bool { return b.resent > 0 && b.highest() > b.resentAfter }

// restart forgets the retransmissions so far, so that every gap is sent again.
func (b *scoreboard) restart() {
	b.resent = 0
	b.moveResend(b.acked)
}
