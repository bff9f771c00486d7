package host

import (
	"bytes"
	"encoding/binary"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"

	"github.com/weir-nos/weir/sai/units"
)

type packetWriter interface {
	WritePacket(gopacket.CaptureInfo, []byte) error
}

func writePackets(w packetWriter, packets []Packet) {
	for _, p := range packets {
		at := time.Unix(1.7e9, int64(p.At/ns))
		must(w.WritePacket(gopacket.CaptureInfo{Timestamp: at, CaptureLength: len(p.Data), Length: int(p.Length)}, p.Data))
	}
}

func pcapFile(link layers.LinkType, packets ...Packet) []byte {
	var file bytes.Buffer
	w := pcapgo.NewWriterNanos(&file)
	must(w.WriteFileHeader(65535, link))
	writePackets(w, packets)
	return file.Bytes()
}

func pcapngFile(link layers.LinkType, packets ...Packet) []byte {
	var file bytes.Buffer
	w, err := pcapgo.NewNgWriter(&file, link)
	must(err)
	writePackets(w, packets)
	must(w.Flush())
	return file.Bytes()
}

var formats = map[string]func(layers.LinkType, ...Packet) []byte{"pcap": pcapFile, "pcapng": pcapngFile}

func TestReadCapture(t *testing.T) {
	for name, file := range formats {
		packets := []Packet{
			whole(capturedUDP()),
			{At: 7 * ns, Data: capturedUDP()[:14], Length: 9234},
			{At: 3 * ns, Data: capturedUDP()[:61], Length: 61},
		}
		got, err := ReadCapture(bytes.NewReader(file(layers.LinkTypeEthernet, packets...)))
		packets[2].At = 7 * ns
		if diff := cmp.Diff(packets, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func wantError(t *testing.T, r io.Reader, want string) {
	t.Helper()
	if _, err := ReadCapture(r); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want %q", err, want)
	}
}

func TestBadCaptures(t *testing.T) {
	good := whole(capturedUDP()[:60])
	for name, file := range formats {
		t.Run(name, func(t *testing.T) {
			const link = layers.LinkTypeEthernet
			for want, data := range map[string][]byte{
				"not an uncompressed pcap or pcapng file": []byte("flows: {}"),
				"has no frames":                                file(link),
				"truncated before its first frame":             file(link)[:20],
				"only Ethernet":                                file(layers.LinkTypeLinuxSLL, good),
				"frame 2: 9235 bytes is above the longest":     file(link, good, Packet{Data: good.Data, Length: 9235}),
				"frame 3: 13 bytes is less than an Ethernet h": file(link, good, good, whole(good.Data[:13])),
			} {
				wantError(t, bytes.NewReader(data), want)
			}
			two := file(link, good, good)
			for n := len(file(link, good)) + 1; n < len(two); n++ {
				wantError(t, bytes.NewReader(two[:n]), "frame 2: the file is truncated")
			}
		})
	}
	wantError(t, strings.NewReader(""), "not an uncompressed pcap")
}

// A repeater reads the same bytes for ever.
type repeater struct {
	record []byte
	at     int
}

func (r *repeater) Read(b []byte) (int, error) {
	n := copy(b, r.record[r.at:])
	r.at = (r.at + n) % len(r.record)
	return n, nil
}

func TestCaptureLimits(t *testing.T) {
	file := pcapFile(layers.LinkTypeEthernet, whole(make([]byte, 14)))
	wantError(t, io.MultiReader(bytes.NewReader(file), &repeater{record: file[24:]}), "frame 1000001: the capture has more than the limit")

	custom := make([]byte, units.MiB) // a block that readers skip
	binary.LittleEndian.PutUint64(custom, uint64(len(custom))<<32|0xbad)
	wantError(t, io.MultiReader(bytes.NewReader(pcapngFile(layers.LinkTypeEthernet)), &repeater{record: custom}), "larger than the limit of 256MiB")
}

func FuzzReadCapture(f *testing.F) {
	for _, file := range formats {
		f.Add(file(layers.LinkTypeEthernet, whole(capturedUDP()[:64]), Packet{At: us, Data: capturedUDP()[:42], Length: 1514}))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		packets, err := ReadCapture(bytes.NewReader(file))
		if err != nil {
			return
		}
		if packets[0].At != 0 || !slices.IsSortedFunc(packets, func(a, b Packet) int { return int(a.At - b.At) }) {
			t.Fatal("the times are out of order")
		}
		r := newRig(100*units.Gbps, inVLAN(100))
		flow := r.connect(Pcap, func(s *Spec) { s.Capture, s.Rate = packets, 10*units.Gbps })
		if r.run(units.Second); !flow.Stats().Done {
			t.Fatalf("%+v", flow.Stats())
		}
	})
}
