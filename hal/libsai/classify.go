package libsai

import (
	"maps"
	"slices"

	"github.com/weir-nos/weir/hal/libsai/internal/abi"
	"github.com/weir-nos/weir/hal/libsai/internal/store"
	"github.com/weir-nos/weir/sai"
	"github.com/weir-nos/weir/sai/units"
)

// classTable gives something for each class.
type classTable [units.Priorities]uint8

var identity = classTable{0, 1, 2, 3, 4, 5, 6, 7}

// edges is what all the switch's edge ports ask of the ports that frames leave by.
type edges struct {
	cnpvs units.PrioritySet
	// Frames are remapped into the classes that are set in used, and must leave with the PCP given here.
	used [units.Priorities]bool
	pcp  classTable
}

// derivedMap names a QoS map of the driver's own by its contents, so that ports share it.
type derivedMap struct {
	shape   abi.MapShape
	entries string
}

// mapAttrs lays out a complete map. One that has the colour in its key gives the same for each.
func mapAttrs(shape abi.MapShape, entries []uint8) []store.Attr {
	colours := 1
	if shape == abi.ClassToPCP {
		colours = units.Colours
	}
	var list []byte
	for from, to := range entries {
		for colour := range colours {
			entry := make([]byte, abi.MapList.Size())
			entry[abi.MapKey+abi.MapColour], entry[abi.MapKey+shape.From], entry[abi.MapValue+shape.To] = uint8(colour), uint8(from), to
			list = append(list, entry...)
		}
	}
	return []store.Attr{store.Number(abi.MapType, shape.Type), store.Bytes(abi.MapEntries, list)}
}

func (c *chip) derive(shape abi.MapShape, entries []uint8) *store.Object {
	name := derivedMap{shape, string(entries)}
	if o := c.store.Get(name); o != nil {
		return o
	}
	return c.store.Share(name, abi.Map, mapAttrs(shape, entries)...)
}

// fixed reports whether the library cannot bind a type of map. The capabilities
// then admit only maps that say what such a chip does anyway.
func (c *chip) fixed(t sai.MapType) bool { return c.denied(abi.PortMaps[t]) != "" }

func (c *chip) programMap(k sai.QoSMapKey) {
	m, exists := c.state[k].(sai.QoSMap)
	if !exists {
		c.store.Remove(k)
		return
	}
	if !c.fixed(k.Type) {
		c.store.Put(k, abi.Map, mapAttrs(abi.MapShapes[k.Type], m.Entries)...)
	}
	if c.ledger.Count(sai.KindDefense) > 0 {
		for _, user := range c.ledger.Users(k) {
			c.reclassify(user.(sai.PortKey))
		}
	}
}

// reclassify binds a port's maps, and every port's if the edges have changed.
// PCPs are rewritten before the first frame is remapped.
func (c *chip) reclassify(k sai.PortKey) {
	if now := c.findEdges(); now != c.edges {
		assign(c, &c.edges, now)
		for _, other := range slices.Sorted(maps.Keys(c.owned)) {
			if other != k {
				c.bindMaps(other)
			}
		}
	}
	c.bindMaps(k)
}

// classes returns the class that a port's PCP map gives each priority.
func (c *chip) classes(k sai.PortKey) (classes classTable) {
	copy(classes[:], sai.Get[sai.QoSMap](c.state, sai.Get[sai.Port](c.state, k).PCPToClass).Entries)
	return classes
}

func (c *chip) defenses(k sai.PortKey) (defenses []sai.Defense) {
	for priority := range units.AllPriorities.All() {
		if d, ok := c.state[sai.DefenseKey{Port: k, Priority: priority}].(sai.Defense); ok {
			defenses = append(defenses, d)
		}
	}
	return defenses
}

func (c *chip) findEdges() (e edges) {
	if c.ledger.Count(sai.KindDefense) == 0 {
		return e
	}
	for _, k := range slices.Sorted(maps.Keys(c.owned)) {
		classes := c.classes(k)
		for _, d := range c.defenses(k) {
			class := classes[d.Alternate]
			if e.used[class] && e.pcp[class] != uint8(d.Alternate) {
				c.store.Fail(sai.Errorf(d.ID, sai.ErrNotSupported,
					"its alternate, %d, shares class %d with the alternate %d, and SAI gives a class one PCP", d.Alternate, class, e.pcp[class]))
			}
			e.cnpvs |= units.SetOf(d.ID.Priority)
			e.used[class], e.pcp[class] = true, uint8(d.Alternate)
		}
	}
	return e
}

// rewrite returns the PCP that each class leaves a port with: an edge's
// alternate, or else a priority that the port gives that class, which is the
// class's own number if possible. A class that has neither never takes a CNPV.
func (e *edges) rewrite(classes classTable) (pcp classTable) {
	for class := range uint8(units.Priorities) {
		switch first := slices.Index(classes[:], class); {
		case e.used[class]:
			pcp[class] = e.pcp[class]
		case classes[class] == class, first < 0 && !e.cnpvs.Has(units.Priority(class)):
			pcp[class] = class
		case first >= 0:
			pcp[class] = uint8(first)
		default:
			pcp[class] = e.pcp[slices.Index(e.used[:], true)]
		}
	}
	return pcp
}

// trusts reports whether a map is bound. SAI trusts a marking if its map is
// bound, and with both, chips go by the DSCP. So a port that trusts the PCP can
// fall back on the DSCP only if it has no tagged VLAN.
func (p *port) trusts(trust sai.Trust, t sai.MapType) bool {
	switch t {
	case sai.PCPToClass, sai.PCPToColour:
		return trust != sai.TrustPort
	case sai.DSCPToClass, sai.DSCPToColour:
		return trust == sai.TrustDSCP || trust == sai.TrustPCP && p.tagged == 0
	default:
		return true
	}
}

// bindMaps has an edge port classify into the alternate's class whatever would take a CNPV's.
func (c *chip) bindMaps(k sai.PortKey) {
	if c.store.Failed() {
		return
	}
	p, o, classes, remap := c.owned[k], sai.Get[sai.Port](c.state, k), c.classes(k), identity
	for _, d := range c.defenses(k) {
		remap[classes[d.ID.Priority]] = classes[d.Alternate]
	}
	if c.edges.cnpvs == 0 {
		c.store.Restore(p.Object, abi.PortRewritePCP)
	} else {
		pcp := c.edges.rewrite(classes)
		c.store.Set(p.Object, store.Ref(abi.PortRewritePCP, c.derive(abi.ClassToPCP, pcp[:])))
	}
	c.store.Set(p.Object, store.Number(abi.PortDefaultClass, remap[o.DefaultClass]))
	for i, key := range o.Maps() {
		t, bound := sai.MapType(i), c.store.Get(*key)
		switch {
		case c.fixed(t):
			continue
		case !p.trusts(o.Trust, t):
			bound = nil
		case bound != nil && remap != identity && (t == sai.PCPToClass || t == sai.DSCPToClass):
			entries := slices.Clone(sai.Get[sai.QoSMap](c.state, *key).Entries)
			for from, class := range entries {
				entries[from] = remap[class]
			}
			bound = c.derive(abi.MapShapes[t], entries)
		}
		c.store.Set(p.Object, store.Ref(abi.PortMaps[t], bound))
	}
}
