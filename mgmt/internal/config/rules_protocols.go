package config

import (
	"maps"
	"slices"
	"strconv"

	"github.com/weir-nos/weir/sai/units"
)

func (r *resolver) checkCN() {
	cnpvs := r.CN.CNPVs()
	switch {
	case cnpvs == units.AllPriorities:
		last := place{"cn", "priorities", "0"}
		for p := range cnpvs.All() {
			at := place{"cn", "priorities", strconv.Itoa(int(p))}
			if here, best := r.line(at), r.line(last); here >= best {
				last = at
			}
		}
		r.fail(last, "this is an eighth CNPV; at most seven priorities may be, so that one is left to remap to")
	case cnpvs.Has(r.CN.CNMPriority):
		r.fail(place{"cn", "cnm-priority"}, "CNMs would go at priority %d, which is a CNPV; set cnm-priority to one of %v", r.CN.CNMPriority, ^cnpvs)
	}
	for _, name := range r.ports {
		for _, p := range slices.Sorted(maps.Keys(r.Ports[name].CN.Priorities)) {
			if !cnpvs.Has(p) {
				r.fail(place{"ports", name, "cn", "priorities", strconv.Itoa(int(p))}, "priority %d is not a CNPV; add it to cn.priorities", p)
			}
		}
	}
}

func (r *resolver) line(at place) int {
	pos, _ := r.Pos(at...)
	return pos.Line
}

func (r *resolver) checkDCBX() {
	const lastDSCP = 63
	for _, dscp := range slices.Sorted(maps.Keys(r.DCBX.Applications[ByDSCP])) {
		if dscp > lastDSCP {
			r.fail(place{"dcbx", "applications", string(ByDSCP), strconv.Itoa(int(dscp))}, "%d is not a DSCP, which is 0 to %d", dscp, lastDSCP)
		}
	}
	for _, name := range r.ports {
		p, at := r.Ports[name], place{"ports", name, "dcbx"}
		switch {
		case !p.DCBX.WillingPFC && !p.DCBX.WillingETS:
		case !p.DCBX.Enabled || !p.LLDP.Receive:
			r.fail(at, "a port cannot be willing unless dcbx.enabled and lldp.receive are true")
		case p.DCBX.WillingPFC && p.Pause != PauseOff:
			r.fail(at.at("willing-pfc"), "a port uses PFC or link PAUSE, not both")
		}
	}
}

// checkWatchdog also settles the time between polls.
func (r *resolver) checkWatchdog() {
	const slowestPoll = 100 * units.Millisecond
	poll, watched, guarding := slowestPoll, false, false
	for _, name := range r.ports {
		p, at := r.Ports[name], place{"ports", name, "pfc", "watchdog"}
		w := p.PFC.Watchdog
		if w == nil {
			continue
		}
		shortest := min(w.Detection, w.Restoration)
		if r.Watchdog.Poll > shortest {
			r.fail(place{"watchdog", "poll"}, "%v is longer than the %v of %s's watchdog; it must not be above a detection or restoration time", r.Watchdog.Poll, shortest, name)
		}
		obeyed := units.SetOf(p.PFC.Priorities...)
		if p.PFC.Asymmetric || p.DCBX.WillingPFC {
			obeyed = units.AllPriorities
		}
		if extra := units.SetOf(w.Priorities...) &^ obeyed; extra != 0 {
			r.warn(at.at("priorities"), "the port does not obey pauses for %v, so there is nothing to watch there", extra)
		}
		poll, watched, guarding = min(poll, shortest/2), true, guarding || obeyed != 0
	}
	switch {
	case watched && !guarding:
		first := r.ports[slices.IndexFunc(r.ports, func(name string) bool { return r.Ports[name].PFC.Watchdog != nil })]
		r.warn(place{"ports", first, "pfc", "watchdog"}, "no port with a watchdog has PFC, so there is nothing to watch")
	case !watched && r.Watchdog.Poll != 0 && len(r.ports) > 0:
		r.warn(place{"watchdog", "poll"}, "no port has a watchdog; give one pfc: {watchdog: {}}")
	}
	if watched && r.Watchdog.Poll == 0 {
		r.Watchdog.Poll = poll
	}
}

func (r *resolver) checkReactionPoints() {
	for _, name := range r.ports {
		for _, p := range slices.Sorted(maps.Keys(r.Ports[name].CN.ReactionPoints)) {
			if !r.CN.CNPVs().Has(p) {
				r.fail(place{"ports", name, "cn", "reaction-points", strconv.Itoa(int(p))}, "priority %d is not a CNPV; add it to cn.priorities", p)
			}
		}
	}
}
