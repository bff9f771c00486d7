package sonic

import (
	"github.com/weir-nos/weir/mgmt/internal/doc"
	"github.com/weir-nos/weir/mgmt/internal/importer"
	"github.com/weir-nos/weir/sai/units"
)

const (
	watchedField  = "pfcwd_sw_enable"      // of PORT_QOS_MAP
	defaultsField = "default_pfcwd_status" // of DEVICE_METADATA

	// defaultRestoration is the native default, which also bounds the poll.
	defaultRestoration = 200 * units.Millisecond
)

// milliseconds reads a timer. It takes the native range, which is wider than SONiC's.
func (v *faults) milliseconds(f *field) units.Duration {
	const longest = 60_000
	return units.Duration(v.number(f, 1, longest)) * units.Millisecond
}

// watchdog translates a port's PFC_WD entry and its pfcwd_sw_enable.
func (t *translator) watchdog(native *doc.Node, p *port) {
	e, listed := p.settings[pfcWatchdog], t.qos(p, watchedField)
	action, detection, restoration := e.get("action"), e.get("detection_time"), e.get("restoration_time")
	word := t.word(action, "drop", "forward", "alert")
	detect, restore := t.milliseconds(detection), t.milliseconds(restoration)
	watched := listed
	if watched == nil { // releases without the field watch the lossless priorities
		watched = t.qos(p, "pfc_enable")
	}
	priorities := t.priorities(watched)

	var idle string
	switch {
	case e == nil:
		idle = "without a PFC_WD entry"
	case detection == nil:
		idle = "without a detection_time"
	case watched != nil && priorities == 0:
		idle = "with an empty " + watched.name
	}
	if idle != "" {
		for _, f := range []*field{listed, action, detection, restoration} {
			if f != nil {
				f.Mark(importer.Mapped, "a port %s has no watchdog, as on SONiC", idle)
			}
		}
		return
	}

	w := doc.NewMap(e.pos)
	native.Set(w, "pfc", "watchdog")
	if action != nil {
		put(w, action, word, "action")
	}
	put(w, detection, detect.String(), "detection")
	if restoration != nil {
		put(w, restoration, restore.String(), "restoration")
	} else {
		restore = defaultRestoration
		detection.Mark(importer.Approximated, "no restoration_time is given, so %v is assumed", restore)
	}
	// Left to itself, an asymmetric port would watch all eight.
	if listed != nil || watched != nil && p.settings[portTable].get("pfc_asym").is("on") {
		w.Set(priorityList(watched, priorities), "priorities")
	}
	if listed != nil {
		listed.Mark(importer.Mapped, "priorities: %v", priorities)
	}
	if shortest := min(detect, restore); t.shortestTimer == 0 || shortest < t.shortestTimer {
		t.shortestTimer = shortest
	}
}

// watchdogGlobals translates what the watchdogs share. It comes after the ports.
func (t *translator) watchdogGlobals() {
	if f := t.metadata().get(defaultsField); f != nil {
		f.Mark(importer.Mapped, "it only says whether SONiC writes PFC_WD when it generates a config; the watchdogs are those in PFC_WD")
	}
	if t.global != nil {
		if f := t.global.settings[portQoSMap].get(watchedField); f != nil {
			f.Mark(importer.Mapped, "%v, for the ports in PFC_WD that list none", t.priorities(f))
		}
	}
	f := t.settings(pfcWatchdog).get("poll_interval")
	switch poll := t.milliseconds(f); {
	case f == nil:
	case t.shortestTimer == 0:
		f.Mark(importer.Mapped, "no port has a watchdog, so nothing is polled")
	case poll > t.shortestTimer:
		put(t.config, f, t.shortestTimer.String(), "watchdog", "poll")
		f.Mark(importer.Approximated, "%v is cut to the shortest detection or restoration time", poll)
	default:
		put(t.config, f, poll.String(), "watchdog", "poll")
	}
}
