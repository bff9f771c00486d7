package scenario

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"

	"github.com/weir-nos/weir/internal/host"
	"github.com/weir-nos/weir/internal/wire"
	"github.com/weir-nos/weir/sai/units"
)

func TestPairing(t *testing.T) {
	for ends, want := range map[string]string{
		"from: h1, to: h2":                             "h1>h2",
		"from: h1..3, to: h4":                          "h1>h4 h2>h4 h3>h4",
		"from: h4, to: [h1, h2..3]":                    "h4>h1 h4>h2 h4>h3",
		`from: h1..2, to: "h4,h3"`:                     "h1>h4 h2>h3",
		"from: [h1, h1], to: h2":                       "h1>h2 h1>h2",
		"from: h1..2, to: h1..2, pattern: Permutation": "h1>h2 h2>h1",
		"from: h1..2, to: h2..3, pattern: permutation": "h1>h2 h2>h3",
		"from: h1, to: h2, pattern: permutation":       "h1>h2",
	} {
		s := mustLoad(t, star5+"flows: {f: {transport: raw, "+ends+"}}")
		same(t, ends, pairNames(s, s.Flows[0]), want)
	}
}

func TestARangeOfFlows(t *testing.T) {
	s := mustLoad(t, star5+"flows: {f1..2: {transport: raw, from: h1, to: h2}, a: {transport: raw, from: h3, to: h4}}")
	same(t, "flows", each(s.Flows, func(f Flow) string { return f.Name + " " + pairNames(s, f) }), []string{"f1 h1>h2", "f2 h1>h2", "a h3>h4"})
}

func TestPermutationsAreTheDerangements(t *testing.T) {
	const text = star5 + "flows: {f1..900: {transport: raw, from: h1..4, to: h1..4, pattern: permutation}}"
	draw := func(sets ...string) []string {
		s := mustLoad(t, text, sets...)
		return each(s.Flows, func(f Flow) string { return fmt.Sprint(each(f.Pairs, func(p Pair) int { return p.To + 1 })) })
	}
	counts := map[string]int{}
	for _, receivers := range draw() {
		counts[receivers]++
	}
	for _, receivers := range []string{
		"[2 1 4 3]", "[2 3 4 1]", "[2 4 1 3]", "[3 1 4 2]", "[3 4 1 2]", "[3 4 2 1]", "[4 1 2 3]", "[4 3 1 2]", "[4 3 2 1]",
	} {
		if n := counts[receivers]; n < 62 || n > 138 { // four standard deviations
			t.Errorf("%s came %d times, want about 100", receivers, n)
		}
		delete(counts, receivers)
	}
	same(t, "other pairings", counts, map[string]int{})
	same(t, "the same seed", draw("seed=1"), draw())
	if fmt.Sprint(draw("seed=2")) == fmt.Sprint(draw()) {
		t.Error("another seed gives the same pairs")
	}
}

func TestFlowSpecs(t *testing.T) {
	const us = units.Microsecond
	for _, tc := range []struct {
		transport host.Transport
		keys      string
		change    func(*host.Spec)
	}{
		{host.DCQCN, "", func(*host.Spec) {}},
		{host.DCQCN, "dscp: 26, size: 10MB, start: 1ms, ip: 6", func(s *host.Spec) {
			s.DSCP, s.Priority, s.Size, s.Start, s.IPv6 = 26, 3, 10_000_000, 1000*us, true
		}},
		{host.DCQCN, "dscp: 26, priority: 0, ip: 4", func(s *host.Spec) { s.DSCP = 26 }},
		{host.DCQCN, "frames: 10, payload: 4096, ack-every: 1, timeout: 9us, rate: 100G", func(s *host.Spec) {
			s.Size, s.Payload, s.AckEvery, s.Timeout, s.Rate = 40960, 4096, 1, 9*us, 100*units.Gbps
		}},
		{host.DCQCN, "rate: 5K", func(s *host.Spec) { s.Rate, s.DCQCN.MinRate = 5000, 5000 }},
		{host.DCQCN, "dcqcn: NVIDIA", func(s *host.Spec) { s.DCQCN = host.NVIDIADCQCN() }},
		{host.DCQCN, "dcqcn: {alpha: 0, cnp-dscp: 8, base: nvidia}", func(s *host.Spec) {
			s.DCQCN = host.NVIDIADCQCN()
			s.DCQCN.Alpha, s.DCQCN.CNPDSCP, s.DCQCN.CNPPriority = 0, 8, 1
		}},
		{host.DCQCN, `dcqcn: {cnp-gap: 1us, cut-gap: 2us, gain: 1/16, alpha: 0.5, alpha-timer: 3us, rate-timer: 4us, byte-counter: 5KB,
      fast-steps: 6, additive: 7M, hyper: 8M, min-rate: 9M, cnp-dscp: 10, cnp-priority: 7}`, func(s *host.Spec) {
			s.DCQCN = host.DCQCNParams{
				CNPGap: us, CutGap: 2 * us, Gain: 65536, Alpha: 524288, AlphaTimer: 3 * us, RateTimer: 4 * us, ByteCounter: 5000,
				FastSteps: 6, Additive: 7e6, Hyper: 8e6, MinRate: 9e6, CNPDSCP: 10, CNPPriority: 7,
			}
		}},
		{host.DCTCP, "frames: 3, initial-window: 2, max-window: 64KiB", func(s *host.Spec) { s.Size, s.InitialWindow, s.MaxWindow = 4380, 2, 65536 }},
		{host.TCP, "ecn: false, payload: 9180", func(s *host.Spec) { s.ECN, s.Payload = wire.NotECT, 9180 }},
		{host.TCP, "ecn: true", func(s *host.Spec) { s.ECN = wire.ECT0 }},
		{host.Raw, "frames: 8, frame-size: 64, rate: 1G, ecn: ce, protocol: tcp", func(s *host.Spec) {
			s.Frames, s.FrameSize, s.Rate, s.ECN, s.Protocol = 8, 64, units.Gbps, wire.CE, wire.ProtoTCP
		}},
		{host.Raw, "size: 1MB, ecn: ect0, frame-size: 9238", func(s *host.Spec) { s.Size, s.ECN, s.FrameSize = units.MB, wire.ECT0, 9238 }},
	} {
		want := host.Defaults(tc.transport)
		tc.change(&want)
		same(t, tc.keys, mustLoad(t, flow("transport: "+string(tc.transport)+", "+tc.keys)).Flows[0].Spec, want)
	}
}

func TestCaptureFlows(t *testing.T) {
	var capture bytes.Buffer
	w := pcapgo.NewWriter(&capture)
	err := w.WriteFileHeader(65535, layers.LinkTypeEthernet)
	for i, length := range []int{60, 100} {
		info := gopacket.CaptureInfo{Timestamp: time.UnixMicro(int64(1 + i)), CaptureLength: length, Length: length}
		err = errors.Join(err, w.WritePacket(info, make([]byte, length)))
	}
	path := filepath.Join(t.TempDir(), "two.pcap")
	if err := errors.Join(err, os.WriteFile(path, capture.Bytes(), 0o600)); err != nil {
		t.Fatal(err)
	}
	packets := []host.Packet{{Data: make([]byte, 60), Length: 60}, {At: units.Microsecond, Data: make([]byte, 100), Length: 100}}
	for keys, want := range map[string]host.Spec{
		"start: 0":                         {},
		"priority: 0":                      {PriorityGiven: true},
		"priority: 3, rate: 1G, frames: 5": {PriorityGiven: true, Priority: 3, Rate: units.Gbps, Frames: 5},
	} {
		want.Transport, want.Capture = host.Pcap, packets
		same(t, keys, mustLoad(t, flow("transport: pcap, file: '"+path+"', "+keys)).Flows[0].Spec, want)
	}
}

func TestFlowRefusals(t *testing.T) {
	ends := func(keys string) string { return star5 + "flows:\n  f: {transport: raw,\n    " + keys + "}" }
	dcqcn := func(keys string) string { return flow("transport: dcqcn, dcqcn: {" + keys + "}") }
	const apart = nodes4 + "links: [{ends: [s1..3:eth1, h1..3]}, {ends: [s1:eth2, s2:eth2]}]\nflows:\n"
	const large = start2 + "topology: {leaf-spine: {leaves: 10, spines: 1, hosts-per-leaf: 100}}\nflows:\n"
	testRefusals(t, []refusalCase{
		{star5 + "flows:\n  f:", 6, "flows.f", "the value is missing"},
		{flow("size: 1MB"), 6, "flows.f", "transport is missing"},
		{flow("transport: dcqn"), 7, "flows.f.transport", `did you mean "dcqcn"?`},
		{flow("transport: raw, frame_size: 64"), 7, "flows.f", `unknown key "frame_size"; did you mean "frame-size"?`},
		{ends("to: h1"), 6, "flows.f", "from is missing"},
		{ends("from: h1"), 6, "flows.f", "to is missing"},
		{ends("from: [], to: h1"), 7, "flows.f.from", "the list is empty"},
		{ends("from: h1, to: [h2, h3..5]"), 7, "flows.f.to.1", `unknown host "h5"`},
		{ends("from: h1, to: tor"), 7, "flows.f.to", `"tor" is a switch, not a host`},
		{ends("from: h1..4, to: h4"), 7, "flows.f.to", "h4 would send to itself"},
		{ends("from: h1, to: h1, pattern: permutation"), 7, "flows.f.to", "h1 would send to itself"},
		{ends("from: h1..2, to: h2..4"), 7, "flows.f.to", "2 senders do not pair up with 3 receivers"},
		{ends("from: h1..2, to: h3, pattern: permutation"), 7, "flows.f.to", "found 2 senders and 1 receiver"},
		{ends("from: h1..2, to: [h1, h1], pattern: permutation"), 7, "flows.f.to", "h1 is named twice"},
		{ends("from: h1, to: h2, pattern: ring"), 7, "flows.f.pattern", `unknown value "ring"`},
		{apart + "  f: {transport: raw, from: h1, to: h2..3}", 6, "flows.f", "there is no path from h1 to h3; no links lead from s1 to s3"},
		{apart + "  f: {transport: raw, from: h1, to: h4}", 6, "flows.f.to", "there is no path for h4, which is on no link"},
		{apart + "  a:b: {transport: raw, from: h1, to: h2}", 6, "flows", `the name "a:b" holds ':'`},
		{apart + "  f1..2: &f {transport: raw, from: h1, to: h2}\n  f2: *f", 7, "flows", `"f2" is already the name of a flow`},
		{flow("transport: dctcp, rate: 1G"), 7, "flows.f.rate", "the dctcp transport does not use rate, which is for dcqcn, qcn, raw, pcap"},
		{flow("transport: dctcp, ecn: false"), 7, "flows.f.ecn", "the dctcp transport does not use ecn, which is for tcp, raw"},
		{flow("transport: raw, payload: 100"), 7, "flows.f.payload", "the raw transport does not use payload"},
		{flow("transport: raw, size: 1MB, frames: 1"), 7, "flows.f.frames", "size and frames are both given"},
		{flow("transport: raw, size: 0"), 7, "flows.f.size", "0 is outside 1B..1000000GB"},
		{flow("transport: raw, size: 10Mb"), 7, "flows.f.size", "could be bits or bytes"},
		{flow("transport: raw, frames: 0"), 7, "flows.f.frames", "0 is outside 1..1000000000000"},
		{flow("transport: raw, start: 2ms"), 7, "flows.f.start", "2ms is after the duration, 1ms"},
		{flow("transport: raw, dscp: 64"), 7, "flows.f.dscp", "64 is outside 0..63"},
		{flow("transport: raw, dscp: 256"), 7, "flows.f.dscp", "256 is outside 0..63"},
		{flow("transport: raw, priority: 8"), 7, "flows.f.priority", "8 is outside 0..7"},
		{flow("transport: raw, ip: 5"), 7, "flows.f.ip", "expected one of 4, 6"},
		{flow("transport: raw, rate: 999"), 7, "flows.f.rate", "999 is outside 1K..1600G"},
		{flow("transport: raw, rate: 101G"), 7, "flows.f.rate", "101G is above the speed of h1's link, 100G"},
		{flow("transport: raw, ecn: true"), 7, "flows.f.ecn", "ect0, ect1, ce"},
		{flow("transport: raw, protocol: icmp"), 7, "flows.f.protocol", "expected one of udp, tcp"},
		{flow("transport: raw, frame-size: 63"), 7, "flows.f.frame-size", "63 is outside 64B..9238B"},
		{flow("transport: raw, frame-size: 64, ip: 6"), 7, "flows.f.frame-size", "64B does not hold this flow's headers; write 66B or more"},
		{flow("transport: raw, frame-size: 66, ip: 6") + "forwarding: bridged", 7, "flows.f.frame-size", "write 70B or more"},
		{flow("transport: raw, frame-size: 66, ip: 6, size: 1"), 7, "flows.f.frame-size", "66B leaves no room for payload"},
		{flow("transport: pcap"), 6, "flows.f", "file is missing"},
		{flow("transport: pcap, file: none.pcap"), 7, "flows.f.file", "testdata/none.pcap: no such file"},
		{flow("transport: pcap, file: tor.yaml"), 7, "flows.f.file", "testdata/tor.yaml: not an uncompressed pcap"},
		{flow("transport: pcap, dscp: 3"), 7, "flows.f.dscp", "the pcap transport does not use dscp"},
		{flow("transport: tcp, ecn: ect0"), 7, "flows.f.ecn", "expected one of true, false"},
		{flow("transport: tcp, payload: 9181"), 7, "flows.f.payload", "9181 is outside 1B..9180B"},
		{flow("transport: tcp, ack-every: 0"), 7, "flows.f.ack-every", "0 is outside 1..1024"},
		{flow("transport: tcp, timeout: 1ns"), 7, "flows.f.timeout", "1ns is outside 1us..10s"},
		{flow("transport: tcp, initial-window: 0"), 7, "flows.f.initial-window", "0 is outside 1..65536"},
		{flow("transport: tcp, max-window: 1KB"), 7, "flows.f.max-window", "1KB is outside 1460B..1GB"},
		{flow("transport: dcqcn, dcqcn: intel"), 7, "flows.f.dcqcn", "expected one of paper, nvidia"},
		{dcqcn("gains: 1"), 7, "flows.f.dcqcn", `did you mean "gain"?`},
		{dcqcn("gain: 0"), 7, "flows.f.dcqcn.gain", "0 is outside 1/1048576..1"},
		{dcqcn("gain: 1/0"), 7, "flows.f.dcqcn.gain", "1/0 is outside"},
		{dcqcn("alpha: 0/0"), 7, "flows.f.dcqcn.alpha", "0/0 is outside 0..1"},
		{dcqcn("alpha: 1.01"), 7, "flows.f.dcqcn.alpha", "1.01 is outside 0..1"},
		{dcqcn("gain: half"), 7, "flows.f.dcqcn.gain", `"half" is not a number up to 1`},
		{dcqcn("rate-timer: 0"), 7, "flows.f.dcqcn.rate-timer", "0 is outside 1us..10s"},
		{dcqcn("min-rate: 200G"), 7, "flows.f.dcqcn", "the min-rate, 200G, is above the speed of h1's link"},
		{flow("transport: dcqcn, rate: 1G, dcqcn: {min-rate: 2G}"), 7, "flows.f.dcqcn.min-rate", "2G is outside 1K..1G"},
		{large + "  f1..61: {transport: raw, from: h2..1000, to: h1}", 4, `flows."f1..61"`, "h1 is in more than 60000 pairs"},
		{large + "  f1..2001: {transport: raw, from: h1..500, to: h501..1000}", 4, `flows."f1..2001"`, "1000500 pairs of sender and receiver; the limit is 1000000"},
		{large + "  a1..60000: {transport: raw, from: h1, to: h2}\n  b1..60000: {transport: raw, from: h3, to: h4}", 5, "flows", `"b40001" is one flow too many`},
	})
}
