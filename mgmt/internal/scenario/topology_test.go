package scenario

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weir-nos/weir/sai/units"
)

// neighbours returns, for each switch and host by name, what its ports lead to, in order.
func neighbours(s *Scenario) map[string][]string {
	all := map[string][]string{}
	name := func(e End) string { node, _, _ := strings.Cut(endName(s, e), ":"); return node }
	for _, sw := range s.Switches {
		all[sw.Name] = make([]string, len(sw.Ports))
	}
	for _, h := range s.Hosts {
		all[h.Name] = make([]string, 1)
	}
	for _, l := range s.Links {
		for side, e := range l.Ends {
			all[name(e)][e.Port] = name(l.Ends[1-side])
		}
	}
	return all
}

// shortestPaths counts the nodes of one tier by their distance from a node and the number of shortest paths to them.
func shortestPaths(peers map[string][]string, from, tier string) map[[2]int]int {
	hops, paths := map[string]int{from: 0}, map[string]int{from: 1}
	counts := map[[2]int]int{}
	for queue := []string{from}; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		if at != from && strings.HasPrefix(at, tier) {
			counts[[2]int{hops[at], paths[at]}]++
		}
		for _, next := range peers[at] {
			if _, seen := hops[next]; !seen {
				hops[next] = hops[at] + 1
				queue = append(queue, next)
			}
			if hops[next] == hops[at]+1 {
				paths[next] += paths[at]
			}
		}
	}
	return counts
}

func TestFatTreeHasThePublishedShape(t *testing.T) {
	for _, k := range []int{4, 6, 10} {
		s := mustLoad(t, fmt.Sprintf("%stopology: {fat-tree: {k: %d}}", start2, k))
		checkInvariants(t, s)
		same(t, "switches, hosts and links", []int{len(s.Switches), len(s.Hosts), len(s.Links)}, []int{5 * k * k / 4, k * k * k / 4, 3 * k * k * k / 4})
		for _, sw := range s.Switches {
			same(t, sw.Name+"'s ports", fmt.Sprint(len(sw.Ports), sw.Ports[k-1]), fmt.Sprint(k, "eth", k))
		}
		peers := neighbours(s)
		for _, h := range s.Hosts {
			same(t, "paths from "+h.Name, shortestPaths(peers, h.Name, "h"), map[[2]int]int{
				{2, 1}:         k/2 - 1,
				{4, k / 2}:     k*k/4 - k/2,
				{6, k * k / 4}: (k - 1) * k * k / 4,
			})
		}
	}
}

func TestGeneratedNames(t *testing.T) {
	for topology, want := range map[string]map[string]string{
		"fat-tree: {k: 2}": {"edge2": "h2 agg2", "core1": "agg1 agg2"},
		"fat-tree: {k: 4}": {
			"edge1": "h1 h2 agg1 agg2", "edge4": "h7 h8 agg3 agg4",
			"agg3": "edge3 edge4 core1 core2", "agg8": "edge7 edge8 core3 core4",
			"core2": "agg1 agg3 agg5 agg7", "core3": "agg2 agg4 agg6 agg8",
		},
		"leaf-spine: {leaves: 3, spines: 2, hosts-per-leaf: 2}": {
			"leaf1": "h1 h2 spine1 spine2", "leaf3": "h5 h6 spine1 spine2", "spine2": "leaf1 leaf2 leaf3",
		},
	} {
		peers := neighbours(mustLoad(t, start2+"topology: {"+topology+"}"))
		for name, list := range want {
			same(t, topology+": "+name, strings.Join(peers[name], " "), list)
		}
	}
}

func TestLeafSpine(t *testing.T) {
	s := mustLoad(t, start2+`topology:
  leaf-spine: {leaves: 5, spines: 3, hosts-per-leaf: 7}
  speed: 40G
  length: 100m
  loss: 1%
  switch: {chip: tomahawk, config: {hostname: x}}
  host: {pause: ignore, pause-delay: 3us}
`)
	checkInvariants(t, s)
	same(t, "switches, hosts and links", []int{len(s.Switches), len(s.Hosts), len(s.Links)}, []int{8, 35, 50})
	peers := neighbours(s)
	for _, h := range s.Hosts {
		same(t, "paths from "+h.Name, shortestPaths(peers, h.Name, "h"), map[[2]int]int{{2, 1}: 6, {4, 3}: 28})
		same(t, "options of "+h.Name, []any{h.IgnorePause, s.Links[h.Link].Ends[1].PauseDelay}, []any{true, 3 * units.Microsecond})
	}
	for _, l := range s.Links {
		same(t, "a link", []any{l.Speed, l.Delay, l.Loss}, []any{40 * units.Gbps, 500 * units.Nanosecond, units.Percent})
	}
	for _, sw := range s.Switches {
		same(t, sw.Name, sw.Chip.Name+" "+resolved(t, sw).Hostname, "tomahawk x")
	}
}

func TestTopologyRefusals(t *testing.T) {
	topology := func(text string) string { return start2 + "topology:\n  " + text }
	testRefusals(t, []refusalCase{
		{topology("speed: 10G"), 2, "topology", "the shape is missing"},
		{topology("torus: {}"), 3, "topology", `unknown key "torus"`},
		{topology("fat-tree: {k: 4}\n  leaf-spine: {}"), 4, "topology.leaf-spine", "fat-tree and leaf-spine are both given"},
		{topology("fat-tree: {k: 4}\nhosts: {a: {}}"), 4, "hosts", "topology and hosts are both given"},
		{topology("fat-tree: 4"), 3, "topology.fat-tree", `found "4"; write`},
		{topology("fat-tree: {}"), 3, "topology.fat-tree", "k is missing"},
		{topology("fat-tree: {k: 5}"), 3, "topology.fat-tree.k", "5 is odd"},
		{topology("fat-tree: {k: 66}"), 3, "topology.fat-tree.k", "66 is outside 2..64"},
		{topology("fat-tree: {k: 4}\nforwarding: bridged"), 3, "topology.fat-tree", "edge2:eth4 to agg2:eth2 closes a loop"},
		{topology("fat-tree: {k: 6}\n  speed: 10G\n  switch: {chip: small-chip.yaml}"), 3, "topology.fat-tree", "edge1:eth5 is one port too many"},
		{topology("fat-tree: {k: 4}\n  speed: 400G\n  switch: {chip: tomahawk}"), 4, "topology.speed", "400G is too fast"},
		{topology("leaf-spine: {leaves: 2, spines: 2}"), 3, "topology.leaf-spine", "hosts-per-leaf is missing"},
		{topology("leaf-spine: {leaves: 0, spines: 2}"), 3, "topology.leaf-spine.leaves", "0 is outside 1..8192"},
		{topology("leaf-spine: {leaves: 8192, spines: 8192, hosts-per-leaf: 65536}"), 3, "topology.leaf-spine", "one switch too many"},
		{start2 + "switches: {a1..600: {}, b1..600: {}}\nlinks:\n- ends: [a1..512:eth1..512, b1..512:eth1..512]\n- ends: [a600:eth1, b600:eth1]",
			5, "links.1", "a600:eth1 to b600:eth1 is one link too many; the limit is 262144"},
	})
}

func BenchmarkLoadFatTree32(b *testing.B) {
	const text = start2 + `topology: {fat-tree: {k: 32}, switch: {preset: roce}}
flows: {f: {from: h1..8192, to: h1..8192, pattern: permutation, transport: dcqcn}}`
	for b.Loop() {
		if s := mustLoad(b, text); len(s.Hosts) != 8192 {
			b.Fatalf("there are %d hosts", len(s.Hosts))
		}
	}
}
