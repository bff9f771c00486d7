package host

import (
	"github.com/weir-nos/weir/internal/mac"
	"github.com/weir-nos/weir/internal/vtime"
	"github.com/weir-nos/weir/internal/wire"
	"github.com/weir-nos/weir/sai/units"
)

// A replayer sends the frames of a capture in order, readdressed to its flow.
// A frame whose priority is paused holds up those behind it.
type replayer struct {
	pacer
	flow  *Flow
	spec  *Spec
	from  *Host
	index int        // of the next frame
	pace  mac.Pace   // 0 for the capture's own timing
	lapAt vtime.Time // when this pass through the capture began
	lap   units.Duration
}

func connectReplay(flow *Flow, spec *Spec, from *Host) {
	packets := spec.Capture
	if len(packets) == 0 {
		flow.finish(flow.start)
		return
	}
	flow.frames, flow.perFrame = int64(len(packets)), wholeFrame
	if spec.Frames > 0 {
		flow.frames = spec.Frames
	}
	r := &replayer{flow: flow, spec: spec, from: from, lapAt: flow.start}
	if spec.Rate > 0 {
		r.pace = mac.PaceOf(spec.Rate)
	}
	if gaps := units.Duration(len(packets) - 1); gaps > 0 {
		span := packets[gaps].At
		r.lap = span + span/gaps // the first frame follows the last after the mean gap
	}
	r.init(from, r, r.priorityOf(&packets[0]), flow.start, &r.pacer)
}

func (r *replayer) pull(now vtime.Time) (*wire.Frame, bool) {
	packets := r.spec.Capture
	f := r.flow.dataFrame(r.nic.frames)
	readdress(f, &packets[r.index], r.from, r.flow.to, r.turn.priority)
	if r.index++; r.index == len(packets) {
		r.index, r.lapAt = 0, r.lapAt+r.lap
	}
	next := &packets[r.index]
	r.turn.priority = r.priorityOf(next)
	if r.pace == 0 {
		r.due = r.lapAt + next.At
	} else {
		r.step(now, r.pace.Frame(f))
	}
	return f, r.flow.stats.Sent < r.flow.frames && r.follows(now, f)
}

func (r *replayer) priorityOf(p *Packet) units.Priority {
	if r.spec.PriorityGiven {
		return r.spec.Priority
	}
	// Parse gives the offsets that it reached even if the capture cut the rest off.
	headers, _ := wire.Parse(&wire.Frame{Data: p.Data, Size: wire.MaxFrame})
	switch {
	case headers.Tagged:
		return headers.TCI.Priority()
	case headers.IsIP() && len(p.Data) >= int(headers.L3)+2:
		return units.Priority(wire.IP(p.Data[headers.L3:]).DSCP() / 8)
	}
	return 0
}
