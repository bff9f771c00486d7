package host

import (
	"time"

	"github.com/weir-nos/weir/cnd"
	"github.com/weir-nos/weir/internal/vtime"
	"github.com/weir-nos/weir/internal/wire"
	"github.com/weir-nos/weir/lldp"
	"github.com/weir-nos/weir/sai/units"
)

// maxSystemName is the most bytes that LLDP's System Name holds.
const maxSystemName = 255

// A station runs a host's LLDP agent, and keeps the host's defenses in step with
// what that hears. Its timer is set only for the agent's next deadline.
type station struct {
	host       *Host
	port       *lldp.Port
	advertised cnd.TLV
	timer      vtime.Timer
	received   []byte // reused for each frame
}

func newStation(h *Host) *station {
	s := &station{host: h, port: lldp.NewPort(h.cfg.MAC, lldp.DefaultConfig())}
	s.timer.Init(h.env.Clock, vtime.Control, s)
	s.advertise(h.env.Clock.Now(), h.tlv())
	return s
}

// Settled reports whether LLDP is off or at rest, as [lldp.Port.Settled] has it.
func (h *Host) Settled() bool {
	return h.station == nil || h.station.port.Settled(lldpTime(h.env.Clock.Now()))
}

// Defense returns the host's mode for a priority, which is Disabled unless that is a CNPV.
func (h *Host) Defense(p units.Priority) cnd.Mode { return h.defenses[p].Mode }

func (h *Host) defend(peer cnd.Peer) {
	h.defenses = cnd.Decide(&cnd.Component{CNPVs: h.cfg.CN}, &cnd.Port{}, peer)
}

// tlv returns what to advertise. A station never remaps, so it has no hardware to wait for.
func (h *Host) tlv() cnd.TLV { return h.defenses.TLV(units.AllPriorities) }

func (s *station) setLink(now vtime.Time, up bool) {
	s.port.SetLink(lldpTime(now), up)
	s.Fire(now)
}

func (s *station) receive(now vtime.Time, f *wire.Frame) {
	s.received = f.AppendTo(s.received[:0])
	s.port.Receive(lldpTime(now), s.received)
	s.Fire(now)
}

// Fire decides afresh, sends what is due, and waits for the next deadline.
func (s *station) Fire(now vtime.Time) {
	h, at := s.host, lldpTime(now)
	s.port.Advance(at)
	h.defend(cnd.PeerOf(s.port))
	if tlv := h.tlv(); tlv != s.advertised {
		s.advertise(now, tlv)
	}
	for b := s.port.Transmit(at); b != nil; b = s.port.Transmit(at) {
		f := h.env.Frames.Get()
		f.Data = append(f.Data, b...)
		f.SetLength(len(b))
		h.nic.sendControl(now, f)
	}
	if next := s.port.Deadline(); next < lldpTime(vtime.Never) {
		s.timer.Set(vtime.Time(next) * units.Nanosecond)
	} else {
		s.timer.Stop()
	}
}

func (s *station) advertise(now vtime.Time, tlv cnd.TLV) {
	cfg := &s.host.cfg
	s.advertised = tlv
	_ = s.port.SetLocal(lldpTime(now), lldp.PDU{ // every field is within its limit
		Chassis: lldp.ChassisMAC(cfg.MAC), Port: lldp.PortMAC(cfg.MAC),
		SystemName:   cfg.Name[:min(len(cfg.Name), maxSystemName)],
		Capabilities: lldp.Station, Enabled: lldp.Station, Org: tlv.Encode(),
	})
}

// lldpTime rounds down to LLDP's nanoseconds.
func lldpTime(t vtime.Time) time.Duration { return time.Duration(t / units.Nanosecond) }
