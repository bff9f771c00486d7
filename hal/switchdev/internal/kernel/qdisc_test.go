//go:build linux

package kernel

import (
	"fmt"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/weir-nos/weir/sai/units"
)

func TestQdiscsAreAsTcSendsThem(t *testing.T) {
	ets := "08000100 65747300 6c000280 05000100 08000000 05000200 06000000 14000380 08000400 dc050000 08000400 e8030000 44000580"
	for band := 7; band >= 0; band-- {
		ets += fmt.Sprintf(" 05000600 %02x000000", band)
	}
	red := "08000100 72656400 30010200 14000100 80841e00 f0490200 60e31600 01190000 04010200" + zeros(255) +
		"1f 08000300 cccccc0c 0c000400 09000000 0f000000"
	const header = "00000000 07000000 00000100 ffffffff 00000000 "
	for body, d := range map[string]Discipline{
		ets: Bands{Strict: 6, Quanta: [8]uint32{6: 1500, 7: 1000}, BandOf: [8]uint8{7, 6, 5, 4, 3, 2, 1, 0}},
		red: RED{Limit: 2000000, Min: 150000, Max: 1500000, Weight: 1, MaxP: MaxP(5 * units.Percent), Flags: REDMark | REDNoDrop},
	} {
		must(t, fake(t, 36, 0x504, header+body).SetQdisc(7, Qdisc{Handle: 1 << 16, Parent: Root, Discipline: d}))

		all, err := fake(t, 38, unix.NLM_F_DUMP, zeros(20)+"04000a00", header+body+"05000c00 01000000", header+body).Qdiscs()
		must(t, err)
		if got := all[7]; len(got) != 2 || !d.HeldAs(got[0].Discipline) || !got[0].Offloaded || got[1].Offloaded {
			t.Errorf("%s reads back as %+v", d.Kind(), got)
		}
	}
}

func TestMlxswRoundsMaxPBackToTheSamePercent(t *testing.T) {
	for percent := range uint64(101) {
		maxP := uint64(MaxP(units.Fraction(percent) * units.Percent))
		if got := (maxP*100 + 1<<32 - 1) >> 32; got != max(percent, 1) {
			t.Errorf("%d%% is %#x, which mlxsw takes as %d%%", percent, maxP, got)
		}
	}
}

func TestABucketIsComparedByItsTime(t *testing.T) {
	want := TBF{BytesPerSecond: 1e6, Burst: 6400}
	for ticks, same := range map[uint32]bool{100000: true, 99999: true, 99990: false, 200000: false} {
		if want.HeldAs(TBF{BytesPerSecond: 1e6, ticks: ticks}) != same {
			t.Errorf("whether 6.4 ms is %d ticks should be %v", ticks, same)
		}
	}
}
