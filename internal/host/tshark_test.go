package host

import (
	"bytes"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"

	"github.com/weir-nos/weir/internal/testenv"
	"github.com/weir-nos/weir/internal/wire"
	"github.com/weir-nos/weir/sai/units"
)

// tshark returns some fields of the frames that match a filter, a line for each,
// with every checksum validated.
func tshark(t *testing.T, log []sighting, filter string, fields ...string) []string {
	t.Helper()
	var file bytes.Buffer
	w := pcapgo.NewWriterNanos(&file)
	err := w.WriteFileHeader(wire.MaxFrame, layers.LinkTypeEthernet)
	for i := 0; err == nil && i < len(log); i++ {
		s := log[i]
		err = w.WritePacket(gopacket.CaptureInfo{Timestamp: time.Unix(0, int64(s.start/ns)), CaptureLength: len(s.bytes), Length: len(s.bytes)}, s.bytes)
	}
	if err != nil {
		t.Fatal(err)
	}
	args := []string{"-n", "-r", "-", "-Y", filter, "-T", "fields", "-E", "separator=/s"}
	for _, protocol := range []string{"ip", "tcp", "udp"} {
		args = append(args, "-o", protocol+".check_checksum:TRUE")
	}
	for _, field := range fields {
		args = append(args, "-e", field)
	}
	cmd := exec.CommandContext(t.Context(), testenv.Tool(t, "tshark"), args...)
	cmd.Stdin = &file
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("tshark: %v", err)
	}
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == '\n' })
}

// faulty matches a frame that is malformed, has a bad checksum or draws an error.
const faulty = `_ws.malformed || _ws.expert.severity == "Error" || ip.checksum.status == 0 || ` +
	`tcp.checksum.status == 0 || udp.checksum.status == 0 || icmp.checksum.status == 0 || icmpv6.checksum.status == 0`

func (r *rig) bothWays() []sighting {
	log := slices.Concat(r.forth.log, r.back.log)
	slices.SortStableFunc(log, func(a, b sighting) int { return int(a.start - b.start) })
	return log
}

func TestTsharkDecodesEverything(t *testing.T) {
	var log []sighting
	for seed, vlan := range []units.VLAN{0, 100} {
		r := newRig(100*units.Gbps, inVLAN(vlan))
		r.env.Seed = uint64(seed)
		r.forth.tamper = lossy(r.env.Seed, 5, 20)
		r.a.Announce()
		payloads := []units.Bytes{127, 128, 256, 512, 1000, 1024, 1460, 4096, 9000}
		for n := range units.Bytes(72) {
			payloads = append(payloads, n+1)
		}
		for _, payload := range payloads {
			for _, ipv6 := range []bool{false, true} {
				for _, transport := range reliable {
					for _, size := range []units.Bytes{payload, 5*payload + 1} {
						r.connect(transport, func(s *Spec) { s.IPv6, s.Payload, s.Size = ipv6, payload, size })
					}
				}
				for _, proto := range []wire.Protocol{wire.ProtoUDP, wire.ProtoTCP} {
					r.connect(Raw, func(s *Spec) {
						s.IPv6, s.Protocol, s.Frames = ipv6, proto, 3
						s.FrameSize = max(s.Headers(vlan != 0)+payload-1, wire.MinFrame)
					})
				}
			}
		}
		r.run(100 * units.Second)
		log = append(log, r.bothWays()...)
	}
	if bad := tshark(t, log, faulty, "frame.number", "frame.len", "frame.protocols", "_ws.col.Info", "_ws.expert.message"); len(bad) > 0 {
		t.Errorf("%d of %d frames are faulty:\n%s", len(bad), len(log), strings.Join(bad[:min(len(bad), 10)], "\n"))
	}
	stacks := tshark(t, log, "eth", "frame.protocols")
	if len(stacks) != len(log) {
		t.Fatalf("tshark read %d frames of %d", len(stacks), len(log))
	}
	// Any SEND of 20 zeros is a well-formed SMB Direct message.
	expected := strings.Fields("eth ethertype vlan arp ip ipv6 udp tcp infiniband smb_direct data")
	seen := map[string]bool{}
	for _, stack := range stacks {
		for protocol := range strings.SplitSeq(stack, ":") {
			if !seen[protocol] && !slices.Contains(expected, protocol) {
				t.Errorf("tshark takes a frame for %s", stack)
			}
			seen[protocol] = true
		}
	}
}

func TestTsharkSeesAGratuitousARP(t *testing.T) {
	r := newRig(units.Gbps, inVLAN(100))
	r.a.Announce()
	got := tshark(t, r.forth.log, "arp.isgratuitous", "eth.dst", "vlan.id", "arp.src.hw_mac", "arp.src.proto_ipv4")
	if want := []string{"ff:ff:ff:ff:ff:ff 100 02:00:00:00:00:01 192.0.2.1"}; !slices.Equal(got, want) || r.forth.log[0].flow != 0 {
		t.Errorf("got %q, want %q", got, want)
	}
}
