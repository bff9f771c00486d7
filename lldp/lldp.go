// Package lldp is the Link Layer Discovery Protocol of IEEE 802.1AB: a codec
// for its data unit, [PDU], and the agent of one port, [Port].
//
// A Port is a plain state machine, with no goroutine, clock or I/O. Time is a
// [time.Duration] since any origin, and must not run backwards. After each
// input, and whenever [Port.Deadline] comes, its owner does this:
//
//  1. calls [Port.Advance];
//  2. acts on [Port.Changes], [Port.Neighbours] and [Port.TooMany];
//  3. says what is now true with [Port.SetLocal];
//  4. sends what [Port.Transmit] returns, until that is nil.
//
// Only the last step builds a frame, so a port never advertises a state that
// its owner has left, or has not yet reached.
//
// The rules come from IEEE's MIB and YANG modules and from other
// implementations, not from the text of the standard. No conformance is claimed.
package lldp

import (
	"math"
	"time"
)

// Never is the deadline of a port that has nothing to wait for.
const Never = time.Duration(math.MaxInt64)

// after returns the time d after now, or Never if that is too far to express.
func after(now, d time.Duration) time.Duration {
	if now > Never-d {
		return Never
	}
	return now + d
}
