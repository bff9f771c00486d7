package dcbx_test

import (
	"fmt"

	"github.com/weir-nos/weir/lldp"
	"github.com/weir-nos/weir/lldp/dcbx"
	"github.com/weir-nos/weir/sai/units"
)

// A willing NIC learns from its switch which priority is lossless, and that RoCEv2 belongs on it.
func ExampleNegotiate() {
	tor := dcbx.TLVs{
		PFC:  &dcbx.PFC{Capacity: 8, Enabled: units.SetOf(3)},
		Apps: []dcbx.App{{Selector: dcbx.UDP, Protocol: 4791, Priority: 3}},
	}
	neighbours := []lldp.Neighbour{{PDU: lldp.PDU{Org: tor.Encode()}, Source: units.MAC{2, 0, 0, 0, 0, 1}}}

	nic := dcbx.TLVs{PFC: &dcbx.PFC{Willing: true, Capacity: 8}}
	r := dcbx.Negotiate(nic, units.MAC{2, 0, 0, 0, 0, 2}, neighbours)
	fmt.Println(r.PFCAdopted, r.PFC.Has(3), r.Apps)
	// Output: true true [{udp 4791 3}]
}

func ExampleShares() {
	fmt.Println(dcbx.Shares([8]uint8{0: 1, 3: 4, 4: 1}))
	// Output: [17 0 0 67 16 0 0 0]
}
