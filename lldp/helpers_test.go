package lldp_test

import (
	"encoding/hex"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/weir-nos/weir/lldp"
	"github.com/weir-nos/weir/sai/units"
)

const (
	sec = time.Second
	ms  = time.Millisecond

	// header is an Ethernet header from mac(2) to the nearest bridge.
	header = "0180c200000e 020000000002 88cc "
	// mandatory is chassis mac(2), port "eth1" and a TTL of 121.
	mandatory = "0207 04 020000000002  0405 05 65746831  0602 0079 "
)

func unhex(s string) []byte {
	b, err := hex.DecodeString(strings.Join(strings.Fields(s), ""))
	if err != nil {
		panic(err)
	}
	return b
}

func mac(n int) units.MAC {
	return units.MAC{2, 0, byte(n >> 24), byte(n >> 16), byte(n >> 8), byte(n)}
}

// system returns the least that system n can say of its port eth1.
func system(n int) lldp.PDU {
	return lldp.PDU{Chassis: lldp.ChassisMAC(mac(n)), Port: lldp.PortName("eth1"), TTL: 121 * sec}
}

func named(n int, name string) lldp.PDU {
	p := system(n)
	p.SystemName = name
	return p
}

func lasting(n int, ttl time.Duration) lldp.PDU {
	p := system(n)
	p.TTL = ttl
	return p
}

// everything returns an LLDPDU with every kind of TLV. It encodes to everythingHex.
func everything() lldp.PDU {
	p := system(2)
	p.PortDescription, p.SystemName, p.SystemDescription = "up", "tor", "Weir"
	p.Capabilities, p.Enabled = lldp.Bridge|lldp.Router, lldp.Bridge
	p.Management = []lldp.ManagementAddress{
		{Family: 1, Address: []byte{192, 0, 2, 1}, Numbering: 2, Interface: 7, OID: []byte{0x2b, 6, 1}},
		{Family: 2, Address: unhex("20010db8000000000000000000000001"), Numbering: 1},
	}
	p.Org = []lldp.OrgTLV{{OUI: lldp.IEEE8021, Subtype: 8, Info: []byte{0x28, 0x08}}}
	p.Unknown = []lldp.TLV{{Type: 100, Value: []byte{0xab}}}
	return p
}

const everythingHex = mandatory + `
	0802 7570  0a03 746f72  0c04 57656972
	0e04 0014 0004
	100f 05 01 c0000201 02 00000007 03 2b0601
	1018 11 02 20010db8000000000000000000000001 01 00000000 00
	fe 06 00 80 c2 08 28 08
	c801 ab
	0000`

func frameOf(p lldp.PDU) []byte {
	frame, err := p.AppendBinary(unhex(header))
	if err != nil {
		panic(err)
	}
	return frame
}

func decodeFrame(tb testing.TB, frame []byte) (p lldp.PDU) {
	tb.Helper()
	if len(frame) < 14 {
		tb.Fatalf("got %x, want a frame", frame)
	}
	if err := p.UnmarshalBinary(frame[14:]); err != nil {
		tb.Fatal(err)
	}
	return p
}

func equal[T any](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		tb.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func config(change func(*lldp.Config)) lldp.Config {
	cfg := lldp.DefaultConfig()
	change(&cfg)
	return cfg
}

// A bench is a port and a manual clock, which wakes it only at its deadlines.
type bench struct {
	*lldp.Port
	tb   testing.TB
	now  time.Duration
	sent []lldp.PDU
}

// newBench returns system 1's port, whose link came up at time zero.
func newBench(tb testing.TB, cfg lldp.Config) *bench {
	tb.Helper()
	b := &bench{Port: lldp.NewPort(mac(1), cfg), tb: tb}
	b.say(system(1))
	b.SetLink(0, true)
	return b
}

// idleBench returns a port at 10 s, with its next LLDPDU due at 30 s.
func idleBench(tb testing.TB) *bench {
	tb.Helper()
	b := newBench(tb, lldp.DefaultConfig())
	b.run(10*sec, 0)
	return b
}

func (b *bench) say(p lldp.PDU) {
	b.tb.Helper()
	if err := b.SetLocal(b.now, p); err != nil {
		b.tb.Fatal(err)
	}
}

func (b *bench) hear(p lldp.PDU) { b.Receive(b.now, frameOf(p)) }

// run moves the clock to end, and checks that frames leave at just the given times.
func (b *bench) run(end time.Duration, want ...time.Duration) {
	b.tb.Helper()
	equal(b.tb, "times of frames", b.runTo(end), want)
}

func (b *bench) runTo(end time.Duration) (times []time.Duration) {
	b.tb.Helper()
	for b.Deadline() <= end {
		b.now = max(b.now, b.Deadline())
		b.Advance(b.now)
		for frame := b.Transmit(b.now); frame != nil; frame = b.Transmit(b.now) {
			times = append(times, b.now)
			b.sent = append(b.sent, decodeFrame(b.tb, frame))
		}
		if b.Deadline() <= b.now {
			b.tb.Fatalf("at %v, with nothing to send, the deadline is %v", b.now, b.Deadline())
		}
	}
	b.now = end
	return times
}

// lastSent checks the most recent frames.
func (b *bench) lastSent(want ...lldp.PDU) {
	b.tb.Helper()
	equal(b.tb, "frames", b.sent[max(0, len(b.sent)-len(want)):], want)
}

// knows checks the neighbours.
func (b *bench) knows(want ...lldp.PDU) {
	b.tb.Helper()
	var got []lldp.PDU
	for _, n := range b.Neighbours() {
		got = append(got, n.PDU)
	}
	equal(b.tb, "neighbours", got, want)
}

// changed drains and checks the changes.
func (b *bench) changed(want ...lldp.Change) {
	b.tb.Helper()
	equal(b.tb, "changes", b.Changes(), want)
}

func change(cause lldp.Cause, n int) lldp.Change {
	return lldp.Change{Cause: cause, Chassis: system(n).Chassis, Port: system(n).Port}
}

// filler returns TLVs of a reserved type that take exactly n bytes, at least two.
func filler(n int) []lldp.TLV {
	full := (n - 2) / 500
	tlvs := slices.Repeat([]lldp.TLV{{Type: 9, Value: make([]byte, 498)}}, full)
	return append(tlvs, lldp.TLV{Type: 9, Value: make([]byte, n-500*full-2)})
}

func seconds(n int) time.Duration { return time.Duration(n) * sec }
