package cnd_test

import (
	"fmt"

	"github.com/weir-nos/weir/cnd"
	"github.com/weir-nos/weir/sai/units"
)

// A port runs CNPVs 3 and 5, and its neighbour only 5.
func ExampleDecide() {
	bridge := cnd.Component{CNPVs: units.SetOf(3, 5)}
	peer := cnd.Peer{Presence: cnd.Speaks, TLV: cnd.TLV{CNPV: units.SetOf(5), Ready: units.SetOf(5)}}
	defenses := cnd.Decide(&bridge, &cnd.Port{}, peer)
	for p := range bridge.CNPVs.All() {
		fmt.Printf("%d: %v, since %v\n", p, defenses[p].Mode, defenses[p].Reason)
	}
	fmt.Println("3 is remapped to", defenses[3].Alternate)
	fmt.Println("ready before the chip confirms:", defenses.TLV(0).Ready)
	fmt.Println("ready after:", defenses.TLV(defenses.Inside()).Ready)
	// Output:
	// 3: edge, since the neighbour does not run this priority as a CNPV
	// 5: interior-ready, since the neighbour is ready
	// 3 is remapped to 2
	// ready before the chip confirms: []
	// ready after: [5]
}
