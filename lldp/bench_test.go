package lldp_test

import (
	"testing"

	"github.com/weir-nos/weir/lldp"
)

// BenchmarkNewPort brings up a port with one neighbour. Its bytes per
// operation are an upper bound on what such a port holds.
func BenchmarkNewPort(b *testing.B) {
	local, frame := everything(), frameOf(everything())
	b.ReportAllocs()
	for b.Loop() {
		p := lldp.NewPort(mac(1), lldp.DefaultConfig())
		p.SetLink(0, true)
		if err := p.SetLocal(0, local); err != nil {
			b.Fatal(err)
		}
		p.Receive(0, frame)
	}
}

func BenchmarkRefresh(b *testing.B) {
	p, frame := idleBench(b), frameOf(everything())
	b.ReportAllocs()
	for b.Loop() {
		p.Receive(p.now, frame)
	}
}
