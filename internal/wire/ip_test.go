package wire

import (
	"bytes"
	"encoding/binary"
	"net"
	"net/netip"
	"slices"
	"testing"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"pgregory.net/rapid"

	"github.com/weir-nos/weir/sai/units"
)

func TestChecksumExamples(t *testing.T) {
	for text, want := range map[string]uint16{
		"0001 f203 f4f5 f6f7": ^uint16(0xddf2), // RFC 1071, section 3
		"0001 f203 f4":        ^uint16(0xe605),
		"ffff ffff ffff 0001": ^uint16(0x0001),
	} {
		if got := Sum(0).Add(unhex(text)).Checksum(); got != want {
			t.Errorf("%s: got %04x, want %04x", text, got, want)
		}
	}
	ip := IP(unhex("456a0000 00000000 0000b297"))
	if ip.MarkCE(); !bytes.Equal(ip, unhex("456b0000 00000000 0000b296")) {
		t.Errorf("marked to %x", ip)
	}
	ip = IP(unhex("55550000 00000000 0000dd2f")) // RFC 1624, section 4
	if ip.setWord4(0, 0x3285); !bytes.Equal(ip[10:], []byte{0, 0}) {
		t.Errorf("the checksum became %x", ip[10:])
	}
	if IP(unhex(ipv4UDP)).ChecksumOK() {
		t.Error("a wrong checksum passed")
	}
}

func drawEnvelope(t *rapid.T, proto Protocol) *Envelope {
	size := rapid.SampledFrom([]int{4, 16}).Draw(t, "address length")
	address := func() netip.Addr {
		a, _ := netip.AddrFromSlice(append([]byte{0xfd}, rapid.SliceOfN(rapid.Byte(), size-1, size-1).Draw(t, "address")...))
		return a
	}
	return &Envelope{
		DstMAC: macB, SrcMAC: macA, Tag: rapid.SampledFrom([]TCI{0, NewTCI(3, 100)}).Draw(t, "tag"),
		Src: address(), Dst: address(), DSCP: units.DSCP(rapid.IntRange(0, 63).Draw(t, "dscp")),
		Proto: proto, SrcPort: rapid.Uint16().Draw(t, "port"), DstPort: rapid.Uint16().Draw(t, "port"),
	}
}

type transport interface {
	gopacket.SerializableLayer
	SetNetworkLayerForChecksum(gopacket.NetworkLayer) error
}

// viaGopacket builds the frame that a template should.
func viaGopacket(t *rapid.T, e *Envelope, ecn ECN, id uint16, l4 transport, payload int) []byte {
	class := uint8(e.DSCP)<<2 | uint8(ecn)
	var ip interface {
		gopacket.NetworkLayer
		gopacket.SerializableLayer
	} = &layers.IPv6{Version: 6, TrafficClass: class, HopLimit: 64, NextHeader: layers.IPProtocol(e.Proto), SrcIP: e.Src.AsSlice(), DstIP: e.Dst.AsSlice()}
	eth := &layers.Ethernet{DstMAC: net.HardwareAddr(macB[:]), SrcMAC: net.HardwareAddr(macA[:]), EthernetType: layers.EthernetTypeIPv6}
	if e.Src.Is4() {
		eth.EthernetType = layers.EthernetTypeIPv4
		ip = &layers.IPv4{
			Version: 4, TOS: class, Id: id, Flags: layers.IPv4DontFragment, TTL: 64,
			Protocol: layers.IPProtocol(e.Proto), SrcIP: e.Src.AsSlice(), DstIP: e.Dst.AsSlice(),
		}
	}
	all := []gopacket.SerializableLayer{eth, ip, l4, make(gopacket.Payload, payload)}
	if e.Tag != 0 {
		all = slices.Insert(all, 1, gopacket.SerializableLayer(&layers.Dot1Q{Priority: 3, VLANIdentifier: 100, Type: eth.EthernetType}))
		eth.EthernetType = layers.EthernetTypeDot1Q
	}
	buffer := gopacket.NewSerializeBuffer()
	if err := l4.SetNetworkLayerForChecksum(ip); err != nil {
		t.Fatal(err)
	}
	if err := gopacket.SerializeLayers(buffer, gopacket.SerializeOptions{FixLengths: true, ComputeChecksums: true}, all...); err != nil {
		t.Fatal(err)
	}
	return buffer.Bytes()
}

// usedFrame returns an empty frame whose buffer is not clean.
func usedFrame() *Frame { return &Frame{Data: bytes.Repeat([]byte{0xee}, 128)[:0]} }

func TestTemplateWritesUDPAsGopacketDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		e := drawEnvelope(t, ProtoUDP)
		template := NewTemplate(e)
		for ecn := range CE + 1 {
			f, payload := usedFrame(), rapid.IntRange(0, 9000).Draw(t, "payload")
			UDP(template.Stamp(f, ecn, UDPLen, UDPLen+payload)).Encode(UDPLen+payload, template.PseudoSum(UDPLen+payload))
			want := viaGopacket(t, e, ecn, uint16(ecn), &layers.UDP{SrcPort: layers.UDPPort(e.SrcPort), DstPort: layers.UDPPort(e.DstPort)}, payload)
			if got := f.AppendTo(nil); !bytes.Equal(got, want) {
				t.Fatalf("got  %x\nwant %x", f.Data, want[:len(f.Data)])
			}
		}
	})
}

func TestTemplateWritesTCPAsGopacketDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		e := drawEnvelope(t, ProtoTCP)
		template, f := NewTemplate(e), new(Frame)
		fields := TCPFields{rapid.Uint32().Draw(t, "seq"), rapid.Uint32().Draw(t, "ack"), ACK | PSH | CWR, rapid.Uint16().Draw(t, "window")}
		blocks, payload := rapid.SliceOfN(rapid.Byte(), 32, 32).Draw(t, "blocks"), rapid.IntRange(0, 9000).Draw(t, "payload")
		const length = TCPLen + 36
		tcp := TCP(template.Stamp(f, ECT0, length, length+payload))
		copy(tcp[TCPLen:], append([]byte{1, 1, 5, 34}, blocks...))
		tcp.Encode(fields, template.PseudoSum(length+payload))

		want := viaGopacket(t, e, ECT0, 0, &layers.TCP{
			SrcPort: layers.TCPPort(e.SrcPort), DstPort: layers.TCPPort(e.DstPort), Seq: fields.Seq, Ack: fields.Ack,
			ACK: true, PSH: true, CWR: true, Window: fields.Window,
			Options: []layers.TCPOption{{OptionType: 1}, {OptionType: 1}, {OptionType: layers.TCPOptionKindSACK, OptionData: blocks}},
		}, payload)
		if got := f.AppendTo(nil); !bytes.Equal(got, want) {
			t.Fatalf("got  %x\nwant %x", f.Data, want[:len(f.Data)])
		}
		sack, _ := tcp.Option(OptionSACK)
		_, hasMSS := tcp.Option(OptionMSS)
		if read := (TCPFields{tcp.Seq(), tcp.Ack(), tcp.Flags(), tcp.Window()}); read != fields || !bytes.Equal(sack, blocks) || hasMSS || tcp[:length-1].Whole() {
			t.Fatalf("read back %+v and %x", read, sack)
		}
	})
}

func TestAUDPChecksumOfZeroIsSentAsOnes(t *testing.T) {
	udp := UDP(unhex("fff70000 00081234"))
	if udp.SetChecksum(0); binary.BigEndian.Uint16(udp[6:]) != 0xffff || !udp.HasChecksum() {
		t.Errorf("got %x", udp)
	}
}
