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

func TestEventRefusals(t *testing.T) {
	event := func(keys string) string { return star5 + "events:\n- {" + keys + "}" }
	many := start2 + "switches: {s1..500: {config: {ports: {eth1..100: {mtu: 1500}}}}}\nevents:\n" + strings.Repeat("- {at: 0, stop: s1..500:eth1..100}\n", 3)
	testRefusals(t, []refusalCase{
		{star5 + "events:", 5, "events", "the value is missing"},
		{event("stop: tor:eth1"), 6, "events.0", "at is missing"},
		{event("at: 0"), 6, "events.0", "nothing happens in this event; add one of configure, resume, stop"},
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
