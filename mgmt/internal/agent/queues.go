package agent

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/weir-nos/weir/mgmt/internal/config"
	"github.com/weir-nos/weir/sai"
	"github.com/weir-nos/weir/sai/units"
)

var schedulingTypes = map[config.Scheduling]sai.SchedulingType{config.DWRR: sai.DWRR, config.WRR: sai.WRR, config.Strict: sai.Strict}

// compileQueues makes the queues, and their schedulers and WRED profiles.
func (c *compiler) compileQueues() {
	type variant struct {
		name    string
		profile sai.BufferProfileKey
	}
	curves, schedulers := map[variant]sai.WREDKey{}, map[sai.Scheduler]sai.SchedulerKey{}
	for _, p := range c.ports {
		recovery := c.oper[p.object.ID].recovery
		for i, q := range p.Queues {
			s := schedulerOf(&q)
			if schedulers[s] == "" {
				schedulers[s] = c.scheduler(s)
			}
			v := variant{q.WRED, p.profiles[i]}
			if q.WRED != "" && curves[v] == "" {
				curves[v] = c.wred(q.WRED, c.deepest(v.profile))
			}
			c.state.Put(sai.Queue{
				ID:      sai.QueueKey{Port: p.object.ID, Index: units.Queue(i)},
				Profile: p.profiles[i], Scheduler: schedulers[s], WRED: curves[v], Recovery: recovery[i],
			})
		}
	}
}

func schedulerOf(q *config.Queue) sai.Scheduler {
	s := sai.Scheduler{Type: schedulingTypes[q.Scheduling], MinRate: q.MinRate, MaxRate: q.MaxRate}
	if s.Type != sai.Strict {
		s.Weight = q.Weight
	}
	if s.MinRate != 0 {
		s.MinBurst = q.Burst
	}
	if s.MaxRate != 0 {
		s.MaxBurst = q.Burst
	}
	return s
}

func (c *compiler) scheduler(s sai.Scheduler) sai.SchedulerKey {
	s.ID = schedulerName(s)
	c.state.Put(s)
	return s.ID
}

// schedulerName names a scheduler by its values, so that equal queues share one.
func schedulerName(s sai.Scheduler) sai.SchedulerKey {
	name := "strict"
	for text, t := range schedulingTypes {
		if t == s.Type && t != sai.Strict {
			name = fmt.Sprintf("%s-%d", text, s.Weight)
		}
	}
	if s.MinRate != 0 {
		name += fmt.Sprintf("-min-%v-%v", s.MinRate, s.MinBurst)
	}
	if s.MaxRate != 0 {
		name += fmt.Sprintf("-max-%v-%v", s.MaxRate, s.MaxBurst)
	}
	return sai.SchedulerKey(name)
}

// wred makes a profile for a queue that can get so deep. One given in bytes
// keeps its name, and is retuned in place; one in percent has a variant for each depth.
func (c *compiler) wred(name string, deepest units.Bytes) sai.WREDKey {
	given := c.cfg.WRED[name]
	o := sai.WRED{ID: sai.WREDKey(name), Weight: given.Averaging}
	depth := func(f config.Fill) units.Bytes {
		if f.Share != 0 {
			o.ID = sai.WREDKey(name + variantMark + deepest.String())
		}
		return f.In(deepest)
	}
	for colour, curve := range []*config.Curve{&given.Curve, given.Yellow, given.Red} {
		compiled := compileCurve(cmp.Or(curve, &given.Curve), depth)
		*o.Curves()[colour] = compiled
		for _, point := range compiled.Shape() {
			if held := c.caps.WRED.Probability(point.Probability); held != point.Probability {
				c.warn([]string{"wred", name}, "%s rounds the probability %v of %s down to %v", c.caps.Chip, point.Probability, name, held)
			}
		}
	}
	c.state.Put(o)
	return o.ID
}

func compileCurve(given *config.Curve, depth func(config.Fill) units.Bytes) sai.Curve {
	if !given.Enabled {
		return sai.Curve{}
	}
	var points []sai.Point
	if given.Min != nil {
		points = []sai.Point{{Depth: depth(*given.Min)}, {Depth: depth(*given.Max), Probability: given.Probability}}
	}
	byPoint := func(a, b config.Fill) int {
		return cmp.Or(cmp.Compare(depth(a), depth(b)), cmp.Compare(given.Points[a], given.Points[b]))
	}
	for _, fill := range slices.SortedFunc(maps.Keys(given.Points), byPoint) {
		points = append(points, sai.Point{Depth: depth(fill), Probability: given.Points[fill]})
	}
	first, last := points[0], points[len(points)-1]
	curve := sai.Curve{Mark: given.ECN, Drop: given.NotECT == config.DropNotECT, Min: first.Depth, Max: last.Depth}
	if len(points) == 2 && first.Probability == 0 && given.Shape == config.Interpolated {
		curve.Probability = last.Probability // SAI's own curve, which every chip has
	} else {
		curve.Points, curve.Stepped = points, given.Shape == config.Stepped
	}
	return curve
}
