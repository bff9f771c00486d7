package agent_test

import (
	"testing"

	"github.com/weir-nos/weir/sai"
	"github.com/weir-nos/weir/sai/units"
)

// roundChip makes the arithmetic easy.
const roundChip = "generic\nmemory: 10MB\ncell: 100B"

func TestPoolSizes(t *testing.T) {
	const lossless = "\nports: {all: {pfc: {priorities: 3}, headroom: 1MB}}"
	type sizes = map[string][2]units.Bytes // the size and the shared headroom, in KB
	for name, c := range map[string]struct {
		chip, config string
		want         sizes
	}{
		"built in":             {"", "", sizes{"ingress": {10000}, "egress": {10000}}},
		"what headroom leaves": {"", lossless, sizes{"ingress": {8000}, "egress": {10000}}},
		"holding reserves":     {"\npool-holds-reserves: true", lossless, sizes{"ingress": {10000}, "egress": {10000}}},
		"shares": {
			"", "buffers: {pools: {a: {direction: ingress, share: 25%}, b: {direction: egress, share: 25%}}}" + lossless,
			sizes{"a": {2000}, "b": {2500}},
		},
		"a queue's reserve": {
			"", "buffers: {profiles: {p: {reserved: 500KB}}}\nports: {all: {queues: {0: {buffer: p}}}}",
			sizes{"ingress": {9000}, "egress": {10000}},
		},
		"shared headroom": {
			"", "buffers: {pools: {a: {direction: ingress, shared-headroom: 300KB}}}" + lossless, sizes{"a": {9700, 300}, "egress": {10000}},
		},
		"oversubscription": {
			"", "buffers: {pools: {a: {direction: ingress, size: 1MB, oversubscription: 4}}}" + lossless, sizes{"a": {1000, 500}, "egress": {10000}},
		},
	} {
		got := sizes{}
		for _, o := range newRig(t, roundChip+c.chip).commit(c.config) {
			if p, ok := o.(sai.BufferPool); ok {
				got[p.ID.Name] = [2]units.Bytes{p.Size / units.KB, p.XOFFSize / units.KB}
			}
		}
		equal(t, name, got, c.want)
	}
}

func TestDefaultPoolIsTheNamesakeOrElseTheLargest(t *testing.T) {
	for small, want := range map[string]string{"ingress": "ingress", "a": "big", "z": "big"} {
		s := newRig(t, roundChip).commit("buffers: {pools: {big: {direction: ingress, share: 50%}, " + small + ": {direction: ingress, size: 1MB}}}")
		equal(t, "beside "+small, groupProfile(s, "eth1", 0).ID.Pool.Name, want)
	}
}

// A lossless frame is held back at ingress and a lossy one at egress, even if it leaves by a port without PFC.
func TestDefaultThresholds(t *testing.T) {
	s := newRig(t, roundChip).commit("ports: {eth2: {mtu: 1478, headroom: 50KB, pfc: {priorities: 3}}}")
	lossless := groupProfile(s, "eth2", 3)
	equal(t, "lossless group", lossless, sai.BufferProfile{ID: lossless.ID, Reserved: 50000, XOFF: 50000, XONOffset: 3000})
	equal(t, "modes",
		[]sai.ThresholdMode{lossless.ID.Mode, queue(s, 3).Profile.Mode, groupProfile(s, "eth2", 0).ID.Mode, queue(s, 0).Profile.Mode},
		[]sai.ThresholdMode{sai.Dynamic, sai.Static, sai.Static, sai.Dynamic})
}

func TestPercentThresholdsFollowEachQueuesDepth(t *testing.T) {
	s := newRig(t, roundChip).commit(`
wred: {w: {min: 10%, max: 50%}}
buffers:
  pools: {egress: {direction: egress, size: 5MB}}
  profiles: {a: {alpha: 4}, b: {limit: 1MB, reserved: 100KB}, c: {limit: 9MB}, d: {alpha: unlimited}}
ports:
  eth1: {queues: {0: {wred: w}, 1: {wred: w, buffer: a}, 2: {wred: w, buffer: b}, 3: {wred: w, buffer: c}, 4: {wred: w, buffer: d}}}`)
	for i, deepest := range []units.Bytes{2500000, 4000000, 1100000, 5000000, 10000000} {
		equal(t, "curve", sai.Get[sai.WRED](s, queue(s, units.Queue(i)).WRED).Red,
			sai.Curve{Drop: true, Min: deepest / 10, Max: deepest / 2, Probability: units.Whole})
	}
}
