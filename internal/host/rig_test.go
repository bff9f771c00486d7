package host

import (
	"net/netip"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"

	"github.com/weir-nos/weir/internal/mac"
	"github.com/weir-nos/weir/internal/vtime"
	"github.com/weir-nos/weir/internal/wire"
	"github.com/weir-nos/weir/sai/units"
)

const (
	ns = units.Nanosecond
	us = units.Microsecond
	ms = units.Millisecond
)

// A testCable is one direction of a link, which can delay, drop, mark and record.
type testCable struct {
	rig    *rig
	to     *Host
	delay  units.Duration
	flying wire.FIFO
	timer  vtime.Timer

	// tamper sees each frame, may change it, and says whether to drop it.
	tamper  func(f *wire.Frame) (drop bool)
	carried int64
	dropped int64 // data frames
	neck    *bottleneck
	log     []sighting
}

// A bottleneck is a queue in the middle of a cable.
type bottleneck struct {
	rate          units.Rate
	markAt, limit units.Bytes // depths above which it marks and drops; 0 for never
	freeAt        vtime.Time
	peak, least   units.Bytes
}

// A sighting is a frame as it left a host.
type sighting struct {
	start, end vtime.Time
	flow       wire.FlowID
	bytes      []byte
}

func (s sighting) decode() gopacket.Packet {
	return gopacket.NewPacket(s.bytes, layers.LayerTypeEthernet, gopacket.Default)
}

func (s sighting) tcp() *layers.TCP { return s.decode().Layer(layers.LayerTypeTCP).(*layers.TCP) }

// bth returns what follows the UDP header.
func (s sighting) bth() []byte { return s.decode().Layer(layers.LayerTypeUDP).LayerPayload() }

func (s sighting) ecn() wire.ECN {
	if ip, ok := s.decode().NetworkLayer().(*layers.IPv4); ok {
		return wire.ECN(ip.TOS & 3)
	}
	return wire.ECN(s.decode().NetworkLayer().(*layers.IPv6).TrafficClass & 3)
}

func (c *testCable) Carry(f *wire.Frame, end vtime.Time) {
	c.carried++
	drop := c.tamper != nil && c.tamper(f)
	if c.rig.record {
		c.log = append(c.log, sighting{c.rig.env.Clock.Now(), end, f.Flow, f.AppendTo(nil)})
	}
	if n := c.neck; n != nil && !drop {
		depth := n.rate.Bytes(max(n.freeAt-end, 0))
		n.peak, n.least = max(n.peak, depth), min(n.least, depth)
		if n.markAt > 0 && depth > n.markAt {
			markCE(f)
		}
		if drop = n.limit > 0 && depth > n.limit; !drop {
			n.freeAt = max(n.freeAt, end) + mac.PaceOf(n.rate).Frame(f)
			end = n.freeAt
		}
	}
	if drop {
		if f.Flow.IsData() {
			c.dropped++
		}
		c.rig.env.Frames.Put(f)
		return
	}
	f.Due = end + c.delay
	c.flying.Push(f)
	c.timer.SetBy(f.Due)
}

func (c *testCable) Fire(vtime.Time) {
	f := c.flying.Pop()
	if next := c.flying.Head(); next != nil {
		c.timer.Set(next.Due)
	}
	c.to.Receive(f)
}

// data returns the data frames that the cable has been given.
func (c *testCable) data() (frames []sighting) {
	for _, s := range c.log {
		if s.flow.IsData() {
			frames = append(frames, s)
		}
	}
	return frames
}

// onData calls do for each data frame, which it numbers from 0.
func (c *testCable) onData(do func(n int, f *wire.Frame) (drop bool)) {
	n := -1
	c.tamper = func(f *wire.Frame) bool {
		if !f.Flow.IsData() {
			return false
		}
		n++
		return do(n, f)
	}
}

// markCE marks a frame if it is ECT.
func markCE(f *wire.Frame) {
	if h, ok := wire.Parse(f); ok && h.IsIP() && wire.IP(f.Data[h.L3:]).ECN() != wire.NotECT {
		wire.IP(f.Data[h.L3:]).MarkCE()
	}
}

// A rig is hosts a and b, with 1 µs of cable each way. It records frames.
type rig struct {
	env         Env
	a, b        *Host
	forth, back testCable
	record      bool
	flows       wire.FlowID
}

func newRig(speed units.Rate, options ...func(*Config)) *rig {
	r := &rig{env: Env{Clock: new(vtime.Queue), Frames: new(wire.Pool), Seed: 1}, record: true}
	host := func(n byte, cable *testCable) *Host {
		cfg := Config{
			Name: string('a' + rune(n-1)), MAC: units.MAC{2, 0, 0, 0, 0, n}, Speed: speed,
			IPv4: netip.AddrFrom4([4]byte{192, 0, 2, n}),
			IPv6: netip.AddrFrom16([16]byte{0x20, 0x01, 0x0d, 0xb8, 15: n}),
		}
		for _, option := range options {
			option(&cfg)
		}
		cable.rig, cable.delay = r, us
		cable.timer.Init(r.env.Clock, vtime.Arrive, cable)
		return New(&r.env, cfg, cable)
	}
	r.a, r.b = host(1, &r.forth), host(2, &r.back)
	r.forth.to, r.back.to = r.b, r.a
	return r
}

func inVLAN(v units.VLAN) func(*Config) { return func(c *Config) { c.VLAN = v } }

// connect starts a flow from a to b, with the transport's defaults as edited.
func (r *rig) connect(t Transport, edit func(*Spec)) *Flow {
	spec := Defaults(t)
	if edit != nil {
		edit(&spec)
	}
	r.flows++
	return Connect(&spec, r.a, r.b, r.flows)
}

func (r *rig) run(until vtime.Time) { r.env.Clock.RunUntil(until) }

// pause gives a host a pause frame now.
func (r *rig) pause(h *Host, p wire.Pause) {
	f := r.env.Frames.Get()
	f.WritePause(units.MAC{2, 0, 0, 0, 0, 0xfe}, &p)
	h.Receive(f)
}

func pfc(p units.Priority, q wire.Quanta) wire.Pause {
	pause := wire.Pause{Priorities: units.SetOf(p)}
	pause.Times[p] = q
	return pause
}

func frames(n int64) func(*Spec) { return func(s *Spec) { s.Frames = n } }
