package wire

import (
	"bytes"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestICRCOfACNP(t *testing.T) {
	packet := IP(unhex("45c2003c 00004000 4011b5eb c0000202 c0000201 c00012b7 00280000 8100ffff 40000012 00000000"))
	for range 2 {
		before := slices.Clone(packet)
		if got := ICRC(packet, IPv4Len, CNPReservedLen); got != 0x776b41d8 || !bytes.Equal(packet, before) {
			t.Errorf("got %08x, and left %x", got, packet)
		}
		packet.MarkCE()
		packet.DecrementTTL()
	}
}

func TestBTH(t *testing.T) {
	for text, c := range map[string]struct {
		fields BTHFields
		pad    int
	}{
		"8100ffff 40000012 00000000": {BTHFields{Opcode: CNP, QP: 0x12}, 0},
		"0230ffff 00abcdef 80fedcba": {BTHFields{Opcode: SendLast, AckReq: true, QP: 0xabcdef, PSN: 0xfedcba}, 3},
	} {
		b, wrapped := make(BTH, BTHLen), c.fields
		wrapped.PSN += 1 << 24
		b.Encode(wrapped, c.pad)
		if read := (BTHFields{b.Opcode(), b.AckReq(), b.QP(), b.PSN()}); !bytes.Equal(b, unhex(text)) || read != c.fields || b.Pad() != c.pad {
			t.Errorf("wrote %x and read %+v, want %s", b, read, text)
		}
	}
}

func TestPSNsWrap(t *testing.T) {
	for _, c := range []struct {
		p, q PSN
		want int64
	}{{2, 0xfffffe, 4}, {0xfffffe, 2, -4}, {0x1000005, 5, 0}, {0x7fffff, 0, PSNWindow - 1}, {0x800000, 0, -PSNWindow}} {
		if got := c.p.Sub(c.q); got != c.want {
			t.Errorf("%#x - %#x = %d, want %d", c.p, c.q, got, c.want)
		}
	}
}

func TestICRCTableAgreesWithTheWholeCRC(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		template, n := NewTemplate(drawEnvelope(t, ProtoUDP)), 4*rapid.IntRange(0, 2250).Draw(t, "words")
		table := NewICRCTable(n)
		l3, l4 := template.Offsets()
		rest := func() uint32 {
			f := usedFrame()
			template.id = rapid.Uint16().Draw(t, "id")
			bth := BTH(template.Stamp(f, ECT0, UDPLen+BTHLen, UDPLen+BTHLen+n+ICRCLen)[UDPLen:])
			bth.Encode(BTHFields{Opcode(rapid.IntRange(0, 0x7f).Draw(t, "opcode")), rapid.Bool().Draw(t, "ack"), 0x12, PSN(rapid.Uint32().Draw(t, "psn"))}, 0)
			whole := f.AppendTo(nil)[l3 : l4+UDPLen+BTHLen+n]
			return ICRC(whole, l4-l3, 0) ^ table.Part(f.Data[l3:], bth)
		}
		if first, second := rest(), rest(); first != second {
			t.Fatalf("%08x and %08x remain", first, second)
		}
	})
}
