package agent_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/weir-nos/weir/mgmt/internal/agent"
)

func willing(priority string) string {
	return "ports: {all: {speed: 10G, vlans: {tagged: [1]}, pfc: {priorities: " + priority + "}, dcbx: {willing-pfc: true, willing-ets: true}}}"
}

func TestUnwillingPortOnlyReportsAMismatch(t *testing.T) {
	r := newRig(t, "generic").start(domain)
	r.hear(0, lldpdu(1, 120, pfcTLV(4), etsTLV))
	equal(t, "mismatch and calls", []any{r.agent.Status("eth1").DCBX.PFCMismatch, r.calls}, []any{true, 0})
	r.hear(0, lldpdu(1, 120, pfcTLV(3)))
	r.wantLogged(1, agent.DCBX, "PFC mismatch:")
	r.wantLogged(1, agent.DCBX, "mismatch is over")
}

func TestWillingPortObeysItsNeighboursPriorities(t *testing.T) {
	r := newRig(t, "generic").start(willing("3"))
	before := r.state()
	r.hear(0, lldpdu(1, 120, pfcTLV(4)))
	r.pause(0xffff, 3, 4)
	r.idle(10 * time.Microsecond)
	equal(t, "PCPs past a pause", [2]int{r.carried(1, 3), r.carried(1, 4)}, [2]int{3, -1})
	equal(t, "advertised", lastByte(r.said(0), pfcHeader), bits(4))
	equal(t, "has headroom", groupProfile(r.state(), "eth1", 4).XOFF > 0, true)
	r.handOver(willing("3"))
	r.hear(0, lldpdu(1, 0))
	r.wantState("with the neighbour gone", before)
}

func TestWillingPortSharesItsLinkAsRecommended(t *testing.T) {
	r := newRig(t, "generic").start(willing("3"))
	r.hear(0, lldpdu(1, 120, etsTLV))
	for range 600 {
		r.arrive(1, tagged(2, 1000))
		r.arrive(1, tagged(6, 1000))
	}
	r.idle(500 * time.Microsecond)
	small, large := r.port(0).QueueStats(0).Sent.Frames, r.port(0).QueueStats(1).Sent.Frames
	if share := 100 * large / (small + large); share < 70 || share > 80 {
		t.Errorf("queues 0 and 1 sent %d and %d frames, want 25%% and 75%%", small, large)
	}
}

func TestRecommendationThatSplitsAClassIsIgnored(t *testing.T) {
	r := newRig(t, "generic").start(`
maps: {pcp-to-class: {one: {0..7: 0}}}
ports: {all: {maps: {pcp-to-class: one}, dcbx: {willing-ets: true}}}`)
	r.hear(0, lldpdu(1, 120, etsTLV))
	equal(t, "adopted and calls", []any{r.agent.Status("eth1").DCBX.ETSAdopted, r.calls}, []any{false, 0})
	r.wantLogged(1, agent.DCBX, "class 0 in two queues")
}

func TestTwoWillingPortsTakeTheLowerAddressesPriorities(t *testing.T) {
	low, high := newRigOf(t, "generic", 1, ports...).start(willing("3")), newRigOf(t, "generic", 2, ports...).start(willing("4"))
	for range 10 {
		fromLow, fromHigh := low.said(0), high.said(0)
		low.hear(0, fromHigh)
		high.hear(0, fromLow)
		low.run(time.Second)
		high.run(time.Second)
	}
	equal(t, "priorities and calls", []any{low.pfc(0), high.pfc(0), low.calls, high.calls}, []any{bits(3), bits(3), 0, 1})
}

func TestOfferThatDoesNotFitIsDeclinedAlone(t *testing.T) {
	const text = `cn: {priorities: {5: {}}}
ports: {all: {vlans: {tagged: [1]}, cable: 200m, pfc: {priorities: 3}, dcbx: {willing-pfc: true}}}`
	r := newRig(t, "generic\nmemory: 1MB").start(text)
	greedy := lldpdu(1, 120, readyTLV, pfcTLV(0, 1, 2, 3, 4, 5, 6, 7))
	r.arrive(0, greedy)
	r.hear(1, lldpdu(2, 120, pfcTLV(4)))
	for i := range byte(20) {
		r.hear(0, bytes.Replace(greedy, []byte{6, 2, 0, 120}, []byte{6, 2, 0, 100 + i}, 1))
		r.run(time.Second)
	}
	equal(t, "priorities, mode and calls", []any{r.pfc(0), r.pfc(1), r.mode(0), r.calls}, []any{bits(3), bits(4), "interior-ready", 1})
	equal(t, "mismatch", r.agent.Status("eth1").DCBX.PFCMismatch, true)
	r.wantLogged(1, agent.DCBX, "declined")
	r.handOver(text)
	r.hear(0, lldpdu(1, 120, pfcTLV(2)))
	equal(t, "a later offer", r.pfc(0), bits(2))
}
