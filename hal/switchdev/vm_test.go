//go:build linux

package switchdev_test

import (
	"testing"

	"github.com/weir-nos/weir/hal/switchdev"
	"github.com/weir-nos/weir/internal/vmtest"
	"github.com/weir-nos/weir/sai"
	"github.com/weir-nos/weir/sai/saitest"
)

// TestInVM has every test that changes a kernel. The guest has the interfaces of testdata/weirtest.c.
func TestInVM(t *testing.T) {
	if !vmtest.Enter(t, vmtest.Machine{
		Modules:  []string{"veth", "bridge", "8021q", "sch_ets", "sch_red", "sch_tbf"},
		Sources:  []string{"testdata/weirtest.c"},
		Programs: []string{"ip", "tc", "dcb", "devlink", "bridge"},
	}) {
		return
	}
	run(t, "sysctl -w net.ipv6.conf.all.forwarding=1")
	t.Run("conformance/switch", func(t *testing.T) {
		saitest.Test(t, saitest.Config{Open: switchdev.Open, Options: sai.Options{Ports: switchPorts}})
	})
	t.Run("conformance/nic", func(t *testing.T) {
		saitest.Test(t, saitest.Config{Open: switchdev.Open, Options: sai.Options{Ports: nicPorts}})
	})
	t.Run("switch", testSwitch)
	t.Run("nic", testNIC)
	t.Run("offload", testOffload)
	t.Run("read-back", testReadBack)
	t.Run("breakout", testBreakout)
	t.Run("marking", testMarking)
	t.Run("bridging", testBridging)
	t.Run("routing", testRouting)
	t.Run("others", testOthers)
	t.Run("events", testEvents)
	t.Run("restart", testRestart)
}
