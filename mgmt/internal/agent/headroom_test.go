package agent_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/weir-nos/weir/mgmt/internal/agent"
	"github.com/weir-nos/weir/sai"
	"github.com/weir-nos/weir/sai/units"
)

func TestHeadroomByHand(t *testing.T) {
	// In 2 x 0.5 us + 1 us, 100G carries 25000 bytes. The frame in the way and the
	// pause add 1522 + 20 + 64 + 20, which makes 26626.
	link := agent.Link{Speed: 100 * units.Gbps, MTU: 1500, Delay: 500 * units.Nanosecond, PeerDelay: units.Microsecond}
	for buffer, want := range map[sai.BufferCapabilities]units.Bytes{
		{Cell: 256}:                   (317 + 2*6) * 256,   // 317 frames of 64 bytes
		{Cell: 96}:                    (228*2 + 2*16) * 96, // 228 of 97 bytes
		{Cell: 208, CellOverhead: 64}: (162*2 + 2*8) * 208, // 162 of 145 bytes
	} {
		equal(t, fmt.Sprint("cells of ", buffer.Cell), link.Headroom(&buffer), want)
	}
}

func TestHeadroomHoldsFramesOfEverySize(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var (
			gbps, mtu      = rapid.Int64Range(1, 800).Draw(t, "Gb/s"), rapid.Int64Range(576, 9216).Draw(t, "MTU")
			cable, peer    = rapid.Int64Range(0, 10000).Draw(t, "cable, ns"), rapid.Int64Range(0, 5000).Draw(t, "peer, ns")
			cell, overhead = rapid.Int64Range(64, 256).Draw(t, "cell"), rapid.Int64Range(0, 64).Draw(t, "overhead")
		)
		takes := func(size int64) int64 { return (size + overhead + cell - 1) / cell * cell }
		longest := mtu + 22
		window := (longest + 20) + (64 + 20) + ((2*cable+peer)*gbps+7)/8
		var worst int64
		for size := int64(64); size <= longest; size++ {
			// One frame fills the group, whole ones follow, and a last begins as the window ends.
			worst = max(worst, takes(longest)+window/(size+20)*takes(size)+takes(longest))
		}
		link := agent.Link{
			Speed: units.Rate(gbps) * units.Gbps, MTU: units.Bytes(mtu),
			Delay: units.Duration(cable) * units.Nanosecond, PeerDelay: units.Duration(peer) * units.Nanosecond,
		}
		got := int64(link.Headroom(&sai.BufferCapabilities{Cell: units.Bytes(cell), CellOverhead: units.Bytes(overhead)}))
		if got < worst || got > worst+4*cell {
			t.Fatalf("headroom is %d, and the worst size takes %d", got, worst)
		}
	})
}

func TestSONiCsHeadroom(t *testing.T) {
	// At 100G over 5 m, 9100 + 631.3 + 819.2 + 394 x 64 = 35766.5 bytes are in flight.
	for _, c := range []struct {
		chip, cable, mix string
		want             units.Bytes
	}{
		{"spectrum", "5m", "", 72704},
		{"spectrum", "300m", "", 147456},
		{"spectrum3", "5m", "", 108544},                           // 1024 + 3 x 35766.5
		{"spectrum", "5m", "small-frames: 50%", 41984},            // 1024 + (1 + 64/544) x 35766.5
		{"spectrum3", "5m", "small-frames: 0%, mtu: 4096", 41984}, // 4096 + (1 + 2 x 64/4096) x 35766.5
	} {
		r := newRig(t, c.chip)
		s := r.commit(fmt.Sprintf("buffers: {sonic-headroom: {%s}}\nports: {eth1: {cable: %s, pfc: {priorities: 3}}}", c.mix, c.cable))
		equal(t, fmt.Sprint(c), groupProfile(s, "eth1", 3).XOFF, c.want.RoundUp(r.chip.Profile().Cell))
	}
}

// Field report 6: another system logged a line, and gave the port no profile.
func TestLinkWithNoTableRowGetsComputedHeadroom(t *testing.T) {
	link := func(speed string) string {
		return "buffers: {profiles: {p: {lookup: {100G: {300m: {headroom: 144000}}}}}}\n" +
			"ports:\n  eth1: {pfc: {priorities: 3}, groups: {3: {buffer: p}}, speed: " + speed + ",\n    cable: 300m}"
	}
	r := newRig(t, "spectrum3\nport-headroom: 384KiB")
	equal(t, "from the table", groupProfile(r.commit(link("100G")), "eth1", 3).XOFF, 144000)

	warnings, err := r.try(link("10G"))
	if err != nil || len(warnings) != 1 || !strings.Contains(warnings[0].Error(), "no row for 10G over 300m") {
		t.Fatal(warnings, err)
	}
	// 9142 + 84 + 3750 on the cable + 67 quanta are 17264 bytes, or 105 frames of 145.
	equal(t, "computed", groupProfile(r.state(), "eth1", 3).XOFF, (105*2+2*64)*144)
	// At 400G, 9142 + 84 + 150000 + 905 quanta are 217146 bytes, or 1317 such frames.
	r.refuses(link("400G"), "4: ports.eth1.cable", fmt.Sprintf("needs %d bytes, and spectrum3 has 393216", (1317*2+2*64)*144))
}
