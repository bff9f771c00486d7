package hal

import (
	"maps"
	"slices"

	"github.com/weir-nos/weir/sai"
	"github.com/weir-nos/weir/sai/units"
)

// Plan returns the operations that take a chip from have to want, or an
// [*sai.Error] if the chip cannot hold want. Every state on the way is one that
// the chip can hold, and that loses no more than the two ends do:
//
//   - an object is created before it is used and removed after its last use;
//   - a port comes up, or starts to pause, only once its headroom is there, and
//     stops pausing before that goes;
//   - buffer is given up before more is taken;
//   - a WRED curve's min is at most its max, whichever the driver writes first.
func Plan(caps *sai.Capabilities, have, want sai.State) ([]sai.Op, error) {
	want, objects, err := admit(caps, want)
	if err != nil {
		return nil, err
	}
	p := planner{caps: caps, now: make(sai.State, max(len(have), len(want))), want: want}
	maps.Copy(p.now, have)
	obsolete := sai.State{}
	for k, o := range have {
		if want[k] == nil {
			obsolete[k] = o
		}
	}
	p.obsolete = sorted(obsolete)
	for _, o := range objects {
		p.byKind[o.Key().Kind()] = append(p.byKind[o.Key().Kind()], o)
	}

	p.quietenPorts()
	if err := p.makeRoom(); err != nil {
		return nil, err
	}
	p.each(p.reach, sai.KindSwitch, sai.KindScheduler)
	p.each(p.reachWRED, sai.KindWRED)
	p.each(p.create, sai.KindQoSMap, sai.KindBufferPool, sai.KindBufferProfile, sai.KindPort)
	p.each(p.shrink, sai.KindBufferProfile, sai.KindPriorityGroup, sai.KindQueue, sai.KindBufferPool)
	p.each(p.reach, sai.KindBufferPool, sai.KindBufferProfile, sai.KindPriorityGroup, sai.KindQueue, sai.KindQoSMap)
	for kind := sai.KindQueue + 1; int(kind) < len(p.byKind); kind++ {
		p.each(p.reach, kind)
	}
	p.each(p.reach, sai.KindPort)
	for _, o := range slices.Backward(p.obsolete) {
		p.remove(o.Key())
	}
	return p.ops, nil
}

type planner struct {
	caps     *sai.Capabilities
	now      sai.State // after the operations so far
	want     sai.State
	byKind   [sai.KindTrap + 1][]sai.Object // of want, in order
	obsolete []sai.Object                   // what has to go, in order
	ops      []sai.Op
}

func (p *planner) each(step func(sai.Object), kinds ...sai.Kind) {
	for _, kind := range kinds {
		for _, o := range p.byKind[kind] {
			step(o)
		}
	}
}

// reach creates or changes an object, unless it is already so.
func (p *planner) reach(o sai.Object) {
	if old := p.now[o.Key()]; old == nil || len(sai.Changed(old, o)) > 0 {
		p.ops = append(p.ops, sai.Op{Old: old, New: o})
		p.now.Put(o)
	}
}

func (p *planner) remove(k sai.Key) {
	if old := p.now[k]; old != nil {
		p.ops = append(p.ops, sai.Op{Old: old})
		delete(p.now, k)
	}
}

// create makes an object that is missing. A port starts down and without flow control.
func (p *planner) create(o sai.Object) {
	if p.now[o.Key()] != nil {
		return
	}
	if port, ok := o.(sai.Port); ok {
		o = quiet(port, sai.Port{Speed: port.Speed})
	}
	p.reach(o)
}

// quiet returns a port with only the flow control that it has in common with
// another, and the lower of their speeds: what is safe with either one's headroom.
func quiet(port, other sai.Port) sai.Port {
	port.AdminUp = port.AdminUp && other.AdminUp
	port.SendPFC &= other.SendPFC
	port.Pause &= other.Pause | sai.ObeyPause
	port.Speed = min(port.Speed, other.Speed)
	return port
}

func (p *planner) quietenPorts() {
	for _, o := range p.byKind[sai.KindPort] {
		if old, ok := p.now[o.Key()].(sai.Port); ok {
			p.reach(quiet(old, o.(sai.Port)))
		}
	}
	for _, o := range p.obsolete {
		if old, ok := o.(sai.Port); ok {
			p.reach(quiet(old, sai.Port{Speed: old.Speed}))
		}
	}
}

// shrink makes a change early if it gives up buffer.
func (p *planner) shrink(o sai.Object) {
	if old := p.now[o.Key()]; old != nil && claim(p.now, o) < claim(p.now, old) && claim(p.want, o) < claim(p.now, old) {
		p.reach(o)
	}
}

// claim returns the buffer that an object lays claim to.
func claim(s sai.State, o sai.Object) units.Bytes {
	switch o := o.(type) {
	case sai.BufferPool:
		return o.Size + o.XOFFSize
	case sai.BufferProfile:
		return o.Reserved
	}
	return profileOf(s, o).Reserved
}

// reachWRED first widens a curve that would otherwise jump past its old range.
func (p *planner) reachWRED(o sai.Object) {
	if wide, ok := p.now[o.Key()].(sai.WRED); ok {
		want := o.(sai.WRED)
		for i, curve := range wide.Curves() {
			if to := want.Curves()[i]; len(curve.Points) == 0 && (to.Min > curve.Max || to.Max < curve.Min) {
				curve.Min, curve.Max = min(curve.Min, to.Min), max(curve.Max, to.Max)
			}
		}
		p.reach(wide)
	}
	p.reach(o)
}
