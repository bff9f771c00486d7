package agent_test

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"time"

	"github.com/weir-nos/weir/mgmt/internal/agent"
	"github.com/weir-nos/weir/sai"
	"github.com/weir-nos/weir/sai/units"
)

// The frames here are written out byte by byte, so that they owe nothing to Weir's codecs.

func bits(priorities ...int) (set byte) {
	for _, p := range priorities {
		set |= 1 << p
	}
	return set
}

func padded(frame []byte, length int) []byte {
	return append(frame, make([]byte, max(length-len(frame), 0))...)
}

func lldpdu(chassis uint16, ttl byte, tlvs ...[]byte) []byte {
	mac := binary.BigEndian.AppendUint16([]byte{2, 0, 0, 1}, chassis)
	return padded(slices.Concat([]byte{1, 0x80, 0xc2, 0, 0, 0x0e}, mac, []byte{0x88, 0xcc, 2, 7, 4}, mac,
		[]byte{4, 2, 5, 'p', 6, 2, 0, ttl}, slices.Concat(tlvs...), []byte{0, 0}), 60)
}

var (
	cnHeader  = []byte{0xfe, 6, 0, 0x80, 0xc2, 8}
	pfcHeader = []byte{0xfe, 6, 0, 0x80, 0xc2, 11}
	// readyTLV says that priority 5 is a CNPV, and ready.
	readyTLV = []byte{0xfe, 6, 0, 0x80, 0xc2, 8, 0x20, 0x20}
	// etsTLV recommends queue 1, with 75%, for priority 2, and queue 0, with 25%, for the rest.
	etsTLV = []byte{0xfe, 25, 0, 0x80, 0xc2, 10, 0, 0, 0x10, 0, 0, 25, 75, 0, 0, 0, 0, 0, 0, 2, 2, 0, 0, 0, 0, 0, 0}
)

// pfcTLV is that of a port that is not willing.
func pfcTLV(priorities ...int) []byte { return append(slices.Clone(pfcHeader), 8, bits(priorities...)) }

// lastByte returns the second byte of a TLV's two: a CN TLV's Ready bits, or a PFC TLV's priorities.
func lastByte(frame, header []byte) byte {
	if _, body, found := bytes.Cut(frame, header); found {
		return body[1]
	}
	return 0
}

func isLLDP(frame []byte) bool { return frame[12] == 0x88 && frame[13] == 0xcc }

// tagged returns a broadcast in VLAN 1.
func tagged(priority, length int) []byte {
	return padded([]byte{255, 255, 255, 255, 255, 255, 2, 0, 0, 0, 9, 9, 0x81, 0, byte(priority << 5), 1, 0x88, 0xb5}, length)
}

func (r *rig) arrive(port int, data []byte) {
	f := r.frames.Get()
	copy(f.Grow(len(data)), data)
	f.SetLength(len(data))
	r.port(port).Receive(f)
}

func (r *rig) now() time.Duration { return time.Duration(r.clock.Now() / units.Nanosecond) }

// idle lets time pass for the chip alone.
func (r *rig) idle(d time.Duration) {
	r.clock.RunUntil(r.clock.Now() + units.Duration(d)*units.Nanosecond)
}

// tryStep steps the agent until it has nothing more to do at this instant.
func (r *rig) tryStep() (err error) {
	r.t.Helper()
	for range 3 {
		if failure := r.agent.Step(r.t.Context(), r.now(), r.inbox.Take()); failure != nil {
			err = failure
		}
		if r.agent.Deadline() > r.now() {
			return err
		}
	}
	r.t.Fatalf("at %v the deadline stays at %v", r.now(), r.agent.Deadline())
	return err
}

func (r *rig) step() {
	r.t.Helper()
	r.must(r.tryStep())
}

// run lets time pass, and steps the agent at its deadlines.
func (r *rig) run(d time.Duration) {
	r.t.Helper()
	end := r.now() + d
	for r.agent.Deadline() <= end {
		r.idle(max(r.agent.Deadline()-r.now(), 0))
		r.step()
	}
	r.idle(end - r.now())
}

// start commits a config and takes the first step.
func (r *rig) start(text string) *rig {
	r.t.Helper()
	r.commit(text)
	r.step()
	r.ops, r.calls, r.log = nil, 0, nil
	return r
}

func (r *rig) hear(port int, frame []byte) {
	r.t.Helper()
	r.arrive(port, frame)
	r.step()
}

// carried returns the PCP with which a frame that arrives at a port leaves the other, or -1.
func (r *rig) carried(port, priority int) int {
	before := len(r.out)
	r.arrive(port, tagged(priority, 60))
	r.idle(5 * time.Microsecond)
	for _, o := range r.out[before:] {
		if o.data[12] == 0x81 {
			return int(o.data[14] >> 5)
		}
	}
	return -1
}

// said returns the last LLDPDU that left a port.
func (r *rig) said(port int) []byte {
	r.idle(5 * time.Microsecond)
	for _, o := range slices.Backward(r.out) {
		if o.port == port && isLLDP(o.data) {
			return o.data
		}
	}
	return nil
}

// pause has eth1's neighbour send a PFC frame. At 10G, a quantum is 51.2 ns.
func (r *rig) pause(quanta uint16, priorities ...int) {
	frame := padded([]byte{1, 0x80, 0xc2, 0, 0, 1, 2, 0, 0, 0, 9, 8, 0x88, 8, 1, 1, 0, bits(priorities...)}, 60)
	for _, p := range priorities {
		binary.BigEndian.PutUint16(frame[18+2*p:], quanta)
	}
	r.arrive(0, frame)
}

// queueUp pauses priorities on eth1, and leaves a frame waiting for each.
func (r *rig) queueUp(priorities ...int) {
	r.pause(0xffff, priorities...)
	r.idle(time.Microsecond)
	for _, p := range priorities {
		r.arrive(1, tagged(p, 60))
	}
}

// storm keeps priorities paused on eth1.
func (r *rig) storm(d time.Duration, priorities ...int) {
	for range d / time.Millisecond {
		r.pause(0xffff, priorities...)
		r.run(time.Millisecond)
	}
}

// logged returns the entries of a topic that hold some words.
func (r *rig) logged(topic agent.Topic, words string) (found []agent.Entry) {
	for _, e := range r.log {
		if e.Topic == topic && strings.Contains(e.Text, words) {
			found = append(found, e)
		}
	}
	return found
}

func (r *rig) wantLogged(n int, topic agent.Topic, words string) {
	r.t.Helper()
	if got := len(r.logged(topic, words)); got != n {
		r.t.Fatalf("%q is logged %d times, want %d, in %v", words, got, n, r.log)
	}
}

// mode returns what the chip holds for priority 5 on a port.
func (r *rig) mode(port int) string {
	d, ok := r.state()[sai.DefenseKey{Port: r.names[port], Priority: 5}].(sai.Defense)
	if !ok {
		return "disabled"
	}
	return map[sai.DefenseMode]string{sai.Edge: "edge", sai.Interior: "interior", sai.InteriorReady: "interior-ready"}[d.Mode]
}

func (r *rig) pfc(port int) byte { return byte(sai.Get[sai.Port](r.state(), r.names[port]).SendPFC) }
