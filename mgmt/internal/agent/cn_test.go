package agent_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weir-nos/weir/sai"
)

const trunks = "ports: {all: {vlans: {tagged: [1]}}}\n"

func TestDefaultCongestionPointIsTheSchemas(t *testing.T) {
	key := sai.CongestionPointKey{Queue: sai.QueueKey{Port: "eth1", Index: 5}}
	want := sai.CongestionPoint{ID: key, SetPoint: 26000, Weight: 1, SampleBase: 150000}
	for _, queues := range []string{"", "5: {congestion-point: {}}"} {
		s := newRig(t, "generic").commit("cn: {priorities: {5: {}}}\nports: {all: {queues: {" + queues + "}}}")
		equal(t, "with {"+queues+"}", sai.Get[sai.CongestionPoint](s, key), want)
	}
}

func TestErroredPortUsesTheAutomaticAlternate(t *testing.T) {
	r := newRig(t, "generic").start(trunks + "cn: {priorities: {4: {}, 5: {alternate: 4}}}")
	defenses := r.agent.Status("eth1").Defenses
	equal(t, "errored, and PCP", []any{defenses[4].Errored, defenses[5].Errored, r.carried(0, 5)}, []any{false, true, 3})
}

func TestCNWarnings(t *testing.T) {
	const five = "cn: {priorities: {5: {}}}\n"
	for _, c := range [][3]string{
		{"generic", five + trunks, ""},
		{"generic", trunks + "cn: {priorities: {4: {}, 5: {alternate: 4}}}", "errored port"},
		{"generic", five, "untagged port"},
		{"generic", five + "ports: {all: {vlans: {tagged: [1]}, trust: dscp}}", "trusts DSCP"},
		{"generic", five + "ports: {eth1: {addresses: [10.0.0.1/24]}}", "routed port"},
		{"generic", five + "maps: {class-to-queue: {m: {4: 5}}}\nports: {all: {maps: {class-to-queue: m}}}", "shares its queue"},
		{"generic", "ports: {all: {queues: {2: {congestion-point: {}}}}}", "serves no enabled CNPV"},
		{"tomahawk", five + trunks, "tomahawk has no congestion point"},
	} {
		warnings, err := newRig(t, c[0]).try(c[1])
		if err != nil || !strings.Contains(fmt.Sprint(warnings), c[2]) || c[2] == "" && len(warnings) > 0 {
			t.Errorf("%s\n got %v, %v\nwant %q", c[1], warnings, err, c[2])
		}
	}
}

func TestChipsWithoutCongestionPointsRefuseByName(t *testing.T) {
	for _, chip := range []string{"tomahawk", "spectrum", "spectrum3"} {
		r, says := newRig(t, chip), chip+" has no congestion point"
		r.refuses("cn: {priorities: {5: {defense: interior}}}", "1: cn.priorities.5.defense", says)
		r.refuses("ports: {eth1: {queues: {5: {congestion-point: {}}}}}", "1: ports.eth1.queues.5.congestion-point", says)
		r.start(domain).hear(0, readyPeer)
		equal(t, "PCP and Ready", []any{r.carried(0, 5), lastByte(r.said(0), cnHeader)}, []any{4, byte(0)})
	}
}

func TestCNPVHasItsClassToItself(t *testing.T) {
	for _, other := range []string{"", ", 4: {defense: interior}"} {
		newRig(t, "generic").refuses("ports: {eth1: {maps: {pcp-to-class: m}}}\nmaps: {pcp-to-class: {m: {4: 5}}}\ncn: {priorities: {5: {}"+other+"}}",
			"1: ports.eth1.maps.pcp-to-class", "regenerated into a CNPV")
	}
}

func TestChassisSamplesAtIngress(t *testing.T) {
	r := newRigOf(t, "chassis", 0xff, "eth1", "eth49")
	r.refuses("cn: {priorities: {1: {}, 2: {}, 3: {}, 4: {}, 5: {}}}", "1: cn.priorities.5", "chassis allows 4")
	r.start(domain)
	r.hear(0, readyPeer)
	r.hear(1, readyPeer)
	equal(t, "modes", [2]string{r.mode(0), r.mode(1)}, [2]string{"interior-ready", "edge"})
	for range 400 {
		r.arrive(0, tagged(5, 1000))
	}
	r.idle(time.Millisecond)
	isCNM := func(o output) bool { return o.port == 0 && o.data[16] == 0x22 }
	equal(t, "a CNM left the capable port", slices.ContainsFunc(r.out, isCNM), true)
}
