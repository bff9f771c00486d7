package sonic

import (
	"strconv"

	"github.com/weir-nos/weir/mgmt/internal/doc"
	"github.com/weir-nos/weir/mgmt/internal/importer"
	"github.com/weir-nos/weir/sai/units"
)

// losslessPool is where SONiC's buffer managers put the profiles that they make.
const losslessPool = "ingress_lossless_pool"

// A side is the direction of a native pool.
type side string

const (
	ingress side = "ingress"
	egress  side = "egress"
)

// homeSide returns the direction of the native pool that keeps a pool's name.
func homeSide(pool *entry) side {
	if pool.get("type").is("egress") {
		return egress
	}
	return ingress
}

func (t *translator) pools() {
	t.nativePools = map[string]*doc.Node{}
	for _, e := range t.table(bufferPool).entries {
		t.pool(e)
	}
	t.oversubscription()
}

func (t *translator) pool(e *entry) {
	native := t.addPool(e.name, doc.NewMap(e.pos))
	kind := e.get("type")
	if t.word(kind, "ingress", "egress", "both") == "" {
		t.fail(e.pos, e.path(), "the pool has no type; give ingress, egress or both")
		return
	}
	put(native, kind, string(homeSide(e)), "direction")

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
		t.poolOn(egress, e)
	}
	if f := e.get("mode"); t.word(f, "static", "dynamic") != "" {
		f.Mark(importer.Mapped, "each profile says whether it is static or dynamic")
	}
	switch f := e.get("xoff"); {
	case f == nil:
	case t.bytes(f) == 0:
		f.Mark(importer.Mapped, "no shared headroom")
	case homeSide(e) == egress:
		f.Mark(importer.Unsupported, "an egress pool has no headroom")
	default:
		put(native, f, t.bytes(f).String(), "shared-headroom")
	}
}

func (t *translator) addPool(name string, native *doc.Node) *doc.Node {
	t.nativePools[name] = native
	return t.section(native.Pos, "buffers", "pools").Add(name, native)
}

// poolOn names the native pool through which one side uses a pool. A native pool
// has one direction, while some chips' pools serve both whatever their type says,
// so the other side gets a twin of the same size.
func (t *translator) poolOn(s side, pool *entry) string {
	kind := pool.get("type")
	if s == homeSide(pool) || kind == nil {
		return pool.name
	}
	name := t.twinName(pool, s)
	if t.nativePools[name] == nil {
		twin := t.addPool(name, doc.NewMap(pool.pos))
		twin.Add("direction", doc.NewScalar(kind.pos, string(s)))
		for _, leaf := range []string{"size", "share"} {
			if value := t.nativePools[pool.name].Get(leaf); value != nil {
				twin.Add(leaf, value.Clone())
			}
		}
		kind.Mark(importer.Approximated, "the pool serves both directions, so %s, of the same size, stands for it at %s", name, s)
	}
	return name
}

// twinName names the copy of a pool or a profile that serves its second side.
func (t *translator) twinName(e *entry, s side) string {
	return t.table(e.table).unusedName(e.name + "_" + string(s))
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
		put(t.nativePools[pool.name], f, strconv.FormatInt(ratio, 10), "oversubscription")
	}
}

// sharesHeadroom reports whether a pool, which may be nil, has shared headroom.
func (t *translator) sharesHeadroom(pool *entry) bool {
	return t.bytes(pool.get("xoff")) > 0 || pool != nil && pool == t.table(bufferPool).find(losslessPool) &&
		t.number(t.settings(losslessDefault).get("over_subscribe_ratio"), 0, 1024) > 0
}
