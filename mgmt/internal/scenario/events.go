package scenario

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weir-nos/weir/mgmt/internal/doc"
)

// eventReaders read what follows an event's keyword, and add a copy of the event for each thing that it names.
var eventReaders = map[EventKind]func(*loader, value, Event){
	Stop:       (*loader).readPortEvent,
	Resume:     (*loader).readPortEvent,
	Configure:  (*loader).readConfigure,
	LinkDown:   (*loader).readPortEvent,
	LinkUp:     (*loader).readPortEvent,
	Restart:    (*loader).readRestart,
	PauseStorm: (*loader).readStorm,
}

func (l *loader) readEvents(v value) {
	var kinds []string
	for kind := range eventReaders {
		kinds = append(kinds, string(kind))
	}
	slices.Sort(kinds)
	keys := append([]string{"at"}, kinds...)
	for entry := range v.items("a list of events, such as [{at: 1ms, stop: tor:eth1}]") {
		o := entry.object(keys...)
		kind, subject := o.oneOf(kinds...)
		event := Event{Pos: entry.pos, Kind: EventKind(kind)}
		l.readMoment(o.need("at", "1ms"), &event.At)
		if kind == "" {
			o.refuse("nothing happens in this event; add one of %s", strings.Join(kinds, ", "))
		}
		eventReaders[event.Kind](l, subject, event)
	}
	slices.SortStableFunc(l.Events, func(a, b Event) int { return cmp.Compare(a.At, b.At) })
}

func (l *loader) addEvent(at value, event Event) {
	if len(l.Events) == maxEvents {
		at.refuse("there are more than %d events, which is the limit", maxEvents)
	}
	l.Events = append(l.Events, event)
}

func (l *loader) readPortEvent(v value, event Event) {
	for _, e := range l.readEndpoints(v, maxEvents) {
		if e.isHost {
			v.refuse("%q is a host; %s takes a switch's port, such as tor:eth1", l.label(e), event.Kind)
		}
		event.Switch, event.Port = e.index, l.portIndex(v, e.index, e.port)
		if _, linked := l.linked[e]; !linked && (event.Kind == LinkDown || event.Kind == LinkUp) {
			v.refuse("%s is on no link", l.label(e))
		}
		l.addEvent(v, event)
	}
}

func (l *loader) readConfigure(v value, event Event) {
	o := v.object("switch", "config")
	switches, change := o.need("switch", "tor"), o.need("config", "change.yaml")
	event.Config = l.readConfig(change)
	ports := event.Config.PortNames()
	for item, name := range switches.names("a switch, or a range or list of them") {
		event.Switch = l.findSwitch(item, name)
		for _, port := range ports {
			l.portIndex(change, event.Switch, port)
		}
		l.addEvent(v, event)
	}
}

func (l *loader) readRestart(v value, event Event) {
	for item, name := range v.names("a switch, or a range or list of them") {
		event.Switch = l.findSwitch(item, name)
		l.addEvent(v, event)
	}
}

func (l *loader) readStorm(v value, event Event) {
	o := v.object("host", "priorities", "for")
	priorities := o.need("priorities", "[3]")
	if event.Storm.Priorities = readPriorities(priorities); event.Storm.Priorities == 0 {
		priorities.refuse("the list is empty; write the priorities to pause, such as [3]")
	}
	readTime(o.need("for", "1s"), &event.Storm.For, minTimer, maxDuration)
	for _, event.Storm.Host = range l.readHostList(o.need("host", "h1")) {
		l.addEvent(v, event)
	}
}

func (l *loader) portIndex(at value, sw int, name string) int {
	s := &l.Switches[sw]
	i, ok := findPort(s.Ports, name)
	if !ok {
		at.refuse("%s has no port %q in its links or config; %s", s.Name, name, doc.Hint(name, s.Ports))
	}
	return i
}
