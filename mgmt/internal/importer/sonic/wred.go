package sonic

import (
	"slices"
	"strings"

	"github.com/weir-nos/weir/mgmt/internal/doc"
	"github.com/weir-nos/weir/mgmt/internal/importer"
	"github.com/weir-nos/weir/sai/units"
)

const notECT = "not-ect"

var ecnModes = []string{
	"ecn_none", "ecn_green", "ecn_yellow", "ecn_red", "ecn_green_yellow", "ecn_green_red", "ecn_yellow_red", "ecn_all",
}

// wredProfiles translates WRED_PROFILE. Green is the profile's own curve.
func (t *translator) wredProfiles() {
	for _, e := range t.table(wredProfile).entries {
		green := t.curve(e, units.Green)
		profile := green.Clone()
		for _, colour := range []units.Colour{units.Yellow, units.Red} {
			if curve := t.curve(e, colour); !sameLeaves(curve, green) {
				profile.Add(colour.String(), curve)
			}
		}
		t.section(e.pos, "wred").Add(e.name, profile)
	}
}

// curve returns one colour's curve. SONiC turns dropping and marking on separately.
func (t *translator) curve(e *entry, colour units.Colour) *doc.Node {
	name := colour.String()
	enable, ecn := e.get("wred_"+name+"_enable"), e.get("ecn")
	lower, upper, chance := e.get(name+"_min_threshold"), e.get(name+"_max_threshold"), e.get(name+"_drop_probability")
	drops := t.word(enable, "true", "false") == "true"
	mode := t.word(ecn, ecnModes...)
	marks := mode == "ecn_all" || strings.Contains(mode, "_"+name)
	low, high, probability := t.bytes(lower), t.bytes(upper), t.percentage(chance)

	curve := doc.NewMap(e.pos)
	if ecn != nil && mode == "ecn_none" {
		ecn.Mark(importer.Mapped, "ecn: false")
	}
	if !drops && !marks {
		curve.Add("enabled", doc.NewScalar(e.pos, "false"))
		for _, f := range []*field{enable, lower, upper, chance} {
			if f != nil {
				f.Mark(importer.Mapped, "enabled: false, since %s is neither dropped nor marked", name)
			}
		}
		return curve
	}

	if low == 0 && high != 0 {
		const note = "SAI reads a minimum of 0 as the whole buffer, which is above the maximum; an empty queue is assumed"
		if lower != nil {
			put(curve, lower, low.String(), "min")
			lower.Mark(importer.Approximated, note)
		} else {
			curve.Add("min", doc.NewScalar(e.pos, low.String()))
			t.remark(e, importer.Approximated, note+" for %v", colour)
		}
	} else {
		t.threshold(curve, e, colour, "min", lower, low)
	}
	t.threshold(curve, e, colour, "max", upper, high)
	if chance != nil {
		put(curve, chance, probability.String(), "probability")
	}
	if marks {
		put(curve, ecn, "true", "ecn")
	}
	switch {
	case drops:
		enable.Mark(importer.Mapped, "a selected frame that is not marked is dropped")
	case enable != nil:
		put(curve, enable, "queue", notECT)
	default:
		curve.Add(notECT, doc.NewScalar(ecn.pos, "queue"))
		ecn.Mark(importer.Mapped, "%s: queue for %s, for which WRED is not enabled", notECT, name)
	}
	return curve
}

// threshold stores min or max. SAI reads 0, which is its default, as the whole buffer.
func (t *translator) threshold(curve *doc.Node, e *entry, colour units.Colour, leaf string, f *field, depth units.Bytes) {
	switch whole := units.Whole.String(); {
	case depth != 0:
		put(curve, f, depth.String(), leaf)
	case f != nil:
		put(curve, f, whole, leaf)
		f.Mark(importer.Mapped, "SAI reads 0 as the whole buffer")
	default:
		curve.Add(leaf, doc.NewScalar(e.pos, whole))
		t.remark(e, importer.Approximated, "%v_%s_threshold is not given, so it is the whole buffer, as in SAI", colour, leaf)
	}
}

// sameLeaves reports whether two maps of single values say the same, in the same order.
func sameLeaves(a, b *doc.Node) bool {
	return slices.EqualFunc(a.Fields, b.Fields, func(x, y doc.Field) bool {
		return x.Key == y.Key && x.Value.Text == y.Value.Text
	})
}
