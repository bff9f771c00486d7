package host

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"hash/crc32"
	"slices"
	"testing"

	"github.com/weir-nos/weir/internal/random"
	"github.com/weir-nos/weir/internal/wire"
	"github.com/weir-nos/weir/sai/units"
)

func psnOf(s sighting) uint32 { return binary.BigEndian.Uint32(s.bth()[8:]) & 0xffffff }

// seedWhere returns a seed for which the draws of a rig's first flow pass a test.
func seedWhere(suits func(draws *random.Stream) bool) uint64 {
	for seed := uint64(0); ; seed++ {
		if draws := flowDraws(seed, "a", 1, "b"); suits(&draws) {
			return seed
		}
	}
}

// wholeICRC computes the ICRC of a frame the long way, from the RoCEv2 annex's description.
func wholeICRC(s sighting) (computed, carried uint32) {
	network := s.decode().NetworkLayer()
	header := slices.Clone(network.LayerContents())
	rest := slices.Clone(network.LayerPayload())
	if len(header) == 20 {
		header[1], header[8], header[10], header[11] = 0xff, 0xff, 0xff, 0xff
	} else {
		header[0], header[1], header[2], header[3], header[7] = 0x6f, 0xff, 0xff, 0xff, 0xff
	}
	rest[6], rest[7], rest[12] = 0xff, 0xff, 0xff
	end := len(rest) - 4
	return crc32.ChecksumIEEE(slices.Concat(bytes.Repeat([]byte{0xff}, 8), header, rest[:end])), binary.LittleEndian.Uint32(rest[end:])
}

func TestCNPIsTheWorkedExample(t *testing.T) {
	r := newRig(40 * units.Gbps)
	r.env.Seed = seedWhere(func(draws *random.Stream) bool { return rocePorts.draw(draws) == 0xc000 })
	r.forth.onData(func(_ int, f *wire.Frame) bool { markCE(f); return false })
	r.connect(DCQCN, frames(1))
	r.run(ms)
	const want = "45c2003c000040004011b5ebc0000202c0000201" + "c00012b700280000" + "8100ffff4000001200000000" +
		"00000000000000000000000000000000" + "d8416b77"
	if got := hex.EncodeToString(r.back.log[0].bytes[14:]); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestEveryICRCIsRightAfterMarking(t *testing.T) {
	for _, ipv6 := range []bool{false, true} {
		for _, payload := range []units.Bytes{1, 1001, 4096} {
			r := newRig(40*units.Gbps, inVLAN(7))
			r.forth.tamper = lossy(1, 1, 10)
			r.connect(DCQCN, func(s *Spec) { s.IPv6, s.Payload, s.Size = ipv6, payload, 700*payload-payload/2 })
			r.run(units.Second)
			for i, s := range slices.Concat(r.forth.log, r.back.log) {
				if computed, carried := wholeICRC(s); computed != carried {
					t.Fatalf("IPv6 %t, payload %d, frame %d: ICRC %08x, want %08x", ipv6, payload, i, carried, computed)
				}
			}
		}
	}
}

func TestSendsAreCutIntoMessages(t *testing.T) {
	r := newRig(100 * units.Gbps)
	flow := r.connect(DCQCN, func(s *Spec) { s.Payload, s.Size = 256, 4096*256+13 })
	r.run(ms)
	data := r.forth.data()
	for i, want := range map[int][3]byte{ // opcode, pad count, AckReq
		0: {0x00, 0, 0}, 1: {0x01, 0, 0}, 15: {0x01, 0, 0x80}, 4095: {0x02, 0, 0x80}, 4096: {0x04, 3 << 4, 0x80},
	} {
		if b := data[i].bth(); [3]byte{b[0], b[1], b[8]} != want || data[i].ecn() != wire.ECT0 {
			t.Errorf("packet %d has BTH %x", i, b[:12])
		}
	}
	last := r.back.log[len(r.back.log)-1]
	if aeth := last.bth()[12:16]; len(r.back.log) != 257 || psnOf(last) != psnOf(data[4096]) || !bytes.Equal(aeth, []byte{0x1f, 0, 0, 2}) {
		t.Errorf("the last of %d ACKs has AETH %x", len(r.back.log), aeth)
	}
	if s := flow.Stats(); !s.Done || s.Goodput != 4096*256+13 {
		t.Errorf("%+v", s)
	}
}

func TestGoBackNAcrossThePSNWrap(t *testing.T) {
	const first = 1<<24 - 5
	r := newRig(10 * units.Gbps)
	r.env.Seed = seedWhere(func(draws *random.Stream) bool {
		rocePorts.draw(draws)
		return draws.Uint64()&0xffffff>>3 == first>>3
	})
	r.forth.onData(func(n int, _ *wire.Frame) bool { return n == 9 })
	flow := r.connect(DCQCN, frames(40))
	r.run(ms)
	data, nak := r.forth.data(), r.back.log[0]
	if psnOf(data[0]) < 1<<24-8 || psnOf(data[9]) > 8 {
		t.Fatalf("PSNs went from %d to %d", psnOf(data[0]), psnOf(data[9]))
	}
	if nak.bth()[12] != 0x60 || psnOf(nak) != psnOf(data[9]) {
		t.Errorf("the first answer is %x", nak.bth())
	}
	// Packet 10 shows the gap, and three more start during the round trip.
	if s := flow.Stats(); !s.Done || s.Timeouts != 0 || s.Retransmitted != 5 || psnOf(data[14]) != psnOf(data[9]) {
		t.Errorf("%+v", s)
	}
}

// Guo et al., SIGCOMM 2016, 4.1: go-back-N gets through a switch that drops one frame in 256.
func TestProgressWhenIdentificationsEndingInFFAreDropped(t *testing.T) {
	r := newRig(40 * units.Gbps)
	r.record = false
	r.forth.tamper = func(f *wire.Frame) bool { return f.Data[19] == 0xff }
	flow := r.connect(DCQCN, nil)
	r.run(10 * ms)
	if s := flow.Stats(); s.Goodput < 40*units.MB || r.forth.dropped != s.Sent/256 {
		t.Errorf("%d dropped; %+v", r.forth.dropped, s)
	}
}

func TestASlowSenderDoesNotTimeOut(t *testing.T) {
	r := newRig(40 * units.Gbps)
	flow := r.connect(DCQCN, func(s *Spec) { s.Rate, s.Frames = units.Mbps, 40 })
	r.run(units.Second)
	if s := flow.Stats(); !s.Done || s.Timeouts != 0 {
		t.Errorf("%+v", s)
	}
}
