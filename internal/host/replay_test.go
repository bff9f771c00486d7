package host

import (
	"bytes"
	"net"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"pgregory.net/rapid"

	"github.com/weir-nos/weir/internal/testenv"
	"github.com/weir-nos/weir/internal/wire"
	"github.com/weir-nos/weir/sai/units"
)

func ethernet(t layers.EthernetType) *layers.Ethernet {
	return &layers.Ethernet{SrcMAC: net.HardwareAddr{0, 1, 2, 3, 4, 5}, DstMAC: net.HardwareAddr{0, 1, 2, 3, 4, 6}, EthernetType: t}
}

// ipv4 has DSCP 26 and ECT(1).
func ipv4(p layers.IPProtocol) *layers.IPv4 {
	return &layers.IPv4{Version: 4, TOS: 26<<2 | 1, TTL: 9, Protocol: p, SrcIP: net.IP{10, 9, 8, 7}, DstIP: net.IP{10, 1, 2, 3}}
}

func ipv6(p layers.IPProtocol, dst string) *layers.IPv6 {
	return &layers.IPv6{Version: 6, HopLimit: 9, NextHeader: p, SrcIP: net.ParseIP("fd00::7"), DstIP: net.ParseIP(dst)}
}

// serialize builds a frame with gopacket, followed by n bytes of text.
func serialize(n int, all ...gopacket.SerializableLayer) []byte {
	var network gopacket.NetworkLayer
	for _, layer := range all {
		switch l := layer.(type) {
		case gopacket.NetworkLayer:
			network = l
		case interface {
			SetNetworkLayerForChecksum(gopacket.NetworkLayer) error
		}:
			must(l.SetNetworkLayerForChecksum(network))
		}
	}
	buffer := gopacket.NewSerializeBuffer()
	all = append(all, gopacket.Payload(bytes.Repeat([]byte("weir "), n)[:n]))
	must(gopacket.SerializeLayers(buffer, gopacket.SerializeOptions{FixLengths: true, ComputeChecksums: true}, all...))
	return buffer.Bytes()
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func udp() *layers.UDP { return &layers.UDP{SrcPort: 61500, DstPort: 9} }

// capturedUDP returns a frame of 1514 bytes.
func capturedUDP() []byte {
	return serialize(1472, ethernet(layers.EthernetTypeIPv4), ipv4(layers.IPProtocolUDP), udp())
}

func whole(data []byte) Packet { return Packet{Data: data, Length: units.Bytes(len(data))} }

func replay(r *rig, packets ...Packet) *Flow {
	return r.connect(Pcap, func(s *Spec) { s.Capture = packets })
}

// fragments splits capturedUDP in two.
func fragments() (first, second Packet) {
	datagram := capturedUDP()[34:]
	ip := ipv4(layers.IPProtocolUDP)
	ip.Flags = layers.IPv4MoreFragments
	first = whole(serialize(0, ethernet(layers.EthernetTypeIPv4), ip, gopacket.Payload(datagram[:800])))
	ip.Flags, ip.FragOffset = 0, 100
	return first, whole(serialize(0, ethernet(layers.EthernetTypeIPv4), ip, gopacket.Payload(datagram[800:])))
}

func TestReplayReaddresses(t *testing.T) {
	v4, v6 := ethernet(layers.EthernetTypeIPv4), ethernet(layers.EthernetTypeIPv6)
	group := ethernet(layers.EthernetTypeIPv6)
	group.DstMAC = net.HardwareAddr{0x33, 0x33, 0, 0, 0, 1}
	withOptions := ipv6(layers.IPProtocolUDP, "fd00::8")
	withOptions.HopByHop = &layers.IPv6HopByHop{Options: []*layers.IPv6HopByHopOption{{OptionType: 5, OptionData: []byte{0, 0}}, {OptionType: 1}}}
	withOptions.HopByHop.NextHeader = layers.IPProtocolUDP
	first, second := fragments()
	r := newRig(10*units.Gbps, inVLAN(100))
	flow := replay(r,
		whole(capturedUDP()),
		Packet{Data: capturedUDP()[:96], Length: 1514},
		whole(serialize(9176, ethernet(layers.EthernetTypeDot1Q), &layers.Dot1Q{Priority: 5, VLANIdentifier: 7, Type: layers.EthernetTypeIPv4},
			ipv4(layers.IPProtocolTCP), &layers.TCP{SrcPort: 61500, DstPort: 9, SYN: true})),
		whole(serialize(33, v4, ipv4(layers.IPProtocolICMPv4), &layers.ICMPv4{TypeCode: layers.CreateICMPv4TypeCode(8, 0)})),
		whole(serialize(33, v6, withOptions, udp())),
		whole(serialize(8, group, ipv6(layers.IPProtocolICMPv6, "ff02::1"), &layers.ICMPv6{TypeCode: layers.CreateICMPv6TypeCode(128, 0)})),
		first, second,
	)
	r.run(ms)
	if bad := tshark(t, r.forth.log, faulty, "frame.number", "_ws.expert.message"); len(bad) > 0 || !flow.Stats().Done {
		t.Errorf("faulty: %q; %+v", bad, flow.Stats())
	}
	got := tshark(t, r.forth.log, "eth.src == 02:00:00:00:00:01 && vlan.id == 100", "frame.len", "eth.dst", "vlan.priority",
		"ip.src", "ip.dst", "ip.dsfield", "ipv6.src", "ipv6.dst", "udp.checksum.status", "tcp.checksum.status", "icmpv6.checksum.status")
	for i := range got {
		got[i] = strings.Join(strings.Fields(got[i]), " ")
	}
	if want := []string{
		"1518 02:00:00:00:00:02 3 192.0.2.1 192.0.2.2 0x69 1",
		"1518 02:00:00:00:00:02 3 192.0.2.1 192.0.2.2 0x69 1",
		"9234 02:00:00:00:00:02 5 192.0.2.1 192.0.2.2 0x69 1",
		"79 02:00:00:00:00:02 3 192.0.2.1 192.0.2.2 0x69",
		"107 02:00:00:00:00:02 0 2001:db8::1 2001:db8::2 1",
		"70 33:33:00:00:00:01 0 2001:db8::1 ff02::1 1",
		"838 02:00:00:00:00:02 3 192.0.2.1 192.0.2.2 0x69",
		"718 02:00:00:00:00:02 3 192.0.2.1 192.0.2.2 0x69 1",
	}; !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestReplayPriority(t *testing.T) {
	tagged := whole(serialize(100, ethernet(layers.EthernetTypeDot1Q), &layers.Dot1Q{Priority: 5, VLANIdentifier: 7, Type: layers.EthernetTypeIPv4},
		ipv4(layers.IPProtocolUDP), udp()))
	for _, c := range []struct {
		given  bool
		paused units.Priority
		sent   int64
	}{{false, 3, 0}, {false, 5, 1}, {false, 0, 2}, {true, 0, 0}, {true, 3, 2}} {
		r := newRig(10 * units.Gbps)
		r.pause(r.a, pfc(c.paused, wire.MaxQuanta))
		flow := r.connect(Pcap, func(s *Spec) {
			s.Start, s.PriorityGiven, s.Capture = us, c.given, []Packet{whole(capturedUDP()), tagged}
		})
		if r.run(ms); flow.Stats().Sent != c.sent {
			t.Errorf("%+v: sent %d", c, flow.Stats().Sent)
		}
		if r.run(units.Second); len(r.forth.log[1].bytes) != 142 {
			t.Errorf("an untagged host sent %d bytes of a tagged 146", len(r.forth.log[1].bytes))
		}
	}
}

func TestReplayTiming(t *testing.T) {
	var capture []Packet
	for _, at := range []units.Duration{0, 0, 30 * us} {
		capture = append(capture, Packet{At: at, Data: capturedUDP()[:64], Length: 1226})
	}
	for _, c := range []struct {
		rate   units.Rate
		frames int64
		want   []units.Duration // in µs
	}{
		{want: []units.Duration{0, 1, 30}},
		{frames: 2, want: []units.Duration{0, 1}},
		{frames: 7, want: []units.Duration{0, 1, 30, 45, 46, 75, 90}},
		{rate: 2 * units.Gbps, frames: 4, want: []units.Duration{0, 5, 10, 15}},
	} {
		r := newRig(10 * units.Gbps)
		flow := r.connect(Pcap, func(s *Spec) { s.Capture, s.Rate, s.Frames = capture, c.rate, c.frames })
		r.run(ms)
		same := slices.EqualFunc(r.forth.log, c.want, func(s sighting, at units.Duration) bool { return s.start == at*us })
		if s := flow.Stats(); !same || !s.Done || s.Goodput != units.Bytes(1230*len(c.want)) || r.env.Clock.Len() != 0 {
			t.Errorf("%+v: %+v", c, s)
		}
	}
}

func TestReplayMendsTheICRC(t *testing.T) {
	original := newRig(10*units.Gbps, func(c *Config) { c.IPv4, c.IPv6 = c.IPv4.Next(), c.IPv6.Next() })
	original.connect(DCQCN, frames(2))
	original.connect(DCQCN, func(s *Spec) { s.Frames, s.IPv6 = 2, true })
	original.run(ms)
	var packets []Packet
	for _, s := range original.bothWays() {
		packets = append(packets, whole(s.bytes))
	}
	r := newRig(10 * units.Gbps)
	replay(r, packets...)
	r.run(ms)
	for i, s := range r.forth.log {
		_, before := wholeICRC(sighting{bytes: packets[i].Data})
		if computed, carried := wholeICRC(s); computed != carried || carried == before {
			t.Errorf("frame %d: the ICRC went from %08x to %08x, want %08x", i+1, before, carried, computed)
		}
	}
	// Only IPv6 had UDP checksums.
	if got := tshark(t, r.forth.log, "udp.checksum.status == 1 || udp.checksum == 0 && ip", "frame.number"); len(got) != 6 {
		t.Errorf("UDP checksums are right in frames %v of 6", got)
	}
}

func TestReplayLeavesLinkLocalFramesUntagged(t *testing.T) {
	file, err := os.ReadFile(testenv.Shared(t, "captures", "connectx.pcap"))
	if err != nil {
		t.Fatal(err)
	}
	packets, err := ReadCapture(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	r := newRig(10*units.Gbps, inVLAN(100))
	replay(r, packets...)
	r.run(ms)
	lldp := packets[0].Data
	if got, want := r.forth.log[0].bytes, slices.Concat(lldp[:6], r.a.cfg.MAC[:], lldp[12:]); !bytes.Equal(got, want) {
		t.Errorf("got %x, want %x", got, want)
	}
}

func TestReplaySurvivesDamagedFrames(t *testing.T) {
	samples := [][]byte{
		serialize(40, ethernet(layers.EthernetTypeIPv4), ipv4(layers.IPProtocolUDP), &layers.UDP{DstPort: wire.RoCEPort}),
		serialize(0, ethernet(layers.EthernetTypeIPv4), ipv4(layers.IPProtocolTCP), &layers.TCP{}),
		serialize(40, ethernet(layers.EthernetTypeIPv6), ipv6(layers.IPProtocolUDP, "fd00::8"), udp()),
	}
	rapid.Check(t, func(t *rapid.T) {
		r := newRig(10*units.Gbps, inVLAN(rapid.SampledFrom([]units.VLAN{0, 100}).Draw(t, "vlan")))
		packets := make([]Packet, 30)
		for i := range packets {
			data := slices.Clone(samples[i%len(samples)])
			for range 3 {
				data[rapid.IntRange(12, 59).Draw(t, "at")] = rapid.SampledFrom([]byte{0, 1, 6, 17, 20, 28, 44, 60, 0x4f, 0x81, 0xff}).Draw(t, "byte")
			}
			captured := rapid.IntRange(wire.EthernetLen, len(data)).Draw(t, "captured")
			packets[i] = Packet{Data: data[:captured], Length: units.Bytes(rapid.SampledFrom([]int{captured, len(data)}).Draw(t, "length"))}
		}
		flow := replay(r, packets...)
		other := r.connect(TCP, frames(3))
		if r.run(ms); !flow.Stats().Done || !other.Stats().Done || r.env.Frames.Out() != 0 {
			t.Fatalf("%+v", flow.Stats())
		}
	})
}
