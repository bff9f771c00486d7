package sonic

import (
	"cmp"
	"strconv"

	"github.com/weir-nos/weir/mgmt/internal/doc"
	"github.com/weir-nos/weir/mgmt/internal/importer"
	"github.com/weir-nos/weir/sai/units"
)

// A losslessModel says where lossless groups get their profile when BUFFER_PG
// gives none. SONiC makes those profiles at run time, so its files lack them.
type losslessModel struct {
	lookup  string // the name of the lookup table's profile, if there is a table
	dynamic bool   // whether the dynamic buffer model is in use
}

const (
	// computedName is the name of the dynamic model's profile.
	computedName = "pg_lossless_dynamic"
	// pipelineLatency is the reserve and the xon of every profile that the dynamic model computes.
	pipelineLatency = 19 * units.KiB
)

// stockGroups are the groups that SONiC's stock buffer sizes count as lossless on every port.
var stockGroups = []int{3, 4}

// drawOnLosslessPool gives a profile SONiC's lossless pool, or says that the files lack it.
func (t *translator) drawOnLosslessPool(profile *doc.Node, cause *importer.Item) {
	if pool := t.table(bufferPool).find(losslessPool); pool != nil {
		profile.Add("pool", doc.NewScalar(profile.Pos, t.poolOn(ingress, pool)))
	} else {
		cause.Mark(importer.Approximated, "no file has %s, so the default ingress pool is used", losslessPool)
	}
}

// dynamicModel translates the settings of the dynamic buffer model, if it is in use.
func (t *translator) dynamicModel() {
	model := t.metadata().get("buffer_model")
	if t.word(model, "traditional", "dynamic") != "" {
		model.Mark(importer.Mapped, "says where the profiles of lossless groups come from")
	}
	pattern, threshold := t.settings(trafficPattern), t.settings(losslessDefault).get("default_dynamic_th")
	mtu, small := pattern.get("mtu"), pattern.get("small_packet_percentage")

	cause := t.requestForHeadroom()
	switch {
	case model.is("dynamic"):
		cause = model
	case cause == nil && model == nil:
		cause = cmp.Or(mtu, small, threshold)
	}
	if cause == nil {
		for _, f := range []*field{mtu, small, threshold} {
			if f != nil {
				f.Mark(importer.Mapped, "no effect in the traditional buffer model")
			}
		}
		return
	}

	t.lossless.dynamic = true
	mix := t.section(cause.pos, "buffers", "sonic-headroom")
	if mtu != nil {
		put(mix, mtu, t.bytes(mtu).String(), "mtu")
	}
	if small != nil {
		put(mix, small, t.percentage(small).String(), "small-frames")
	}
	if mtu == nil || small == nil {
		cause.Mark(importer.Approximated, "where %s is silent, an mtu of 1024 and 100%% small frames are assumed", trafficPattern)
	}
	profile := t.section(cause.pos, "buffers", "profiles").Add(t.table(bufferProfile).unusedName(computedName), doc.NewMap(cause.pos))
	t.drawOnLosslessPool(profile, cause.Item)
	t.putComputedLimits(profile, cause, threshold)
}

// requestForHeadroom returns the first field that asks for computed headroom, or nil.
func (t *translator) requestForHeadroom() *field {
	for _, e := range t.table(bufferProfile).entries {
		if f := e.get("headroom_type"); f.is("dynamic") {
			return f
		}
	}
	for _, p := range t.ports {
		for _, e := range p.indexed[bufferPG] {
			if f := e.get("profile"); f.is("NULL") {
				return f
			}
		}
	}
	return nil
}

// computedProfile translates a BUFFER_PROFILE whose headroom_type is dynamic.
func (t *translator) computedProfile(e *entry) *doc.Node {
	cause, native := e.get("headroom_type"), doc.NewMap(e.pos)
	cause.Mark(importer.Mapped, "headroom is computed with SONiC's formula")
	if pool := t.follow(e.get("pool"), bufferPool); pool != nil {
		put(native, e.get("pool"), t.poolOn(ingress, pool), "pool")
	} else {
		t.drawOnLosslessPool(native, cause.Item)
	}
	t.putComputedLimits(native, cause, cmp.Or(e.get("dynamic_th"), t.settings(losslessDefault).get("default_dynamic_th")))
	t.noEffect(e, "while headroom_type is dynamic", "size", "xon", "xoff", "xon_offset", "static_th")
	return native
}

// putComputedLimits stores every limit but headroom. The threshold may be nil.
func (t *translator) putComputedLimits(native *doc.Node, cause, threshold *field) {
	native.Add("reserved", doc.NewScalar(cause.pos, pipelineLatency.String()))
	if threshold != nil {
		put(native, threshold, t.alpha(threshold), "alpha")
	} else {
		native.Add("alpha", doc.NewScalar(cause.pos, "1"))
		cause.Mark(importer.Approximated, "default_dynamic_th is not given, so alpha 1 is assumed")
	}
	native.Add("xon", doc.NewScalar(cause.pos, pipelineLatency.String()))
	native.Add("xon-offset", doc.NewScalar(cause.pos, units.Bytes(0).String()))
	cause.Mark(importer.Mapped, "reserved and xon are taken to be %v, as on Spectrum", pipelineLatency)
}

// groups binds a port's groups: as BUFFER_PG says, or else as SONiC would at run time.
func (t *translator) groups(native *doc.Node, p *port) {
	implied := t.impliedGroups(p)
	for i, e := range p.indexed[bufferPG] {
		f, name := e.get("profile"), ""
		if f.is("NULL") {
			name = t.table(bufferProfile).unusedName(computedName)
		} else if profile := t.follow(f, bufferProfile); profile != nil {
			name = profile.name
		} else if f = implied[i]; f != nil {
			name = t.impliedProfile(p, f)
		}
		if name != "" {
			native.Set(doc.NewScalar(f.pos, name), "groups", strconv.Itoa(i))
			f.Mark(importer.Mapped, "group %d takes %s", i, name)
		}
	}
}

// impliedGroups returns, for each group that counts as lossless, the field that makes it so.
func (t *translator) impliedGroups(p *port) (causes [units.Priorities]*field) {
	pfc := t.qos(p, "pfc_enable")
	priorities := t.priorities(pfc)
	if priorities == 0 {
		pfc = nil
	}
	if t.lossless.lookup != "" {
		for _, group := range stockGroups {
			causes[group] = cmp.Or(p.cable(), pfc)
		}
	}
	for priority := range priorities.All() {
		if group := t.through(p, pfcGroupMap, int(priority)); group <= maxIndex {
			causes[group] = pfc
		}
	}
	return causes
}

// impliedProfile names the profile of a lossless group that BUFFER_PG does not
// bind. It is empty where SONiC has none to give.
func (t *translator) impliedProfile(p *port, cause *field) string {
	cable := p.cable()
	switch {
	case t.lossless.lookup == "" && !t.lossless.dynamic:
		cause.Mark(importer.Approximated, "no lossless profile is given, so Weir computes the headroom; pg_profile_lookup.ini would give SONiC's")
		return ""
	case cable == nil:
		cause.Mark(importer.Approximated, "%s lacks the port, so its headroom is that of the default cable, 5m", cableLength)
	case t.length(cable) == 0:
		cable.Mark(importer.Mapped, "SONiC makes no lossless profile for a 0m cable")
		if cause != cable {
			cause.Mark(importer.Approximated, "a port with a 0m cable has no lossless profile, so Weir computes its headroom")
		}
		return ""
	}
	return cmp.Or(t.lossless.lookup, t.table(bufferProfile).unusedName(computedName))
}
