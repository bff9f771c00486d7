package asicsim_test

import (
	"fmt"
	"math/rand/v2"
	"net/netip"
	"strings"

	"pgregory.net/rapid"

	"github.com/weir-nos/weir/asicsim"
	"github.com/weir-nos/weir/sai/units"
)

// device is the chip on its bench, or the reference model.
type device interface {
	SetSwitch(asicsim.SwitchEntry)
	SetPool(asicsim.PoolID, asicsim.PoolEntry)
	SetTrap(asicsim.Trap, asicsim.TrapAction)
	SetVLAN(units.VLAN, asicsim.VLANEntry)
	SetMember(units.VLAN, asicsim.PortID, asicsim.Membership)
	SetStaticMAC(units.VLAN, units.MAC, asicsim.PortID)
	DeleteStaticMAC(units.VLAN, units.MAC)
	SetRoute(netip.Prefix, asicsim.Route)
	DeleteRoute(netip.Prefix)
	SetPort(asicsim.PortID, asicsim.PortEntry)
	SetGroup(asicsim.PortID, units.Group, asicsim.GroupEntry)
	SetQueue(asicsim.PortID, units.Queue, asicsim.QueueEntry)
	SetCN(asicsim.PortID, [8]asicsim.CNEntry)
	SetCP(asicsim.PortID, units.Queue, *asicsim.CPEntry)
	SetRecovery(asicsim.PortID, units.Queue, asicsim.Recovery)
	SetCarrier(asicsim.PortID, bool)
	Receive(asicsim.PortID, []byte)
	ReceiveCorrupt(asicsim.PortID, []byte)
	Inject(asicsim.PortID, []byte) bool
	AtWrite(units.Duration, func())
	AtArrival(units.Duration, func())
	RunUntil(units.Duration)
}

// plan is what rapid draws and shrinks: a seed for the chip and its first
// tables, and episodes of traffic and writes that each have a seed of their own.
type plan struct {
	Seed     uint64
	Episodes []episode
}

type episode struct {
	Seed  uint64
	Steps int
}

var plans = rapid.Custom(func(t *rapid.T) plan {
	episodes := rapid.Custom(func(t *rapid.T) episode {
		return episode{rapid.Uint64().Draw(t, "seed"), 10 * rapid.IntRange(1, 15).Draw(t, "tens of steps")}
	})
	return plan{rapid.Uint64().Draw(t, "seed"), rapid.SliceOfN(episodes, 1, 16).Draw(t, "episodes")}
})

// script is a plan worked out, to be played on any device.
type script struct {
	profile   asicsim.Profile
	seed      uint64
	reactions []units.Duration
	steps     []step
	end       units.Duration // by when the chip has drained

	now     units.Duration
	entries []asicsim.PortEntry // the last written to each port
}

type step struct {
	at      units.Duration
	arrival bool
	what    string
	args    []any
	do      func(device)
}

func (s *script) String() string {
	var b strings.Builder
	for _, st := range s.steps {
		fmt.Fprintf(&b, "\n%v: %s %+v", st.at, st.what, st.args)
	}
	return b.String()
}

func (p plan) script() *script {
	d := &dice{Rand: rand.New(rand.NewPCG(p.Seed, 0))}
	d.ports, d.classes, d.first = 2+d.IntN(4), oneOf(d, 1, 2, 3, 3, 8), d.IntN(8)
	d.tidy = d.percent(50)
	s := &script{profile: d.profile(), seed: d.Uint64(), entries: make([]asicsim.PortEntry, d.ports)}
	for range d.ports {
		s.reactions = append(s.reactions, oneOf[units.Duration](d, 0, 6720, 672000))
	}
	s.fillTables(d)
	if d.percent(60) {
		s.fillCNTables(d)
	}
	for _, e := range p.Episodes {
		d.Rand = rand.New(rand.NewPCG(p.Seed, e.Seed+1))
		s.addEpisode(d, e.Steps)
	}
	s.drain()
	return s
}

// play schedules every step on a device, with a call of after behind each, and runs it.
func (s *script) play(dev device, after func()) {
	for _, st := range s.steps {
		do := func() { st.do(dev); after() }
		if st.arrival {
			dev.AtArrival(st.at, do)
		} else {
			dev.AtWrite(st.at, do)
		}
	}
	dev.RunUntil(s.end)
}

func (s *script) write(what string, do func(device), args ...any) {
	s.steps = append(s.steps, step{at: s.now, what: what, args: args, do: do})
}

func (s *script) receive(port asicsim.PortID, data []byte) {
	do := func(dev device) { dev.Receive(port, data) }
	s.steps = append(s.steps, step{at: s.now, arrival: true, what: "receive", args: []any{port, len(data), data[:min(len(data), 64)]}, do: do})
}

func write2[A, B any](s *script, what string, set func(device, A, B), a A, b B) {
	s.write(what, func(dev device) { set(dev, a, b) }, a, b)
}

func write3[A, B, C any](s *script, what string, set func(device, A, B, C), a A, b B, c C) {
	s.write(what, func(dev device) { set(dev, a, b, c) }, a, b, c)
}

func (s *script) setPort(id asicsim.PortID, e asicsim.PortEntry) {
	s.entries[id] = e
	write2(s, "port", device.SetPort, id, e)
}

func (s *script) setSwitch(e asicsim.SwitchEntry) {
	s.write("switch", func(dev device) { dev.SetSwitch(e) }, e)
}

func (s *script) fillTables(d *dice) {
	s.setSwitch(d.switchEntry())
	for id := range asicsim.PoolID(pools) {
		write2(s, "pool", device.SetPool, id, d.poolEntry())
	}
	for trap := range asicsim.TrapNeighbour + 1 {
		write2(s, "trap", device.SetTrap, trap, asicsim.TrapAction(d.IntN(3)))
	}
	for _, vlan := range vlans[2:] {
		write2(s, "vlan", device.SetVLAN, vlan, d.vlanEntry())
		for id := range asicsim.PortID(d.ports) {
			write3(s, "member", device.SetMember, vlan, id, d.membership())
			if d.tidy {
				write3(s, "static", device.SetStaticMAC, vlan, host(int(id)), id)
			}
		}
	}
	for _, prefix := range prefixes {
		if d.percent(70) {
			write2(s, "route", device.SetRoute, netip.MustParsePrefix(prefix), d.route())
		}
	}
	for id := range asicsim.PortID(d.ports) {
		s.setPort(id, d.portEntry())
		for i := range d.classes {
			write3(s, "group", device.SetGroup, id, units.Group(d.first+i)%8, d.groupEntry())
			write3(s, "queue", device.SetQueue, id, units.Queue(d.first+i)%8, d.queueEntry())
		}
	}
}

// addEpisode adds a few flows' frames among other events. Most gaps are
// multiples of a short frame's time at 100G, so that events often coincide.
func (s *script) addEpisode(d *dice, steps int) {
	type flow struct {
		port asicsim.PortID
		packet
	}
	var flows []flow
	for range 1 + d.IntN(6) {
		flows = append(flows, flow{d.port(), d.packet()})
	}
	pace, writes := oneOf[units.Duration](d, 1, 1, 4, 30), oneOf(d, 0, 3, 20)
	for range steps {
		s.now += pace * oneOf[units.Duration](d, 0, 0, 6720, 6720, 13440, units.Duration(d.IntN(9999)))
		if d.percent(2) {
			grid := oneOf[units.Duration](d, 1, 1, 8, 8, 200) * units.Microsecond
			s.now += grid - s.now%grid
		}
		switch n := d.IntN(100); {
		case d.percent(writes):
			s.addWrite(d)
		case n < 70:
			f := oneOf(d, flows...)
			s.receive(f.port, f.bytes())
		case n < 84:
			s.receive(d.port(), d.packet().bytes())
		case n < 92:
			s.receive(d.port(), d.oddFrame())
		case n < 97:
			s.receive(d.port(), d.pause())
		case n < 98:
			write2(s, "corrupt", device.ReceiveCorrupt, d.port(), d.packet().bytes())
		default:
			s.inject(d.port(), oneOf(d, 30, 60, 200))
		}
	}
}

// cpuMAC is the source of injected frames, and of no others.
var cpuMAC = units.MAC{2, 0xc, 0xc, 0xc, 0xc, 0xc}

func (s *script) inject(port asicsim.PortID, length int) {
	data := packet{dst: lldpMAC, src: cpuMAC, etherType: 0x88cc, size: 300}.bytes()[:length]
	s.write("inject", func(dev device) { dev.Inject(port, data) }, port, length)
}

func (s *script) addWrite(d *dice) {
	id, vlan := d.port(), oneOf(d, vlans...)
	switch e, fresh := s.entries[id], d.portEntry(); d.IntN(22) {
	case 0:
		s.setPort(id, fresh)
	case 1, 2:
		e.Stopped = !e.Stopped
		s.setPort(id, e)
	case 3:
		e.SendPFC, e.SendPause, e.ObeyPFC, e.ObeyPause = fresh.SendPFC, fresh.SendPause, fresh.ObeyPFC, fresh.ObeyPause
		s.setPort(id, e)
	case 4:
		write2(s, "carrier", device.SetCarrier, id, false)
		s.now += oneOf[units.Duration](d, 0, 1, 6720)
		write2(s, "carrier", device.SetCarrier, id, true)
	case 5:
		write2(s, "carrier", device.SetCarrier, id, d.percent(70))
	case 6:
		write3(s, "group", device.SetGroup, id, units.Group(d.index()), d.groupEntry())
	case 7, 8:
		write3(s, "queue", device.SetQueue, id, units.Queue(d.index()), d.queueEntry())
	case 9:
		write2(s, "pool", device.SetPool, asicsim.PoolID(d.IntN(pools)), d.poolEntry())
	case 10:
		s.setSwitch(d.switchEntry())
	case 11:
		write3(s, "member", device.SetMember, vlan, id, d.membership())
	case 12:
		write2(s, "vlan", device.SetVLAN, vlan, d.vlanEntry())
	case 13: // two hosts in two VLANs, which the smallest table holds
		write3(s, "static", device.SetStaticMAC, vlan, host(d.IntN(2)), id)
	case 14:
		write2(s, "delete static", device.DeleteStaticMAC, vlan, host(d.IntN(3)))
	case 15:
		write2(s, "route", device.SetRoute, d.prefix(), d.route())
	case 16, 17:
		s.addCNWrite(d)
	case 18, 19, 20:
		s.addRecovery(d)
	default:
		prefix := d.prefix()
		s.write("delete route", func(dev device) { dev.DeleteRoute(prefix) }, prefix)
	}
}

// drain restarts every transmitter and waits out the longest pause and the slowest shaper.
func (s *script) drain() {
	s.now += 50 * units.Microsecond
	s.setSwitch(asicsim.SwitchEntry{})
	for id, e := range s.entries {
		e.Stopped = false
		s.setPort(asicsim.PortID(id), e)
	}
	s.end = s.now + 4*units.Millisecond
}

func (d *dice) packet() packet {
	p := packet{
		dst: oneOf(d, routerMAC, d.host()), src: d.host(),
		to: oneOf(d, "10.1.2.3", "10.1.3.4", "10.1.4.0", "10.200.0.1", "192.0.2.1",
			"2001:db8:0:1::3", "2001:db8:0:1::4", "2001:db8:0:1:8000::", "2001:db8:9::", "3fff::1"),
		dscp: byte(d.IntN(64)), ecn: oneOf[byte](d, notECT, ect1, ect0, ect0, ce), protocol: oneOf[byte](d, 6, 17, 17, 47),
		payload: words(uint16(d.Uint32()), uint16(d.Uint32())), size: oneOf(d, 64, 64, 64+d.IntN(12), 64+d.IntN(500), 1500+d.IntN(24)),
	}
	for range oneOf(d, 0, 0, 0, 1, 1, 2) {
		vlan := oneOf(d, 0, oneOf(d, vlans...), oneOf(d, vlans...))
		p.tags = append(p.tags, tag{oneOf[uint16](d, 0x8100, 0x88a8), uint16(d.IntN(16))<<12 | uint16(vlan)})
	}
	if d.percent(25) {
		p.tags = append(p.tags, tag{0x22e9, uint16(d.Uint32())})
	}
	switch d.IntN(40) {
	case 0, 1:
		p.etherType = oneOf[uint16](d, 0x8847, 0x88b5, 0x22e7, 46)
	case 2, 3:
		p.dst = oneOf(d, broadcast, units.MAC{0x01, 0, 0x5e, 0, 0, 1}, units.MAC{0x01, 0x80, 0xc2, 0, 0, 0x10})
	case 4, 5:
		p.to = oneOf(d, "224.0.0.1", "255.255.255.255", "ff02::1", "::ffff:10.1.2.3")
	case 6:
		p.ttl = oneOf[byte](d, 1, 2, 255)
	case 7, 8:
		p.fragment = oneOf[uint16](d, 0x4000, 0x2000, 0x0001)
	case 9:
		p.options = 1 + d.IntN(10)
	case 10:
		p.size = 9230 + d.IntN(12)
	case 11: // tags beyond those that the parser steps over
		p.tags = append(p.tags, oneOf(d, dot1q(1, 10), tag{0x22e9, 1}), oneOf(d, dot1q(2, 10), tag{0x22e9, 2}))
	}
	return p
}

// oddFrame returns a frame for the CPU, or a damaged one.
func (d *dice) oddFrame() []byte {
	p := d.packet()
	switch d.IntN(9) {
	case 0:
		p.dst, p.etherType = oneOf(d, lldpMAC, p.dst), 0x88cc
	case 1:
		p.dst, p.etherType = broadcast, 0x0806
	case 2:
		p.to, p.protocol, p.payload = "2001:db8:0:1::3", 58, []byte{byte(132 + d.IntN(7)), 0, 0, 0}
	case 3:
		p.dst, p.etherType = oneOf(d, pauseMAC, p.dst), 0x8808
		p.payload = words(oneOf[uint16](d, 0x0001, 0x0101, 0x0002), 9, 9, 9)
	case 4:
		b := p.bytes()
		return b[:min(len(b), oneOf(d, 5, 59, 60, 64))]
	case 5: // a packet that ends within, or just after, its own header
		p.tags, p.options, p.etherType = nil, 0, 0
		b := p.bytes()
		if b[14]>>4 == 6 {
			b[18], b[19] = 0, byte(d.IntN(6))
		} else {
			b[16], b[17] = 0, byte(18+d.IntN(8))
		}
		return b
	default:
		b := p.bytes()
		b[oneOf(d, 6, 12+d.IntN(24), 14+4*len(p.tags))] ^= 1 << d.IntN(8)
		return b
	}
	return p.bytes()
}

func (d *dice) pause() []byte {
	var quanta [8]uint16
	for i := range quanta {
		quanta[i] = oneOf[uint16](d, 0, 0, 21, 21, 420, 0xffff)
	}
	if d.percent(30) {
		return linkPause(quanta[0])
	}
	return pfc(d.priorities(), quanta)
}
