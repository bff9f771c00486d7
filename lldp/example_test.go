package lldp_test

import (
	"fmt"
	"log"
	"time"

	"github.com/weir-nos/weir/lldp"
	"github.com/weir-nos/weir/sai/units"
)

// A switch announces itself once and falls silent. A listening host forgets it
// when the TTL runs out.
func Example() {
	torMAC, hostMAC := units.MAC{2, 0, 0, 0, 0, 1}, units.MAC{2, 0, 0, 0, 0, 2}
	tor := lldp.NewPort(torMAC, lldp.DefaultConfig())
	host := lldp.NewPort(hostMAC, lldp.Config{Receive: true})

	var now time.Duration
	tor.SetLink(now, true)
	host.SetLink(now, true)
	if err := tor.SetLocal(now, lldp.PDU{Chassis: lldp.ChassisMAC(torMAC), Port: lldp.PortName("eth1")}); err != nil {
		log.Fatal(err)
	}
	host.Receive(now, tor.Transmit(now))

	for ; now != lldp.Never; now = host.Deadline() {
		host.Advance(now)
		for _, c := range host.Changes() {
			fmt.Println(now, c.Chassis, c.Port, c.Cause)
		}
	}
	// Output:
	// 0s 02:00:00:00:00:01 eth1 added
	// 2m1s 02:00:00:00:00:01 eth1 expired
}

func ExamplePDU_Find() {
	var pdu lldp.PDU
	err := pdu.UnmarshalBinary([]byte{
		0x02, 0x04, 7, 't', 'o', 'r', // Chassis ID
		0x04, 0x05, 5, 'e', 't', 'h', '1', // Port ID
		0x06, 0x02, 0, 121, // TTL
		0xfe, 0x06, 0x00, 0x80, 0xc2, 8, 0x28, 0x08, // congestion notification
		0x00, 0x00, // End
	})
	if err != nil {
		log.Fatal(err)
	}
	if info, ok := pdu.Find(lldp.IEEE8021, 8); ok {
		fmt.Printf("%v %v: CNPVs %08b, ready %08b\n", pdu.Chassis, pdu.Port, info[0], info[1])
	}
	// Output: tor eth1: CNPVs 00101000, ready 00001000
}
