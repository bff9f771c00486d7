package sonic

import (
	"strconv"

	"github.com/weir-nos/weir/mgmt/internal/doc"
	"github.com/weir-nos/weir/mgmt/internal/importer"
	"github.com/weir-nos/weir/sai/units"
)

// losslessPool is where SONiC's buffer managers put the profiles that they make.
const losslessPool = "ingress_lossless_pool"

// egressSuffix names the egress half of a pool of type both, and of a profile that serves both halves.
const egressSuffix = "_egress"

// buffers translates pools and profiles, and makes the profiles that SONiC makes at run time.
func (t *translator) buffers(rows []*row) {
	for _, e := range t.table(bufferPool).entries {
		t.pool(e)
	}
	t.oversubscription()
	inGroups, inQueues := t.profilesIn(bufferPG), t.profilesIn(bufferQueue)
	t.queueProfiles = map[*entry]string{}
	for _, e := range t.table(bufferProfile).entries {
		t.profile(e, inGroups[e], inQueues[e])
	}
	t.lookupProfile(rows)
	t.dynamicModel()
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

func (t *translator) pool(e *entry) {
	pools := t.section(e.pos, "buffers", "pools")
	native := pools.Add(e.name, doc.NewMap(e.pos))
	kind := e.get("type")
	if kind == nil {
		t.fail(e.pos, e.path(), "the pool has no type; give ingress, egress or both")
		return
	}
	direction := t.word(kind, "ingress", "egress", "both")
	if direction == "both" {
		direction = "ingress"
	}
	put(native, kind, direction, "direction")

	switch size, share := later(e.get("size"), e.get("percentage")); {
	case size != nil:
		put(native, size, t.bytes(size).String(), "size")
	case share != nil:
		percent := t.number(share, 0, 255)
		put(native, share, (units.Fraction(min(percent, 100)) * units.Percent).String(), "share")
		if percent > 100 {
			share.Mark(importer.Approximated, "a pool cannot be larger than the memory")
		}
	default:
		t.remark(e, importer.Mapped, "size is not given, so the pool takes what the chip has for it")
	}
	if kind.is("both") {
		egress := pools.Add(t.egressHalf(e), native.Clone())
		egress.Get("direction").Text = "egress"
		kind.Mark(importer.Approximated, "a pool has one direction, so %s, of the same size, serves the queues", t.egressHalf(e))
	}
	if f := e.get("mode"); t.word(f, "static", "dynamic") != "" {
		f.Mark(importer.Mapped, "each profile says whether it is static or dynamic")
	}
	switch f := e.get("xoff"); {
	case f == nil:
	case t.bytes(f) == 0:
		f.Mark(importer.Mapped, "no shared headroom")
	case direction == "egress":
		f.Mark(importer.Unsupported, "an egress pool has no headroom")
	default:
		put(native, f, t.bytes(f).String(), "shared-headroom")
	}
}

func (t *translator) egressHalf(e *entry) string {
	return t.table(e.table).unusedName(e.name + egressSuffix)
}

// oversubscription sizes the lossless pool's shared headroom, unless its xoff does.
func (t *translator) oversubscription() {
	f, pool := t.settings(losslessDefault).get("over_subscribe_ratio"), t.table(bufferPool).find(losslessPool)
	switch ratio := t.number(f, 0, 1024); {
	case f == nil:
	case ratio == 0:
		f.Mark(importer.Mapped, "0 asks for no shared headroom")
	case pool == nil:
		t.fail(f.pos, f.path, "%q is for %s, which is not in %s in any of the files", f.text, losslessPool, bufferPool)
	case t.bytes(pool.get("xoff")) > 0:
		f.Mark(importer.Mapped, "no effect, since the pool's xoff sizes the shared headroom")
	default:
		put(t.config, f, strconv.FormatInt(ratio, 10), "buffers", "pools", pool.name, "oversubscription")
	}
}

// sharesHeadroom reports whether a pool, which may be nil, has shared headroom.
func (t *translator) sharesHeadroom(pool *entry) bool {
	return t.bytes(pool.get("xoff")) > 0 || pool != nil && pool == t.table(bufferPool).find(losslessPool) &&
		t.number(t.settings(losslessDefault).get("over_subscribe_ratio"), 0, 1024) > 0
}

func (t *translator) profile(e *entry, inGroups, inQueues bool) {
	t.queueProfiles[e] = e.name
	if f := e.get("packet_discard_action"); t.word(f, "drop", "trim") == "trim" {
		f.Mark(importer.Unsupported, "%s, and drops them", trimReason)
	} else if f != nil {
		f.Mark(importer.Mapped, "what does not fit is dropped")
	}
	profiles := t.section(e.pos, "buffers", "profiles")
	if f := e.get("headroom_type"); t.word(f, "static", "dynamic") == "dynamic" {
		profiles.Add(e.name, t.computedProfile(e))
		return
	} else if f != nil {
		f.Mark(importer.Mapped, "the profile gives its own headroom")
	}

	reference := e.get("pool")
	pool := t.follow(reference, bufferPool)
	if pool == nil {
		t.fail(e.pos, e.path(), "the profile has no pool; name one in %s", bufferPool)
		return
	}
	native := profiles.Add(e.name, doc.NewMap(e.pos))
	put(native, reference, pool.name, "pool")
	l := limits{size: e.get("size"), xoff: e.get("xoff"), xon: e.get("xon"), xonOffset: e.get("xon_offset")}
	if l.static, l.dynamic = later(e.get("static_th"), e.get("dynamic_th")); l.static == nil && l.dynamic == nil {
		t.remark(e, importer.Approximated, "neither static_th nor dynamic_th is given, so Weir's default alpha stands")
	}
	t.putLimits(native, l, pool)

	if inQueues && pool.get("type").is("both") {
		forQueues := native
		if inGroups {
			t.queueProfiles[e] = t.egressHalf(e)
			forQueues = profiles.Add(t.egressHalf(e), native.Clone())
		}
		put(forQueues, reference, t.egressHalf(pool), "pool")
	}
	if inGroups && l.xoff == nil {
		native.Add("headroom", doc.NewScalar(e.pos, units.Bytes(0).String()))
		t.remark(e, importer.Mapped, "xoff is not given, so its groups have no headroom, as on SONiC")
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
		put(native, l.xoff, units.Bytes(0).String(), "xon-offset")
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
