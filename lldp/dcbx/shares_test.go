package dcbx_test

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/weir-nos/weir/lldp/dcbx"
)

func TestShares(t *testing.T) {
	for _, c := range []struct{ weights, want [8]uint8 }{
		{},
		{[8]uint8{5: 1}, [8]uint8{5: 100}},
		{[8]uint8{0, 1, 1, 1}, [8]uint8{0, 34, 33, 33}},
		{[8]uint8{1, 2, 4}, [8]uint8{14, 29, 57}},
		{[8]uint8{1, 255}, [8]uint8{0, 100}},
		{[8]uint8{255, 255, 255, 255, 255, 255, 255, 255}, [8]uint8{13, 13, 13, 13, 12, 12, 12, 12}},
	} {
		equal(t, "shares", dcbx.Shares(c.weights), c.want)
	}
}

func TestSharesTotal100AndAreWithinAPoint(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		weights := rapid.Make[[8]uint8]().Filter(func(w [8]uint8) bool { return w != [8]uint8{} }).Draw(t, "weights")
		shares := dcbx.Shares(weights)
		var weight, total float64
		for i := range weights {
			weight += float64(weights[i])
			total += float64(shares[i])
		}
		for i := range weights {
			if total != 100 || math.Abs(float64(shares[i])-100*float64(weights[i])/weight) >= 1 {
				t.Fatalf("the shares are %v", shares)
			}
		}
	})
}
