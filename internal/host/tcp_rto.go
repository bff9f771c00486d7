package host

import "github.com/weir-nos/weir/sai/units"

// maxRTO is where backing off stops, unless the floor is higher (RFC 6298 2.5).
const maxRTO = 60 * units.Second

// An rtoEstimator is the retransmission timeout of RFC 6298. The floor takes
// the place of the RFC's one second, both as the least value and as the first.
type rtoEstimator struct {
	rto, floor   units.Duration
	srtt, rttvar units.Duration // srtt is 0 before the first sample
}

// sample takes the round-trip time of a segment that was sent only once.
func (e *rtoEstimator) sample(rtt units.Duration) {
	if e.srtt == 0 {
		e.srtt, e.rttvar = rtt, rtt/2
	} else {
		e.rttvar += (max(e.srtt-rtt, rtt-e.srtt) - e.rttvar) / 4
		e.srtt += (rtt - e.srtt) / 8
	}
	// On a path that never varies, RTTVAR falls to nothing. The RFC's clock
	// granularity, G, then has to cover a delayed ACK.
	e.set(e.srtt + max(ackDelay(e.floor)*2, 4*e.rttvar))
}

func (e *rtoEstimator) backOff() { e.set(2 * e.rto) }

func (e *rtoEstimator) set(rto units.Duration) { e.rto = max(min(rto, maxRTO), e.floor) }

// ackDelay returns the longest that an ACK waits for more segments, which is
// well under the least RTO.
func ackDelay(leastRTO units.Duration) units.Duration { return min(500*units.Microsecond, leastRTO/4) }
