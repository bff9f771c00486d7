//go:build linux

package switchdev

import (
	"errors"
	"slices"

	"github.com/weir-nos/weir/hal/switchdev/internal/kernel"
	"github.com/weir-nos/weir/sai"
	"github.com/weir-nos/weir/sai/units"
)

// defended returns the priority that the port gives frames which it would otherwise give this one.
func (p *port) defended(priority units.Priority) units.Priority {
	if edge, ok := p.d.state[sai.DefenseKey{Port: p.ID, Priority: priority}].(sai.Defense); ok {
		return edge.Alternate
	}
	return priority
}

// syncDefenses remaps by filters what the port classifies by PCP, and in the application table all else.
func (p *port) syncDefenses() error { return inTurn(p.syncRemaps, p.syncApps) }

// syncRemaps keeps a filter for each edge priority in each of the port's VLANs, and for frames that are tagged with none.
func (p *port) syncRemaps() error {
	if p.d.caps.Tables[sai.KindDefense] == 0 {
		return nil
	}
	vlans := []units.VLAN{0}
	for _, user := range p.d.ledger.Users(p.ID) {
		if member, ok := user.(sai.VLANMemberKey); ok {
			vlans = append(vlans, units.VLAN(member.VLAN))
		}
	}
	var want []kernel.Remap
	for from := range units.AllPriorities.All() {
		for _, vlan := range vlans {
			if to := p.defended(from); to != from {
				want = append(want, kernel.Remap{VLAN: vlan, From: from, To: to})
			}
		}
	}
	working := func(held []kernel.HeldRemap) (remaps []kernel.Remap) {
		for _, h := range held {
			if h.Offloaded || p.d.software {
				remaps = append(remaps, h.Remap)
			}
		}
		return remaps
	}
	return setting[[]kernel.HeldRemap]{
		what: "the remapping filters of " + p.Name,
		read: func() ([]kernel.HeldRemap, error) { return p.d.kernel.Remaps(p.Index) },
		holds: func(have []kernel.HeldRemap) bool {
			return len(have) == len(want) && len(without(want, working(have))) == 0
		},
		write: func(have []kernel.HeldRemap) (err error) {
			kept := working(have)
			for _, h := range have {
				// One whose alternate changes is replaced in place, so that no frame slips through.
				replaced := slices.ContainsFunc(want, func(w kernel.Remap) bool { return w.VLAN == h.VLAN && w.From == h.From })
				if !replaced || !slices.Contains(kept, h.Remap) {
					err = errors.Join(err, p.d.kernel.DeleteRemap(p.Index, h.Remap))
				}
			}
			for _, r := range without(want, kept) {
				if err == nil {
					err = p.d.kernel.SetRemap(p.Index, r, p.d.software)
				}
			}
			return err
		},
	}.settle(p.d)
}
