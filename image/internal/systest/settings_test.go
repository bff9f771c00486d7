//go:build system && linux

package systest_test

import (
	"testing"

	"github.com/weir-nos/weir/image/internal/imagetest"
)

// TestASlipInTheSettingsCostsNothing is also the boot with the driver switchdev, under which the guest's kernel forwards.
func TestASlipInTheSettingsCostsNothing(t *testing.T) {
	begin(t, "debugfs", "ping")
	const good = "driver: switchdev\noptions: {software-qdiscs: true}\n"
	r := newRig(t)
	r.provision(good)
	r.powerOn("--direct", "--disk", r.disk, r.tap("tap1"), r.tap("tap2"))
	r.awaitBoot()
	h1, _ := r.host("tap1", "10.0.0.1/24"), r.host("tap2", "10.0.0.2/24")
	r.apply("ports: {eth1..2: {}}")
	works := func() {
		t.Helper()
		r.awaitPing(h1, "10.0.0.2")
		imagetest.Shows(t, r.ssh("weir show system"), "switchdev")
		if kept := r.ssh("cat /config/system.yaml.good"); kept != good {
			t.Fatalf("the good copy is %q", kept)
		}
	}
	works()
	r.noComplaint()

	for slip, complaints := range map[string][]string{
		"management: {port: eth9}\n":                   {`there is no NIC "eth9"; the machine has eth0 (`},
		"options: {unknown: setting}\nwatchdog: 10s\n": {"the daemon ended", "did not become ready"},
	} {
		r.feed(slip, "cat >/config/system.yaml")
		r.Type("reboot\n")
		r.Await("weir: rebooting")
		imagetest.Shows(t, r.awaitBoot(), append(complaints, "the last that worked apply")...)
		works()
	}
}
