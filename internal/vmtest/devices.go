package vmtest

import _ "embed" // for the module's source

//go:embed testdata/weirtest.c
var devicesModule string

// WithDevices returns a machine that has a switch with the ports sw1 to sw3, a NIC
// with nic1 and nic2, the modules that the switchdev driver uses, and iproute2.
func WithDevices() Machine {
	return Machine{
		Modules:  []string{"veth", "bridge", "8021q", "sch_ets", "sch_red", "sch_tbf", "sch_ingress", "cls_flower", "act_skbedit", "act_vlan", "act_gact"},
		Sources:  map[string]string{"weirtest": devicesModule},
		Programs: []string{"ip", "tc", "dcb", "devlink", "bridge"},
	}
}
