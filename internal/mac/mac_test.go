package mac

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/weir-nos/weir/internal/wire"
	"github.com/weir-nos/weir/sai/units"
)

func TestPaceIsExactAtStandardSpeeds(t *testing.T) {
	for _, mbps := range []units.Rate{10, 100, 1000, 2500, 5000, 10_000, 25_000, 40_000, 50_000, 100_000, 200_000, 400_000, 800_000} {
		for _, size := range []int32{64, 65, 1518, wire.MaxFrame} {
			want := units.Duration(size+20) * 8_000_000 / units.Duration(mbps)
			if got := PaceOf(mbps * units.Mbps).Frame(&wire.Frame{Size: size}); got != want {
				t.Errorf("%d bytes at %d Mb/s take %v, want %v", size, mbps, got, want)
			}
		}
	}
}

func TestPaceIsNeverFastAndBarelySlow(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rate := units.Rate(rapid.Int64Range(1e3, 800e9).Draw(t, "rate"))
		n := units.Bytes(rapid.Int64Range(0, int64(wire.MaxQuanta.Bytes())).Draw(t, "bytes"))
		if late := PaceOf(rate).Bytes(n) - rate.Time(n); late < 0 || late > units.Duration(n/1024+1) {
			t.Fatalf("late by %d ps", late)
		}
	})
}

func TestResponseTime(t *testing.T) {
	for speed, bitTimes := range map[units.Rate]units.Duration{
		units.Gbps: 1024, 10 * units.Gbps: 67 * 512, 20 * units.Gbps: 80 * 512, 100 * units.Gbps: 394 * 512, 400 * units.Gbps: 905 * 512,
	} {
		if got, want := ResponseTime(speed), bitTimes*units.Second/units.Duration(speed); got != want {
			t.Errorf("%v: got %v, want %v", speed, got, want)
		}
	}
}
