package saitest

import (
	"github.com/weir-nos/weir/sai"
	"github.com/weir-nos/weir/sai/units"
)

// portChecks are the life cycles of the switch, of ports, and of how ports classify and pause.
var portChecks = []check{
	{"switch", switchCycle(func(o *sai.Switch) { o.FDBAgeing = 600 * units.Second })},
	{"switch/router-mac", switchCycle(func(o *sai.Switch) { o.RouterMAC = hostC })},
	{"switch/ecmp-seed", switchCycle(func(o *sai.Switch) { o.ECMPSeed = 7 })},

	{"port", portCycle(func(p *sai.Port) { p.MaxFrame = 1422 }, func(p *sai.Port) { p.AdminUp = false })},
	{"port/speed", portCycle(slowDown)},
	{"port/fec", portCycle(func(p *sai.Port) { p.FEC = sai.FECReedSolomon }, func(p *sai.Port) { p.FEC = sai.FECNone })},
	{"port/autoneg", portCycle(func(p *sai.Port) { p.AutoNeg = sai.AutoNegOn }, func(p *sai.Port) { p.AutoNeg = sai.AutoNegOff })},
	{"port/stop", portCycle(func(p *sai.Port) { p.Stopped = true })},
	{"port/shaper", cycle(portShaper)},
	{"port/lanes", cycle(func(s *session) { s.divide(func(sai.Cage) int { return 1 }) })},
	{"port/breakout", cycle(func(s *session) { s.divide(firstBreakout) })},

	{"trust/dscp", portCycle(func(p *sai.Port) { p.Trust = sai.TrustDSCP })},
	{"trust/port", portCycle(func(p *sai.Port) { p.Trust = sai.TrustPort })},
	{"trust/default-class", portCycle(func(p *sai.Port) { p.DefaultClass = 1 })},

	{"map", cycle(func(s *session) {
		m := plainMap(sai.PCPToClass)
		s.put(m, sai.QoSMap{ID: m.ID, Entries: bentMap(sai.PCPToClass, 1, 0).Entries}, m)
		s.putPorts(s.a, s.b)
	})},
	{"map/dscp", mapCycle(sai.TrustDSCP, sai.DSCPToClass)},
	{"map/dscp-fallback", mapCycle(sai.TrustPCP, sai.DSCPToClass)},
	{"map/pcp", mapCycle(sai.TrustPCP, sai.PCPToClass)},
	{"map/colour", mapCycle(sai.TrustPCP, sai.PCPToColour, sai.DSCPToColour)},
	{"map/queue", mapCycle(sai.TrustPCP, sai.ClassToQueue)},
	{"map/group", mapCycle(sai.TrustPCP, sai.ClassToGroup)},

	{"pfc", pfcCycle(func(s *session) { s.setPFC(s.a, 0, 0) })},
	{"pfc/asymmetric", pfcCycle(func(s *session) { s.setPFC(s.a, units.SetOf(lossless), units.AllPriorities) })},
	{"pfc/queue-map", pfcCycle(func(s *session) { s.bind(s.a, bentMap(sai.PriorityToQueue, int(lossless), 4)) })},
	{"pfc/group-map", pfcCycle(func(s *session) { s.bind(s.a, bentMap(sai.PriorityToGroup, int(lossless), 4)) })},
	{"pfc/recovery", pfcCycle(func(s *session) {
		id := queueOf(s.a)
		s.put(sai.Queue{ID: id}, sai.Queue{ID: id, Recovery: sai.RecoverDropping}, sai.Queue{ID: id}, sai.Queue{ID: id, Recovery: sai.RecoverSending})
	})},
	{"pause", portCycle(func(p *sai.Port) { p.Pause = sai.SendPause | sai.ObeyPause }, func(p *sai.Port) { p.Pause = sai.ObeyPause })},
}

func switchCycle(change func(*sai.Switch)) func(*session) string {
	return cycle(func(s *session) {
		s.put(s.switchObject())
		edit(s, sai.SwitchKey{}, change)
	})
}

// portCycle makes changes to port a, and creates port b with the first of them.
func portCycle(changes ...func(*sai.Port)) func(*session) string {
	return cycle(func(s *session) {
		s.putPorts(s.a)
		second := sai.Get[sai.Port](s.model.State(), s.a)
		second.ID, second.Speed = s.b, s.caps.Ports[s.b]
		for _, change := range changes {
			edit(s, s.a, change)
		}
		changes[0](&second)
		s.put(second)
	})
}

// slowDown picks a common speed, of at most half the port's own.
func slowDown(p *sai.Port) {
	for _, speed := range []units.Rate{100 * units.Gbps, 25 * units.Gbps, 10 * units.Gbps, units.Gbps, 100 * units.Mbps, 10 * units.Mbps} {
		if speed <= p.Speed/2 {
			p.Speed = speed
			return
		}
	}
}

func portShaper(s *session) {
	s.put(s.port(s.a))
	shaper := plainScheduler()
	shaper.MaxRate, shaper.MaxBurst = s.caps.Ports[s.a]/2, 64*units.KiB
	s.put(shaper)
	edit(s, s.a, func(p *sai.Port) { p.Scheduler = shaper.ID })
	edit(s, shaper.ID, func(o *sai.Scheduler) { o.MaxRate /= 2 })
}

// mapCycle binds a map that is not the plain one, and changes it while it is bound.
func mapCycle(trust sai.Trust, types ...sai.MapType) func(*session) string {
	return cycle(func(s *session) {
		p := s.port(s.a)
		p.Trust = trust
		s.put(p)
		for _, t := range types {
			s.bind(s.a, bentMap(t, 1, 2))
			s.put(bentMap(t, 2, 1))
		}
	})
}

// pfcCycle turns PFC on for port a before it goes on.
func pfcCycle(then func(*session)) func(*session) string {
	return cycle(func(s *session) {
		s.putPorts(s.a)
		s.putHeadroom(s.a)
		s.setPFC(s.a, units.SetOf(lossless), units.SetOf(lossless))
		then(s)
	})
}

func firstBreakout(c sai.Cage) int {
	if len(c.Breakouts) == 0 {
		return 0
	}
	return c.Breakouts[0]
}

// divide makes ports of the parts of the first cage for which count gives any.
func (s *session) divide(count func(sai.Cage) int) {
	for _, id := range s.ports() {
		cage := s.caps.Cages[id]
		parts := cage.Parts(count(cage))
		for i, lanes := range parts {
			p := s.port(id)
			p.ID, p.Lanes = sai.PortKey(name+string(rune('0'+i))), lanes
			p.Speed, _ = s.caps.TopSpeed(p.ID, lanes)
			s.put(p)
			edit(s, p.ID, func(p *sai.Port) { p.MaxFrame = 1422 })
		}
		if len(parts) > 0 {
			if s.model.Count(sai.KindPort) < s.caps.Tables[sai.KindPort] {
				s.refuses(sai.Op{New: s.port(id)}, sai.ErrInUse, "although other ports have its lanes")
			}
			return
		}
	}
	p := s.port(s.a)
	p.ID, p.Lanes = name, sai.LanesOf(1<<32-1)
	s.refuses(sai.Op{New: p}, sai.ErrNotSupported, "although no cage has that lane")
	s.skipf("%s has no cage whose lanes can be given so", s.caps.Chip)
}
