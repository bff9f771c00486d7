package scenario

import (
	"strings"
	"testing"

	"github.com/weir-nos/weir/mgmt/internal/config"
)

func TestEvents(t *testing.T) {
	s := mustLoad(t, start2+`switches: {s1..2: {config: tor.yaml}}
events:
  - {at: 1ms, resume: [s2:eth4, s1:eth1]}
  - {at: 5us, stop: s1..2:eth2..3}
  - {at: 5us, configure: {switch: s1..2, config: {ports: {eth2: {mtu: 1500}, "x*": {mtu: 1500}}}}}
  - {at: 0, configure: {switch: s2, config: tor.yaml}}
`)
	same(t, "events", eventNames(s), []string{
		"0s configure s2",
		"5us stop s1:eth2", "5us stop s1:eth3", "5us stop s2:eth2", "5us stop s2:eth3", "5us configure s1", "5us configure s2",
		"1ms resume s2:eth4", "1ms resume s1:eth1",
	})
	same(t, "lines", each(s.Events, func(e Event) int { return e.Pos.Line }), []int{7, 5, 5, 5, 5, 6, 6, 4, 4})
	sw := s.Switches[0]
	sw.Config = config.Merge(sw.Config, s.Events[5].Config)
	ports := resolved(t, sw).Ports
	same(t, "MTUs after the change", []int{int(ports["eth1"].MTU), int(ports["eth2"].MTU)}, []int{4000, 1500})
}

// spare5 has a port and a host that are on no link.
const spare5 = start2 + "switches: {s1..2: {config: {ports: {eth9: {mtu: 1500}}}}}\nhosts: {idle: {}, h1..2: {}}\nlinks: [{ends: [s1..2:eth1, h1..2]}]\n"

func TestFailureEvents(t *testing.T) {
	s := mustLoad(t, spare5+`events:
  - {at: 1us, link-down: s1..2:eth1}
  - {at: 2us, link-up: s2:eth1}
  - {at: 3us, restart: [s2, s1]}
  - {at: 4us, pause-storm: {host: h1..2, priorities: [0, 3..4], for: 1s}}
  - {at: 5us, pause-storm: {host: h2, priorities: 7, for: 1us}}
`)
	same(t, "events", eventNames(s), []string{
		"1us link-down s1:eth1", "1us link-down s2:eth1", "2us link-up s2:eth1", "3us restart s2", "3us restart s1",
		"4us pause-storm h1 [0, 3, 4] 1s", "4us pause-storm h2 [0, 3, 4] 1s", "5us pause-storm h2 [7] 1us",
	})
}

func TestFailureEventRefusals(t *testing.T) {
	event := func(keys string) string { return spare5 + "events:\n- {at: 0,\n  " + keys + "}" }
	storm := func(keys string) string { return event("pause-storm: {" + keys + "}") }
	testRefusals(t, []refusalCase{
		{event("link-down: s1:eth9"), 7, "events.0.link-down", "s1:eth9 is on no link"},
		{event("link-up: s2:eth9"), 7, "events.0.link-up", "s2:eth9 is on no link"},
		{event("link-down: h1"), 7, "events.0.link-down", `"h1" is a host; link-down takes a switch's port`},
		{event("restart: s3"), 7, "events.0.restart", `unknown switch "s3"`},
		{event("restart: h1"), 7, "events.0.restart", `"h1" is a host`},
		{storm("priorities: 3, for: 1s"), 7, "events.0.pause-storm", "host is missing"},
		{storm("host: h1, for: 1s"), 7, "events.0.pause-storm", "priorities is missing"},
		{storm("host: h1, priorities: 3"), 7, "events.0.pause-storm", "for is missing"},
		{storm("host: h1, priorities: [], for: 1s"), 7, "events.0.pause-storm.priorities", "the list is empty"},
		{storm("host: h1, priorities: 8, for: 1s"), 7, "events.0.pause-storm.priorities", "8 is outside 0..7"},
		{storm("host: h1, priorities: 3, for: 0s"), 7, "events.0.pause-storm.for", "0s is outside 1us..1000s"},
		{storm("host: s1, priorities: 3, for: 1s"), 7, "events.0.pause-storm.host", `"s1" is a switch`},
		{storm("host: idle, priorities: 3, for: 1s"), 7, "events.0.pause-storm.host", "idle, which is on no link"},
	})
}

func TestEventRefusals(t *testing.T) {
	event := func(keys string) string { return star5 + "events:\n- {" + keys + "}" }
	many := start2 + "switches: {s1..500: {config: {ports: {eth1..100: {mtu: 1500}}}}}\nevents:\n" + strings.Repeat("- {at: 0, stop: s1..500:eth1..100}\n", 3)
	testRefusals(t, []refusalCase{
		{star5 + "events:", 5, "events", "the value is missing"},
		{event("stop: tor:eth1"), 6, "events.0", "at is missing"},
		{event("at: 0"), 6, "events.0", "nothing happens in this event; add one of configure, link-down, link-up, pause-storm, restart, resume, stop"},
		{event("at: 0, halt: tor:eth1"), 6, "events.0", `unknown key "halt"`},
		{event("at: 0, stop: tor:eth1, resume: tor:eth2"), 6, "events.0.stop", "resume and stop are both given"},
		{event("at: 1001us, stop: tor:eth1"), 6, "events.0.at", "1.001ms is after the duration, 1ms"},
		{event("at: 0, stop: h1"), 6, "events.0.stop", `"h1" is a host; stop takes a switch's port`},
		{event("at: 0, stop: tor"), 6, "events.0.stop", "a port is written tor:eth1"},
		{event("at: 0, resume: tor:eth4..5"), 6, "events.0.resume", `tor has no port "eth5"`},
		{event("at: 0, configure: {switch: tor}"), 6, "events.0.configure", "config is missing"},
		{event("at: 0, configure: {config: {}}"), 6, "events.0.configure", "switch is missing"},
		{event("at: 0, configure: {switch: top, config: {}}"), 6, "events.0.configure.switch", `unknown switch "top"; did you mean "tor"?`},
		{event("at: 0, configure: {switch: tor, config: {ports: {eth9: {mtu: 1500}}}}"), 6, "events.0.configure.config", `tor has no port "eth9"`},
		{many, 6, "events.2.stop", "more than 100000 events"},
	})
}
