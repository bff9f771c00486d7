package sonic

import (
	"strconv"

	"github.com/weir-nos/weir/mgmt/internal/doc"
	"github.com/weir-nos/weir/mgmt/internal/importer"
	"github.com/weir-nos/weir/sai/units"
)

// profiles translates BUFFER_PROFILE. A profile that groups and queues share becomes two.
func (t *translator) profiles() {
	inGroups, inQueues := t.profilesIn(bufferPG), t.profilesIn(bufferQueue)
	t.queueProfiles = map[*entry]string{}
	for _, e := range t.table(bufferProfile).entries {
		profiles := t.section(e.pos, "buffers", "profiles")
		t.queueProfiles[e] = e.name
		switch {
		case inGroups[e]:
			native := profiles.Add(e.name, t.profile(e, ingress))
			if e.get("xoff") == nil && !e.get("headroom_type").is("dynamic") {
				native.Add("headroom", doc.NewScalar(e.pos, units.Bytes(0).String()))
				t.remark(e, importer.Mapped, "xoff is not given, so its groups have no headroom, as on SONiC")
			}
			if inQueues[e] {
				t.queueProfiles[e] = t.twinName(e, egress)
				profiles.Add(t.queueProfiles[e], t.profile(e, egress))
			}
		case inQueues[e]:
			profiles.Add(e.name, t.profile(e, egress))
		default:
			profiles.Add(e.name, t.profile(e, homeSide(t.follow(e.get("pool"), bufferPool))))
		}
	}
}

// profilesIn returns the profiles that BUFFER_PG or BUFFER_QUEUE binds.
func (t *translator) profilesIn(table string) map[*entry]bool {
	bound := map[*entry]bool{}
	for _, p := range t.ports {
		for _, e := range p.indexed[table] {
			bound[t.follow(e.get("profile"), bufferProfile)] = true
		}
	}
	return bound
}

// profile returns a profile as one side uses it.
func (t *translator) profile(e *entry, s side) *doc.Node {
	if f := e.get("packet_discard_action"); t.word(f, "drop", "trim") == "trim" {
		f.Mark(importer.Unsupported, "%s, and drops them", trimReason)
	} else if f != nil {
		f.Mark(importer.Mapped, "what does not fit is dropped")
	}
	switch f := e.get("headroom_type"); {
	case t.word(f, "static", "dynamic") == "dynamic" && s == ingress:
		return t.computedProfile(e)
	case f != nil:
		f.Mark(importer.Mapped, "the profile's own limits are used")
	}

	native, reference := doc.NewMap(e.pos), e.get("pool")
	pool := t.follow(reference, bufferPool)
	if pool == nil {
		t.fail(e.pos, e.path(), "the profile has no pool; name one in %s", bufferPool)
		return native
	}
	put(native, reference, t.poolOn(s, pool), "pool")
	l := limits{size: e.get("size")}
	if l.static, l.dynamic = later(e.get("static_th"), e.get("dynamic_th")); l.static == nil && l.dynamic == nil {
		t.remark(e, importer.Approximated, "neither static_th nor dynamic_th is given, so Weir's default alpha stands at %s", s)
	}
	if s == ingress {
		l.xoff, l.xon, l.xonOffset = e.get("xoff"), e.get("xon"), e.get("xon_offset")
	} else {
		t.noEffect(e, "on a queue", "xoff", "xon", "xon_offset")
	}
	t.putLimits(native, l, pool)
	return native
}

// noEffect accounts for the sizes in a profile that SONiC does not use either.
func (t *translator) noEffect(e *entry, where string, names ...string) {
	for _, name := range names {
		if f := e.get(name); f != nil {
			t.bytes(f)
			f.Mark(importer.Mapped, "no effect %s", where)
		}
	}
}

// limits holds the fields of a fixed profile or of a lookup row. Each may be nil,
// and one of static and dynamic is.
type limits struct{ size, static, dynamic, xoff, xon, xonOffset *field }

// putLimits stores limits that draw on a pool, which may be nil.
func (t *translator) putLimits(native *doc.Node, l limits, pool *entry) {
	size, headroom := t.bytes(l.size), t.bytes(l.xoff)
	switch {
	case l.size == nil:
	case headroom == 0 || t.sharesHeadroom(pool):
		put(native, l.size, size.String(), "reserved")
	case size < headroom:
		put(native, l.size, size.String(), "reserved")
		l.size.Mark(importer.Approximated, "size is below xoff though the pool has no shared headroom, so the headroom comes on top")
	default:
		put(native, l.size, (size - headroom).String(), "reserved")
		l.size.Mark(importer.Mapped, "size less xoff, since the pool has no shared headroom")
	}
	switch {
	case l.dynamic != nil:
		put(native, l.dynamic, t.alpha(l.dynamic), "alpha")
	case t.bytes(l.static) > 0:
		put(native, l.static, t.bytes(l.static).String(), "limit")
	case l.static != nil:
		put(native, l.static, "unlimited", "alpha")
		l.static.Mark(importer.Mapped, "SAI reads 0 as no threshold")
	}
	if l.xoff != nil {
		put(native, l.xoff, headroom.String(), "headroom")
	}
	if l.xon != nil {
		put(native, l.xon, t.bytes(l.xon).String(), "xon")
	}
	if l.xonOffset != nil {
		put(native, l.xonOffset, t.bytes(l.xonOffset).String(), "xon-offset")
	} else if headroom > 0 {
		native.Add("xon-offset", doc.NewScalar(l.xoff.pos, units.Bytes(0).String()))
		l.xoff.Mark(importer.Mapped, "xon_offset is not given, so it is 0, as on SONiC")
	}
}

// alpha spells 2 to the power of a dynamic_th.
func (t *translator) alpha(f *field) string {
	n := t.number(f, minDynamic, maxDynamic)
	if n < 0 {
		return "1/" + strconv.Itoa(1<<-n)
	}
	return strconv.Itoa(1 << n)
}
