package agent

import (
	"maps"
	"slices"
	"strconv"

	"github.com/weir-nos/weir/mgmt/internal/config"
	"github.com/weir-nos/weir/mgmt/internal/doc"
	"github.com/weir-nos/weir/sai"
)

// warnOfIdleSettings names what the user wrote to no effect. A value that serves
// many ports or queues, as under "all", is idle only if it is so for each.
func (c *compiler) warnOfIdleSettings() {
	type setting struct {
		pos   doc.Pos
		value any
		why   string
	}
	var (
		idle   []setting
		paths  = map[setting][]string{}
		useful = map[setting]bool{}
	)
	note := func(value any, hasEffect bool, why string, path ...string) {
		pos, given := c.cfg.Pos(path...)
		switch s := (setting{pos, value, why}); {
		case !given:
		case hasEffect:
			useful[s] = true
		case paths[s] == nil:
			idle, paths[s] = append(idle, s), slices.Clone(path)
		}
	}
	for _, p := range c.ports {
		note(or(p.Headroom, 0), slices.Contains(p.lossless[:], true),
			"headroom has no effect on a port with no lossless group; give the port pfc or pause", "ports", p.name, "headroom")
		note(or(p.PeerDelay, 0), p.computed,
			"peer-delay has no effect on a port with no lossless group whose headroom is computed", "ports", p.name, "peer-delay")
		note(p.Burst, p.MaxRate != 0, "burst has no effect without max-rate", "ports", p.name, "burst")
		for t, key := range p.object.Maps() {
			if leaf := sai.MapType(t).String(); sai.MapType(t) <= sai.DSCPToColour {
				note(key.Name, p.Trust != config.TrustPort, "a "+leaf+" map has no effect with trust: port", "ports", p.name, "maps", leaf)
			}
		}
		for i, q := range p.Queues {
			index := strconv.Itoa(i)
			note(q.Weight, q.Scheduling != config.Strict, "weight has no effect on a strict queue", "ports", p.name, "queues", index, "weight")
			note(q.Burst, q.MinRate != 0 || q.MaxRate != 0,
				"burst has no effect without min-rate or max-rate", "ports", p.name, "queues", index, "burst")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.cfg.WRED)) {
		w := c.cfg.WRED[name]
		for colour, curve := range []*config.Curve{&w.Curve, w.Yellow, w.Red} {
			if curve != nil && curve.Enabled {
				note(name, curve.Shape != config.Stepped, "probability has no effect on a stepped curve, which stays at 0% until max; give points",
					slices.Concat([]string{"wred", name}, [][]string{nil, {"yellow"}, {"red"}}[colour], []string{"probability"})...)
			}
		}
	}
	idle = slices.DeleteFunc(idle, func(s setting) bool { return useful[s] })
	for _, s := range idle[:min(len(idle), doc.MaxFaults)] {
		c.warnings = append(c.warnings, c.cfg.Errorf(paths[s], "%s", s.why))
	}
}
