package host

import (
	"slices"
	"strings"
	"testing"

	"github.com/gopacket/gopacket/layers"

	"github.com/weir-nos/weir/cnd"
	"github.com/weir-nos/weir/internal/wire"
	"github.com/weir-nos/weir/sai/units"
)

func withCN(priorities ...units.Priority) func(*Config) {
	return func(c *Config) { c.LLDP, c.CN = true, units.SetOf(priorities...) }
}

// lldpFrame returns a frame from bridge n.
func lldpFrame(n, ttl byte, tlvs ...byte) []byte {
	return slices.Concat([]byte{
		0x01, 0x80, 0xc2, 0, 0, 0x0e, 2, 0, 0, 0, 1, n, 0x88, 0xcc,
		0x02, 7, 4, 2, 0, 0, 0, 1, n, 0x04, 2, 5, 'a', 0x06, 2, 0, ttl,
	}, tlvs) // the End TLV is the padding
}

func cnTLV(cnpv, ready byte) []byte { return []byte{0xfe, 6, 0, 0x80, 0xc2, 8, cnpv, ready} }

// readyBridge runs priorities 3 and 5 as CNPVs, and is ready on 3.
var readyBridge = lldpFrame(1, 121, cnTLV(0x28, 0x08)...)

// give hands a host a frame now.
func (r *rig) give(h *Host, flow wire.FlowID, b []byte) {
	f := r.env.Frames.Get()
	f.Data, f.Flow = append(f.Data, b...), flow
	f.SetLength(len(b))
	h.Receive(f)
}

// ofType returns the untagged frames with an EtherType.
func (c *testCable) ofType(t wire.EtherType) (frames []sighting) {
	for _, s := range c.log {
		if wire.Ethernet(s.bytes).Type() == t {
			frames = append(frames, s)
		}
	}
	return frames
}

// cnBits returns the body of an LLDPDU's CN TLV, as gopacket finds it.
func (s sighting) cnBits() []byte {
	for _, tlv := range s.decode().Layer(layers.LayerTypeLinkLayerDiscoveryInfo).(*layers.LinkLayerDiscoveryInfo).OrgTLVs {
		if tlv.OUI == layers.IEEEOUI8021 && tlv.SubType == 8 {
			return tlv.Info
		}
	}
	return nil
}

func TestTwoStationsConvergeAtOnceAndThenRest(t *testing.T) {
	r := newRig(10*units.Gbps, withCN(3, 5), inVLAN(100))
	r.run(units.Second)
	if len(r.forth.log) != 0 || r.env.Clock.Len() != 0 || !r.a.Settled() || r.a.Defense(3) != cnd.Edge {
		t.Fatalf("before the link came up: %d frames, %d timers, %v", len(r.forth.log), r.env.Clock.Len(), r.a.Defense(3))
	}
	r.a.SetLink(true)
	r.b.SetLink(true)
	for i, want := range []cnd.Mode{cnd.Edge, cnd.Interior, cnd.InteriorReady} {
		r.run(units.Second + 500*ns + units.Duration(i)*us)
		if r.a.Defense(3) != want || r.b.Defense(5) != want || r.a.Defense(4) != cnd.Disabled || r.a.Settled() {
			t.Errorf("after %d exchanges: %v, want %v", i, r.a.Defense(3), want)
		}
	}
	if log := r.forth.log; len(log) != 2 || string(log[0].cnBits()) != "\x28\x00" || string(log[1].cnBits()) != "\x28\x28" || log[0].flow != 0 {
		t.Errorf("sent %v", log)
	}

	r.run(10 * units.Second)
	last := r.forth.log[len(r.forth.log)-1].start
	if next := r.a.station.timer.At(); !r.a.Settled() || r.env.Clock.Len() != 2 || (next-last+ns)/us != 30_000_000 {
		t.Errorf("settled %v, with %d timers, the next %v after the last frame", r.a.Settled(), r.env.Clock.Len(), next-last)
	}
	r.forth.log = nil
	r.run(310 * units.Second)
	if n := len(r.forth.ofType(wire.TypeLLDP)); n != 10 || r.a.Defense(3) != cnd.InteriorReady || r.env.Frames.Out() != 0 {
		t.Errorf("%d LLDPDUs in 300 s, and then %v", n, r.a.Defense(3))
	}
}

func TestTsharkReadsAStationsLLDPDU(t *testing.T) {
	r := newRig(10*units.Gbps, withCN(3, 5))
	r.a.SetLink(true)
	r.give(r.a, 0, lldpFrame(1, 121, cnTLV(0x08, 0)...))
	r.run(ms)
	got := tshark(t, r.forth.log, "lldp && !("+faulty+")",
		"eth.dst", "lldp.chassis.id.mac", "lldp.time_to_live", "lldp.tlv.system.name", "lldp.tlv.system_cap", "lldp.tlv.enable_system_cap")
	const want = "01:80:c2:00:00:0e 02:00:00:00:00:01 121 a 0x0080 0x0080"
	if !slices.Equal(got, []string{want, want}) || string(r.forth.log[1].cnBits()) != "\x28\x08" {
		t.Errorf("got %q", got)
	}
}

func TestWhatAStationSaysFollowsItsConfig(t *testing.T) {
	r := newRig(10*units.Gbps, withCN(), func(c *Config) { c.Name = strings.Repeat("n", 300) })
	r.a.SetLink(true)
	info := r.forth.log[0].decode().Layer(layers.LayerTypeLinkLayerDiscoveryInfo).(*layers.LinkLayerDiscoveryInfo)
	if len(info.SysName) != 255 || len(info.OrgTLVs) != 0 {
		t.Errorf("with a long name and no CNPV: %+v", info)
	}

	r = newRig(10*units.Gbps, func(c *Config) { c.CN = units.SetOf(3) })
	r.a.SetLink(true)
	r.give(r.a, 0, readyBridge)
	if len(r.forth.log) != 0 || r.env.Clock.Len() != 0 || !r.a.Settled() || r.a.Defense(3) != cnd.Edge {
		t.Errorf("without LLDP: %d frames, %d timers, %v", len(r.forth.log), r.env.Clock.Len(), r.a.Defense(3))
	}
}

func TestLLDPGoesAheadOfDataAndIsNotPaused(t *testing.T) {
	r := newRig(10*units.Gbps, withCN(3))
	r.connect(Raw, microsecondFrames(7))
	r.run(2500 * ns)
	r.a.SetLink(true)
	r.run(10 * us)
	r.pause(r.a, wire.Pause{Priorities: units.AllPriorities, Times: wire.LinkPause(1000).Times})
	r.run(20 * us)
	r.give(r.a, 0, readyBridge)
	if log := r.forth.ofType(wire.TypeLLDP); len(log) != 2 || log[0].start != 3*us || log[1].start != 20*us || r.a.Paused() != 0xff {
		t.Errorf("sent %v", log)
	}
}

func TestStationsTagOnlyWhileTheNeighbourIsReady(t *testing.T) {
	hear := func(frame []byte) func(*rig) { return func(r *rig) { r.give(r.a, 0, frame) } }
	for name, leave := range map[string]func(*rig){
		"is no longer ready": hear(lldpFrame(1, 121, cnTLV(0x28, 0x20)...)),
		"drops the CNPV":     hear(lldpFrame(1, 121, cnTLV(0x20, 0x28)...)),
		"withdraws the TLV":  hear(lldpFrame(1, 121)),
		"cuts the TLV short": hear(lldpFrame(1, 121, 0xfe, 5, 0, 0x80, 0xc2, 8, 0x28)),
		"shuts down":         hear(lldpFrame(1, 0)),
		"gains a rival":      hear(lldpFrame(2, 121, cnTLV(0x28, 0x28)...)),
		"is unplugged":       func(r *rig) { r.a.SetLink(false); r.a.SetLink(true) },
		"expires":            func(r *rig) { r.run(r.env.Clock.Now() + 121*units.Second) },
	} {
		r := newRig(10*units.Gbps, withCN(3, 4, 5), inVLAN(100))
		for _, p := range []units.Priority{3, 4, 5, 6} {
			r.connect(QCN, func(s *Spec) { s.Priority, s.Rate = p, 100_000 })
		}
		tagged := func() (priorities units.PrioritySet) {
			r.forth.log = nil
			r.run(r.env.Clock.Now() + units.Second)
			data := r.forth.data()
			if len(data) < 32 {
				t.Fatalf("%s: only %d frames", name, len(data))
			}
			for _, s := range data {
				if s.bytes[16] == 0x22 {
					priorities |= 1 << (s.bytes[14] >> 5)
				}
			}
			return priorities
		}
		r.a.SetLink(true)
		alone := tagged()
		r.give(r.a, 0, readyBridge)
		ready := tagged()
		leave(r)
		if after := tagged(); alone != 0 || ready != units.SetOf(3) || after.Has(3) {
			t.Errorf("a neighbour that %s: tags on %v, then %v, then %v", name, alone, ready, after)
		}
	}
}
