package lldp

import (
	"bytes"
	"fmt"
	"time"
)

// An advertisement is the local LLDPDU, encoded, on either side of its TTL TLV.
type advertisement struct {
	ids  []byte // the Chassis ID and Port ID TLVs; nil before the first SetLocal
	rest []byte // the optional TLVs and the End TLV
}

const ttlTLV = tlvHeader + 2

// A transmitter is the state of the standard's transmit and transmit timer
// machines. It holds the times at which their counters run out, so it needs no tick.
type transmitter struct {
	wanted   bool          // txNow
	wantedAt time.Duration // when an LLDPDU was last asked for
	timer    time.Duration // when txTTR runs out
	fast     int           // txFast

	// creditFull is when txCredit is back at its maximum. It is one lower
	// for each second, or part of one, that remains until then.
	creditFull time.Duration
	quietUntil time.Duration // when txShutdownWhile runs out

	announced []byte // the IDs under which neighbours know this port, or nil
	leaving   bool   // Transmit was turned off at leftAt, and announced is still to be withdrawn
	leftAt    time.Duration
}

// SetLocal says what the port advertises from now on. The TTL is ignored, since
// the port fills it in, and nothing of local is kept. If the bytes differ from
// the last ones (somethingChangedLocal), an LLDPDU is due as soon as there is credit.
//
// After a change of Chassis ID or Port ID, a shutdown LLDPDU for the old pair
// goes first, so that the port does not appear to be two neighbours.
//
// If local cannot be encoded, or takes over 1500 bytes, SetLocal returns an
// error and the port goes on advertising what it did.
func (p *Port) SetLocal(now time.Duration, local PDU) error {
	local.TTL = 0
	var scratch [maxSent]byte
	b, err := local.AppendBinary(scratch[:0])
	if err != nil {
		return err
	}
	if len(b) > maxSent {
		p.stats.LengthErrors++
		return fmt.Errorf("lldp: the LLDPDU has %d bytes; the limit is %d", len(b), maxSent)
	}
	n := 2*(tlvHeader+1) + len(local.Chassis.Value) + len(local.Port.Value)
	if bytes.Equal(b[:n], p.local.ids) && bytes.Equal(b[n+ttlTLV:], p.local.rest) {
		return nil
	}

	wasSending := p.sending()
	own := make([]byte, len(b))
	copy(own, b)
	p.local = advertisement{own[:n], own[n+ttlTLV:]}
	switch {
	case wasSending:
		p.runTimer(now)
		p.signal(now)
	case p.sending():
		p.startSending(now)
	}
	return nil
}

// Transmit returns the frame that is due, without FCS and padded to 60 bytes,
// or nil. The frame is the caller's, and counts as sent.
//
// It is built at this moment from the latest [Port.SetLocal], never earlier.
// Transmit does not age the neighbours, so what the caller saw after
// [Port.Advance] still holds.
func (p *Port) Transmit(now time.Duration) []byte {
	tx := &p.tx
	if tx.leaving {
		tx.leaving = false
		tx.quietUntil = after(now, p.cfg.ReinitDelay)
		return p.withdraw()
	}
	p.runTimer(now)
	if !p.sending() || !tx.wanted || now < p.allowedAt() {
		return nil
	}
	if tx.announced != nil && !bytes.Equal(tx.announced, p.local.ids) {
		return p.withdraw()
	}
	tx.wanted = false
	tx.creditFull = after(max(tx.creditFull, now), time.Second)
	tx.announced = p.local.ids
	return p.build(p.local, p.cfg.ttl())
}

// withdraw returns the shutdown LLDPDU for the announced IDs. It costs no credit.
func (p *Port) withdraw() []byte {
	ids := p.tx.announced
	p.tx.announced = nil
	return p.build(advertisement{ids, appendHeader(nil, typeEnd, 0)}, 0)
}

func (p *Port) build(a advertisement, ttl time.Duration) []byte {
	p.stats.FramesOut++
	b := append(newFrame(p.source, len(a.ids)+ttlTLV+len(a.rest)), a.ids...)
	return pad(append(appendTTL(b, ttl), a.rest...))
}

// sending reports whether the transmit timer machine runs.
func (p *Port) sending() bool { return p.up && p.cfg.Transmit && p.local.ids != nil }

func (p *Port) startSending(now time.Duration) {
	p.tx.fast, p.tx.creditFull = 0, now
	p.signal(now)
}

func (p *Port) stopSending(now time.Duration) {
	tx := &p.tx
	if tx.leaving || now < tx.quietUntil {
		return // nothing has been said since the last shutdown
	}
	if tx.announced == nil {
		// Neighbours may know these IDs from before a restart.
		tx.announced = p.local.ids
	}
	tx.leaving, tx.leftAt = true, now
}

// retune brings a running transmitter within new settings.
func (p *Port) retune(now time.Duration, old *Config) {
	tx := &p.tx
	tx.fast = min(tx.fast, p.cfg.FastCount)
	tx.creditFull = min(tx.creditFull, after(now, p.cfg.burst()))
	tx.timer = min(tx.timer, after(now, p.interval()))
	if p.cfg.Interval != old.Interval || p.cfg.Hold != old.Hold {
		p.signal(now)
	}
}

// fastStart answers a new neighbour (TX_FAST_START).
func (p *Port) fastStart(now time.Duration) {
	if !p.sending() {
		return
	}
	if p.tx.fast == 0 {
		p.tx.fast = p.cfg.FastCount
	}
	p.expire(now)
}

// runTimer lets the timer expire if it is due: once, however late the call is.
func (p *Port) runTimer(now time.Duration) {
	if p.sending() && now >= p.tx.timer {
		p.expire(now)
	}
}

// expire is TX_TIMER_EXPIRES.
func (p *Port) expire(now time.Duration) {
	p.tx.fast = max(p.tx.fast-1, 0)
	p.signal(now)
}

// signal asks for an LLDPDU and restarts the timer (SIGNAL_TX).
func (p *Port) signal(now time.Duration) {
	p.tx.wanted, p.tx.wantedAt = true, now
	p.tx.timer = after(now, p.interval())
}

func (p *Port) interval() time.Duration {
	if p.tx.fast > 0 {
		return min(p.cfg.FastInterval, p.cfg.Interval)
	}
	return p.cfg.Interval
}

// allowedAt returns when the wanted LLDPDU has credit and is past the reinit delay.
func (p *Port) allowedAt() time.Duration {
	tx := &p.tx
	at := max(tx.wantedAt, tx.quietUntil)
	if spare := p.cfg.burst() - time.Second; tx.creditFull-at > spare {
		return tx.creditFull - spare
	}
	return at
}

func (p *Port) transmitDeadline() time.Duration {
	switch {
	case p.tx.leaving:
		return p.tx.leftAt
	case !p.sending():
		return Never
	case p.tx.wanted:
		return min(p.allowedAt(), p.tx.timer)
	}
	return p.tx.timer
}
