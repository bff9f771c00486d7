package scenario

import (
	"slices"

	"github.com/weir-nos/weir/internal/host"
	"github.com/weir-nos/weir/internal/random"
	"github.com/weir-nos/weir/mgmt/internal/doc"
)

func (l *loader) readFlows(v value) {
	l.pairsOf = make([]int, len(l.Hosts))
	declared := map[string]doc.Pos{}
	keys := flowKeys()
	for key, entry := range v.entries("a map from names to flows, such as {incast: {from: h1..4, to: sink, transport: dcqcn}}") {
		o := entry.object(keys...)
		from, to, pair := l.readEnds(o)
		spec := l.readSpec(o)
		for _, name := range key.expand(key.node.Text) {
			key.checkName(name)
			if earlier, taken := declared[name]; taken {
				key.refuse("%q is already the name of a flow, at %v", name, earlier)
			}
			if declared[name] = key.pos; len(l.Flows) == maxFlows {
				key.refuse("%q is one flow too many; the limit is %d", name, maxFlows)
			}
			flow := Flow{Name: name, Pos: key.pos, Spec: spec, Pairs: pair(from, to, random.New(l.Seed, "permutation:"+name))}
			l.checkPairs(o, &flow)
			l.Flows = append(l.Flows, flow)
		}
	}
}

// A pattern pairs senders with receivers.
type pattern func(from, to []int, stream random.Stream) []Pair

// readEnds returns a flow's senders and receivers, and a pattern that can pair them.
func (l *loader) readEnds(o object) (from, to []int, pair pattern) {
	var permute bool
	readWord(o.get("pattern"), &permute, []option[bool]{{"permutation", true}})
	from, to = l.readHostList(o.need("from", "h1..4")), l.readHostList(o.need("to", "sink"))
	if !permute {
		if len(from) != len(to) && len(from) > 1 && len(to) > 1 {
			o.get("to").refuse("%d senders do not pair up with %d receivers; give the same number of each, or one of either", len(from), len(to))
		}
		return from, to, inOrder
	}
	if len(from) != len(to) {
		o.get("to").refuse("a permutation needs as many receivers as senders; found %s and %s", counted(len(from), "sender"), counted(len(to), "receiver"))
	}
	l.checkDistinct(o.get("from"), from)
	l.checkDistinct(o.get("to"), to)
	return from, to, permutation
}

// readHostList returns indexes in Scenario.Hosts.
func (l *loader) readHostList(v value) []int {
	var found []int
	for item, name := range v.names("a host, or a range or list of them") {
		h := l.hosts[l.findHost(item, name)]
		if h.index == unlinked {
			item.refuse("there is no path for %s, which is on no link; add it to links", name)
		}
		if len(found) == maxPairs {
			item.refuse("the list has more than %d hosts, which is the limit on pairs", maxPairs)
		}
		found = append(found, h.index)
	}
	return found
}

func (l *loader) checkDistinct(v value, hosts []int) {
	seen := make(map[int]bool, len(hosts))
	for _, h := range hosts {
		if seen[h] {
			v.refuse("%s is named twice; a permutation takes each host once", l.Hosts[h].Name)
		}
		seen[h] = true
	}
}

// inOrder pairs the nth sender with the nth receiver. A lone one pairs with all of the others.
func inOrder(from, to []int, _ random.Stream) []Pair {
	pairs := make([]Pair, max(len(from), len(to)))
	for i := range pairs {
		pairs[i] = Pair{from[i%len(from)], to[i%len(to)]}
	}
	return pairs
}

// permutation shuffles the receivers until nobody sends to itself, which leaves
// every such pairing equally likely. With two or more distinct hosts on each
// side, at least a third of the shuffles succeed.
func permutation(from, to []int, stream random.Stream) []Pair {
	pairs := inOrder(from, to, stream)
	for {
		for i := len(pairs) - 1; i > 0; i-- {
			j := stream.Below(uint32(i + 1))
			pairs[i].To, pairs[j].To = pairs[j].To, pairs[i].To
		}
		if len(pairs) == 1 || !slices.ContainsFunc(pairs, func(p Pair) bool { return p.From == p.To }) {
			return pairs
		}
	}
}

func (l *loader) checkPairs(o object, flow *Flow) {
	if l.pairs += len(flow.Pairs); l.pairs > maxPairs {
		o.refuse("this brings the scenario to %d pairs of sender and receiver; the limit is %d", l.pairs, maxPairs)
	}
	for _, p := range flow.Pairs {
		from, to := &l.Hosts[p.From], &l.Hosts[p.To]
		first, last := &l.Links[from.Link], &l.Links[to.Link]
		a, b := first.Ends[0].Node, last.Ends[0].Node
		switch {
		case p.From == p.To:
			o.get("to").refuse("%s would send to itself; leave it out of from or to, or pair a list with itself by pattern: permutation", from.Name)
		case l.island(a) != l.island(b):
			o.refuse("there is no path from %s to %s; no links lead from %s to %s", from.Name, to.Name, l.Switches[a].Name, l.Switches[b].Name)
		case flow.Spec.Rate > first.Speed:
			o.get("rate").refuse("%v is above the speed of %s's link, %v", flow.Spec.Rate, from.Name, first.Speed)
		case flow.Spec.DCQCN.MinRate > first.Speed:
			o.get("dcqcn").refuse("the min-rate, %v, is above the speed of %s's link, %v", flow.Spec.DCQCN.MinRate, from.Name, first.Speed)
		case flow.Spec.QCN.MinRate > first.Speed:
			o.get("qcn").refuse("the min-rate, %v, is above the speed of %s's link, %v", flow.Spec.QCN.MinRate, from.Name, first.Speed)
		case flow.Spec.Transport == host.QCN && !from.CN.Has(flow.Spec.Priority):
			l.warn(o.errorf("priority %d is not among a sender's cn, so it ignores CNMs; give the host cn: [%[1]d]", flow.Spec.Priority))
		}
		for _, h := range [...]int{p.From, p.To} {
			if l.pairsOf[h]++; l.pairsOf[h] > maxPairsPerHost {
				o.refuse("%s is in more than %d pairs of sender and receiver, which is the limit for one host", l.Hosts[h].Name, maxPairsPerHost)
			}
		}
	}
}
