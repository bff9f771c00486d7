package sonic

import (
	"strconv"

	"github.com/weir-nos/weir/mgmt/internal/doc"
	"github.com/weir-nos/weir/mgmt/internal/importer"
	"github.com/weir-nos/weir/sai/units"
)

// A schedule is a SCHEDULER entry as native leaves, which its users copy.
type schedule struct {
	share  *doc.Node // scheduling, weight and min-rate: for a queue only
	shaper *doc.Node // max-rate and burst: for a queue or a port
}

func (t *translator) schedulers() {
	t.schedules = map[*entry]*schedule{}
	for _, e := range t.table(schedulerTable).entries {
		s := &schedule{share: doc.NewMap(e.pos), shaper: doc.NewMap(e.pos)}
		t.discipline(s, e)
		t.meter(s, e)
		t.schedules[e] = s
	}
}

func (t *translator) discipline(s *schedule, e *entry) {
	kind, weight := e.get("type"), e.get("weight")
	if kind != nil {
		put(s.share, kind, t.word(kind, "dwrr", "wrr", "strict"), "scheduling")
	} else {
		s.share.Add("scheduling", doc.NewScalar(e.pos, "wrr"))
		t.remark(e, importer.Mapped, "type is not given, so it is WRR, as in SONiC's model")
	}
	switch {
	case weight == nil:
	case kind.is("strict"):
		t.number(weight, 0, 255)
		weight.Mark(importer.Mapped, "no effect on a strict queue")
	default:
		put(s.share, weight, strconv.FormatInt(t.number(weight, 1, 255), 10), "weight")
	}
	if f := e.get("priority"); f != nil {
		f.Mark(importer.Unsupported, "strict queues rank by their number")
	}
}

// meter translates the rates, in bytes per second, and the bursts. Zero sets no bound.
func (t *translator) meter(s *schedule, e *entry) {
	unit := e.get("meter_type")
	if t.word(unit, "bytes", "packets") == "packets" {
		for _, name := range []string{"meter_type", "cir", "cbs", "pir", "pbs"} {
			if f := e.get(name); f != nil {
				f.Mark(importer.Unsupported, "Weir shapes by bytes, not by packets")
			}
		}
		return
	}
	if unit != nil {
		unit.Mark(importer.Mapped, "rates are in bytes per second")
	}
	bound := func(name string) (*field, units.Bytes) {
		f := e.get(name)
		n := t.bytes(f)
		if f != nil && n == 0 {
			f.Mark(importer.Mapped, "0 sets no bound")
			return nil, 0
		}
		return f, n
	}
	rate := func(leaves *doc.Node, name, leaf string) {
		if f, perSecond := bound(name); f != nil {
			put(leaves, f, units.Rate(8*perSecond).String(), leaf)
			f.Mark(importer.Mapped, "taken as a rate on the wire, preamble and gap included")
		}
	}
	rate(s.share, "cir", "min-rate")
	rate(s.shaper, "pir", "max-rate")
	if f, size := bound("pbs"); f != nil {
		put(s.shaper, f, size.String(), "burst")
	}
	if f, _ := bound("cbs"); f != nil {
		f.Mark(importer.Unsupported, "min-rate has no burst of its own")
	}
}

// scheduleQueue copies the scheduler that f names into a queue.
func (t *translator) scheduleQueue(queue *doc.Node, f *field) {
	if s := t.schedules[t.follow(f, schedulerTable)]; s != nil {
		queue.Fields = append(queue.Fields, s.share.Clone().Fields...)
		queue.Fields = append(queue.Fields, s.shaper.Clone().Fields...)
		f.Mark(importer.Mapped, "the scheduler's settings are copied into the queue")
	}
}

// shapePort copies the shaper of the scheduler that f names into a port.
func (t *translator) shapePort(port *doc.Node, f *field) {
	if s := t.schedules[t.follow(f, schedulerTable)]; s != nil {
		port.Fields = append(port.Fields, s.shaper.Clone().Fields...)
		f.Mark(importer.Mapped, "the scheduler's pir and pbs shape the port")
		if s.share.Get("min-rate") != nil {
			f.Mark(importer.Approximated, "a port has no min-rate, so cir is left out")
		}
	}
}
