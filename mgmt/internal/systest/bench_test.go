package systest_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/weir-nos/weir/hal"
	"github.com/weir-nos/weir/sai"
)

var sixtyFourPorts = sai.Options{Settings: map[string]string{"ports": "64"}}

// fullConfig gives each of 64 ports PFC on two priorities, and each of their
// eight queues a WRED profile, a buffer profile and a weight. Cables differ, and so headroom does.
func fullConfig(roceMin string) string {
	var b strings.Builder
	fmt.Fprintf(&b, `
wred:
  roce: {min: %s, max: 1500KB, ecn: true}
  bulk: {min: 300KB, max: 900KB, probability: 10%%}
maps:
  dscp-to-class:
    fabric: {26: 3, 34: 4, 48: 6}
buffers:
  pools:
    ingress: {direction: ingress, share: 40%%}
    lossless: {direction: ingress, share: 60%%}
    egress: {direction: egress}
  profiles:
    lossless: {pool: lossless, reserved: 4KB, alpha: 1/4}
    lossy: {pool: ingress, alpha: 2}
    queue: {pool: egress, reserved: 2KB, alpha: 1}
    roce: {pool: egress, alpha: unlimited}
ports:
  all:
    trust: dscp
    maps: {dscp-to-class: fabric}
    pfc: {priorities: [3, 4]}
    groups: {0..2: lossy, 3..4: lossless, 5..7: lossy}
    queues:
`, roceMin)
	for q := range 8 {
		wred, buffer := "bulk", "queue"
		if q == 3 || q == 4 {
			wred, buffer = "roce", "roce"
		}
		fmt.Fprintf(&b, "      %d: {wred: %s, buffer: %s, weight: %d}\n", q, wred, buffer, 5+q)
	}
	for port := 1; port <= 64; port++ {
		fmt.Fprintf(&b, "  eth%d: {cable: %dm, vlans: {tagged: [100]}}\n", port, 3+port%8*5)
	}
	return b.String()
}

// counting counts the operations that reach a driver.
type counting struct {
	sai.Driver
	ops int
}

func (c *counting) Apply(ctx context.Context, ops []sai.Op) (int, error) {
	c.ops += len(ops)
	return c.Driver.Apply(ctx, ops)
}

func eachWay(b *testing.B, run func(*testing.B, *counting)) {
	b.Helper()
	b.Run("plugin", func(b *testing.B) { run(b, &counting{Driver: openPlugin(b, "sim", sixtyFourPorts)}) })
	b.Run("in-process", func(b *testing.B) { run(b, &counting{Driver: openSim(b, sixtyFourPorts)}) })
}

// BenchmarkFullConfig takes the config from its text to an empty chip, under a new agent.
func BenchmarkFullConfig(b *testing.B) {
	text := fullConfig("150KB")
	eachWay(b, func(b *testing.B, d *counting) {
		b.Helper()
		for b.Loop() {
			must(b, commit(b, newAgent(b, d), text))
			b.StopTimer()
			empty(b, d.Driver)
			b.StartTimer()
		}
		b.ReportMetric(float64(d.ops)/float64(b.N), "writes/op")
	})
}

func empty(tb testing.TB, d sai.Driver) {
	tb.Helper()
	chip, err := hal.Open(tb.Context(), d)
	must(tb, err)
	must(tb, chip.Commit(tb.Context(), sai.State{}, nil))
}

// BenchmarkWREDChange commits the whole config again, from its text, with one threshold changed.
func BenchmarkWREDChange(b *testing.B) {
	texts := []string{fullConfig("200KB"), fullConfig("150KB")}
	eachWay(b, func(b *testing.B, d *counting) {
		b.Helper()
		a := newAgent(b, d)
		must(b, commit(b, a, texts[1]))
		d.ops = 0
		for i := 0; b.Loop(); i++ {
			must(b, commit(b, a, texts[i%2]))
		}
		b.ReportMetric(float64(d.ops)/float64(b.N), "writes/op")
	})
}

// The benchmarks measure what they say, and the boundary changes nothing.
func TestFullConfig(t *testing.T) {
	t.Parallel()
	remote, local := &counting{Driver: openPlugin(t, "sim", sixtyFourPorts)}, openSim(t, sixtyFourPorts)
	a := newAgent(t, remote)
	must(t, commit(t, a, fullConfig("150KB")))
	remote.ops = 0
	must(t, commit(t, a, fullConfig("200KB")))
	if remote.ops != 1 {
		t.Errorf("one WRED change took %d writes", remote.ops)
	}

	must(t, commit(t, newAgent(t, local), fullConfig("200KB")))
	held, queues := read(t, remote), 0
	wantState(t, "through the plugin", held, read(t, local))
	for _, o := range held {
		if q, ok := o.(sai.Queue); ok && q.WRED != "" && q.Scheduler != "" && q.Profile.Name != "" && sai.Get[sai.Port](held, q.ID.Port).SendPFC != 0 {
			queues++
		}
	}
	if queues != 64*8 {
		t.Errorf("%d queues are fully configured", queues)
	}
}
