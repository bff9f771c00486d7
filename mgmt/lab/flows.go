package lab

import (
	"github.com/weir-nos/weir/asicsim/fabric"
	"github.com/weir-nos/weir/internal/host"
	"github.com/weir-nos/weir/mgmt/internal/scenario"
	"github.com/weir-nos/weir/sai/units"
)

// flow is the traffic of one pair of hosts.
type flow struct {
	*fabric.Flow
	scenario.Pair
	spec   *host.Spec
	before units.Bytes // its goodput at measure-from
}

func (l *Lab) addFlows() {
	for i := range l.scenario.Flows {
		given := &l.scenario.Flows[i]
		var pairs []*flow
		for _, pair := range given.Pairs {
			f := l.network.AddFlow(&given.Spec, l.hosts[pair.From], l.hosts[pair.To])
			pairs = append(pairs, &flow{Flow: f, Pair: pair, spec: &given.Spec})
		}
		l.flows = append(l.flows, pairs)
	}
}

// finite reports whether the flow has an end.
func (f *flow) finite() bool {
	return f.spec.Size > 0 || f.spec.Frames > 0 || f.spec.Transport == host.Pcap
}

// flowSum is the accounts of some pairs of one flow.
type flowSum struct {
	sent, delivered, drops, feedbackDrops int64
	retransmitted, timeouts, cnps, cnms   int64
	completed                             int
	slowest                               units.Duration
	// goodput is over the measured time in which any of the pairs was running.
	goodput units.Rate
}

func (l *Lab) sum(pairs ...*flow) flowSum {
	var (
		s     flowSum
		bytes units.Bytes
	)
	for _, f := range pairs {
		stats := f.Stats()
		s.sent += stats.Sent
		s.delivered += stats.Delivered
		s.drops += f.Dropped
		s.feedbackDrops += f.FeedbackDropped
		s.retransmitted += stats.Retransmitted
		s.timeouts += stats.Timeouts
		s.cnps += stats.CNPsSent
		s.cnms += stats.CNMsReceived
		bytes += stats.Goodput - f.before
		if stats.Done {
			s.completed++
			s.slowest = max(s.slowest, stats.Completion)
		}
	}
	start := pairs[0].spec.Start
	from, to := max(start, l.scenario.MeasureFrom), l.scenario.Duration
	if s.completed == len(pairs) {
		to = start + s.slowest
	}
	if to > from {
		s.goodput = units.Rate(float64(bytes) * 8 / (to - from).Seconds())
	}
	return s
}

// fairness returns Jain's index of the pairs' goodputs: 1 if all are equal, and 1/n if one has it all.
func (l *Lab) fairness(pairs []*flow) float64 {
	var sum, squares float64
	for _, f := range pairs {
		rate := float64(l.sum(f).goodput)
		sum += rate
		squares += float64(rate * rate) // the conversion rules out a fused multiply-add, which would differ between architectures
	}
	if squares == 0 {
		return 0
	}
	return min(sum*sum/(float64(len(pairs))*squares), 1)
}
