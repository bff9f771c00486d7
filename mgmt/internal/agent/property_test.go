package agent_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/weir-nos/weir/mgmt/internal/agent"
	"github.com/weir-nos/weir/mgmt/internal/config"
	"github.com/weir-nos/weir/sai"
	"github.com/weir-nos/weir/sai/units"
)

// tightChip has barely room for the configs that randomConfig makes.
const tightChip = "generic\nmemory: 1MB\nwred-profiles: 3\nqos-maps: 9\npools: 4\nroutes: 6\nneighbours: 2\ninterfaces: 2\necmp-groups: 1"

func randomConfig(t *rapid.T) string {
	pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }
	curve := func() string {
		return pick("min: 1KB, max: 2KB", "min: 30KB, max: 40KB, ecn: true", "min: 10%, max: 20%", "points: {1KB: 1%, 5KB: 9%, 9KB: 50%}")
	}
	pool := pick("a", "b")
	text := fmt.Sprintf(`wred: {u: {%s}, v: {%s}, w: {%s}}
maps: {priority-to-group: {m: {3: %s}}, class-to-group: {m: {3: %s}}}
buffers:
  pools: {%s: {direction: ingress, %s}}
  profiles: {p: {pool: %[6]s, %[8]s}, q: {%s}}
ports:
`, curve(), curve(), curve(), pick("3", "4"), pick("3", "4"), pool, pick("", "size: 300KB", "oversubscription: 2", "shared-headroom: 200KB"),
		pick("", "reserved: 100KB", "limit: 50KB"), pick("alpha: 2", "reserved: 150KB"))

	cnpvs := pick("", "5: {}", "5: {defense: interior-ready}, 4: {alternate: 5}", "5: {defense: disabled}, 1: {lldp: false}")
	var (
		hops  []string
		vlans string
	)
	for i, name := range ports {
		subnet := fmt.Sprintf("10.%s.%d", pick("0", "1"), i)
		routed := fmt.Sprintf("addresses: [%s.1/24], neighbours: {%[1]s.2: 02:00:00:00:00:0%s}", subnet, pick("1", "2"))
		role := pick("vlans: {untagged: 1}", "vlans: {tagged: [1, 2]}", "port", "VLAN")
		switch role {
		case "port":
			role, hops = routed, append(hops, subnet+".2")
		case "VLAN":
			role, hops = fmt.Sprintf("vlans: {untagged: 1%d}", i), append(hops, subnet+".2")
			vlans += fmt.Sprintf("1%d: {%s, static-macs: {02:00:00:00:00:01: %s}}, ", i, routed, name)
		}
		if cnpvs != "" {
			role += pick("", ", cn: {priorities: {5: {defense: edge, alternate: 2}}}", ", cn: {priorities: {5: {defense: interior}}}")
		}
		text += fmt.Sprintf("  %s: {%s, speed: %s, mtu: %s, cable: %s, %s, maps: {%s}, groups: {%s: {buffer: p}}, queues: {%s: {buffer: q, wred: %s, weight: %s}, 5: {%s}}}\n",
			name, role, pick("100G", "25G"), pick("9100", "1500"), pick("5m", "200m"),
			pick("pfc: {priorities: 3}", "pfc: {priorities: [3, 5]}", "pfc: {priorities: 3, watchdog: {action: forward}}",
				"pause: both", "pause: off", "enabled: false"),
			pick("", "priority-to-group: m", "class-to-group: m"), pick("3", "4"), pick("0", "3"), pick("u", "v", "w"), pick("1", "2"),
			pick("", "congestion-point: {set-point: 9KB}"))
	}
	text += fmt.Sprintf("cn: {enabled: %s, cnm-priority: %s, priorities: {%s}}\n", pick("true", "false"), pick("6", "7"), cnpvs)
	text += "vlans: {" + vlans + "}\n"
	if len(hops) > 0 {
		text += fmt.Sprintf("router: {routes: {%s.0.0.0/8: [%s], 40.0.0.0/8: [%s]}}\n", pick("20", "30"), strings.Join(hops, ", "), hops[0])
	}
	return text
}

// checkHeadroom checks that each group that can make its port pause has the headroom that its link needs.
func (r *rig) checkHeadroom(after sai.Op) {
	s := r.state()
	for _, name := range ports {
		p := sai.Get[sai.Port](s, name)
		var groups []uint8
		for priority := range p.SendPFC.All() {
			groups = append(groups, sai.Get[sai.QoSMap](s, p.PriorityToGroup).Entries[priority])
		}
		if p.Pause&sai.SendPause != 0 {
			groups = sai.Get[sai.QoSMap](s, p.ClassToGroup).Entries
		}
		for _, g := range groups {
			// The chip does not know the cable, so this is the least that either config needs.
			link := agent.LinkOf(&config.Port{Speed: p.Speed, MTU: p.MaxFrame - 22, Cable: 5 * units.Metre})
			if has, needs := groupProfile(s, name, units.Group(g)).XOFF, link.Headroom(&r.agent.Capabilities().Buffer); has < needs {
				r.t.Fatalf("after %v, %s pauses for group %d with %v of headroom, and needs %v", after, name, g, has, needs)
			}
		}
	}
}

// halfOf returns what a driver that fails in the middle of an operation may have done.
func halfOf(op sai.Op) sai.Op {
	if q, ok := op.Old.(sai.Queue); ok && op.New != nil {
		q.WRED = op.New.(sai.Queue).WRED
		op.New = q
	}
	return op
}

func TestAnyConfigFollowsAnyOther(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := randomConfig(t), randomConfig(t)
		r, fresh := newRig(t, tightChip), newRig(t, tightChip)
		_, errA := r.try(a)
		_, errB := fresh.try(b)
		if err := errors.Join(errA, errB); err != nil {
			t.Skip(err)
		}
		stateA, stateB := r.state(), fresh.state()
		layerB, _ := parse(b)

		// Each operation fails in turn, or to save time every so many, until there is none left to fail.
		stride := rapid.SampledFrom([]int{17, 13, 11, 7, 5, 1}).Draw(t, "stride")
		half := rapid.Bool().Draw(t, "a failed operation has an effect")
		for failing := rapid.IntRange(1, stride).Draw(t, "first"); ; failing += stride {
			r.ops = nil
			r.intercept = func(op sai.Op, apply func(sai.Op) error) error {
				if len(r.ops) == failing {
					if half {
						r.must(apply(halfOf(op)))
					}
					return errChip
				}
				if r.must(apply(op)); op.Key().Kind() <= sai.KindPriorityGroup {
					r.checkHeadroom(op)
				}
				return nil
			}
			_, err := r.agent.Commit(t.Context(), layerB)
			if err == nil {
				break
			}
			r.wantState("after "+err.Error(), stateA)
			if len(r.ops) == 0 && strings.Contains(err.Error(), "smaller steps") {
				return
			}
			if !errors.Is(err, errChip) || strings.Contains(err.Error(), "neither") {
				t.Fatal(err)
			}
		}
		r.wantState("in the end", stateB)
		r.commit(b)
		equal(t, "a second commit", r.ops, nil)
		r.restart()
		r.commit(b)
		equal(t, "a new agent's commit", r.ops, nil)
	})
}
