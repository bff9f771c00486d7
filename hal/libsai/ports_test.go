//go:build linux && (amd64 || arm64)

package libsai

import (
	"net/netip"
	"testing"

	"github.com/weir-nos/weir/sai"
	"github.com/weir-nos/weir/sai/units"
)

func TestPort(t *testing.T) {
	r := newRig(t)
	p := plain("eth3")
	r.put(p)
	r.Trace()
	old := p
	p.Speed, p.FEC, p.AutoNeg, p.MaxFrame, p.Stopped = 100*units.Gbps, sai.FECFireCode, sai.AutoNegOn, 9122, true
	p.SendPFC, p.ObeyPFC = units.SetOf(3, 4), units.SetOf(3, 4)
	if err := r.apply(old, p); err != nil {
		t.Fatal(err)
	}
	r.wrote("set port8-11 ADMIN_STATE=0", "set port8-11 AUTO_NEG_MODE=1", "set port8-11 SPEED=100000", "set port8-11 FEC_MODE=2",
		"set port8-11 MTU=9122", "set port8-11 PRIORITY_FLOW_CONTROL=24", "set port8-11 PKT_TX_ENABLE=0", "set port8-11 ADMIN_STATE=1")

	r.chip.Forget()
	p.ObeyPFC = units.AllPriorities
	r.put(p)
	r.wrote("set port8-11 PRIORITY_FLOW_CONTROL_MODE=1", "set port8-11 PRIORITY_FLOW_CONTROL_TX=24", "set port8-11 PRIORITY_FLOW_CONTROL_RX=255")

	// The platform's own FEC is Reed-Solomon.
	p.SendPFC, p.ObeyPFC, p.Pause, p.FEC, p.AutoNeg = 0, 0, sai.ObeyPause, sai.FECDefault, sai.AutoNegDefault
	r.put(p)
	r.holds("port8-11 SPEED=100000 ADMIN_STATE=1 FEC_MODE=1 MTU=9122 PKT_TX_ENABLE=0 GLOBAL_FLOW_CONTROL_MODE=2 PRIORITY_FLOW_CONTROL_RX=255")
	r.remove(p.ID)
	r.holds("port8-11 SPEED=40000 FEC_MODE=1 PRIORITY_FLOW_CONTROL_RX=255")

	p.Speed = 1500 * units.Kbps
	refused(t, r.apply(nil, p), sai.ErrInvalid, "whole number of Mb/s")
}

func TestBreakout(t *testing.T) {
	r := newRig(t)
	r.put(plain("eth2"))
	r.Trace()
	a, b := plain("a"), plain("b")
	a.Lanes, a.Speed, b.Lanes, b.Speed = sai.LanesOf(4, 5), 50*units.Gbps, sai.LanesOf(7), 25*units.Gbps
	delete(r.state, sai.PortKey("eth2"))
	r.put(a, b, sai.Queue{ID: sai.QueueKey{Port: "b", Index: 5}, Recovery: sai.RecoverDropping})
	r.holds("port4-5 SPEED=50000 ADMIN_STATE=1 FEC_MODE=1", "port7-7 SPEED=25000 ADMIN_STATE=1 FEC_MODE=1", "port7-7/queue5 PFC_DLR_INIT=1")
	same(t, "the whole port", []string{}, r.called("port4-7"))
	r.told(r.Link("port7-7", true, 1), sai.LinkEvent{Port: "b", Up: true})

	clear(r.state)
	r.put(plain("eth2"))
	r.holds("port4-7 SPEED=40000 ADMIN_STATE=1 FEC_MODE=1")
	same(t, "the parts", []string{}, append(r.called("port4-5"), r.called("port7-7")...))
	same(t, "the event", sai.LinkEvent{Port: "b"}, r.next())
}

var hostMAC = units.MAC{2, 0, 0, 0, 0, 0xaa}

func TestBridging(t *testing.T) {
	r := newRig(t)
	p := plain("eth1")
	p.PVID = 10
	r.put(p, sai.VLAN{ID: 10}, sai.VLAN{ID: 1, Learning: true}, member(10, "eth1", false), member(1, "eth1", true),
		sai.Switch{RouterMAC: r.caps.MAC, FDBAgeing: 300*units.Second + 1, ECMPSeed: 7})
	// A learned address gives way to a static one.
	r.told(r.Learn("port0-3", 10, (*[6]byte)(&hostMAC)), sai.FDBEvent{VLAN: 10, MAC: hostMAC, Port: "eth1", Present: true})
	r.put(sai.FDBEntry{ID: sai.FDBEntryKey{VLAN: 10, MAC: hostMAC}, Member: sai.VLANMemberKey{VLAN: 10, Port: "eth1"}})
	const bridgePort = "<BRIDGE_PORT TYPE=0 PORT_ID=port0-3 ADMIN_STATE=1 INGRESS_FILTERING=1>"
	r.holds("switch SRC_MAC_ADDRESS=02:00:00:00:00:01 FDB_AGING_TIME=301 ECMP_DEFAULT_HASH_SEED=7",
		"port0-3 SPEED=40000 ADMIN_STATE=1 FEC_MODE=1 PORT_VLAN_ID=10",
		"VLAN_MEMBER VLAN_ID=<VLAN VLAN_ID=10 LEARN_DISABLE=1> BRIDGE_PORT_ID="+bridgePort,
		"VLAN_MEMBER VLAN_ID=vlan1 BRIDGE_PORT_ID="+bridgePort+" VLAN_TAGGING_MODE=1",
		"fdb/10/02:00:00:00:00:aa TYPE=1 BRIDGE_PORT_ID="+bridgePort)
}

func via(k sai.PortKey, address string) sai.NeighbourKey {
	return sai.NeighbourKey{Interface: sai.RouterInterfaceKey{Port: k}, Address: netip.MustParseAddr(address)}
}

func prefix(text string) sai.RouteKey { return sai.RouteKey{Prefix: netip.MustParsePrefix(text)} }

func TestRouting(t *testing.T) {
	r := newRig(t)
	routed, bridged := plain("eth1"), plain("eth2")
	routed.MaxFrame, bridged.MaxFrame = 9122, 4022
	v4, v6, vlan := via("eth1", "10.0.0.2"), via("eth1", "fd00::2"), sai.RouterInterfaceKey{VLAN: 20}
	r.put(routed, bridged, sai.VLAN{ID: 20, Learning: true}, member(20, "eth2", true), sai.Switch{RouterMAC: units.MAC{2, 0, 0, 0, 0, 9}},
		sai.RouterInterface{ID: v4.Interface}, sai.RouterInterface{ID: vlan},
		sai.Neighbour{ID: v4, MAC: hostMAC}, sai.Neighbour{ID: v6, MAC: hostMAC}, sai.NextHopGroup{ID: "g", Members: []sai.NeighbourKey{v4}},
		sai.Route{ID: prefix("10.1.0.0/20"), Attached: vlan}, sai.Route{ID: prefix("10.0.0.1/32"), Action: sai.RouteToCPU},
		sai.Route{ID: prefix("0.0.0.0/0"), Group: "g"}, sai.Route{ID: prefix("fd01::/36"), Via: v6}, sai.Route{ID: prefix("10.9.0.0/16"), Action: sai.RouteDrop})
	const port = "<ROUTER_INTERFACE VIRTUAL_ROUTER_ID=router TYPE=0 PORT_ID=port0-3 SRC_MAC_ADDRESS=02:00:00:00:00:09 MTU=9122 NEIGHBOR_MISS_PACKET_ACTION=0>"
	r.holds("port0-3 SPEED=40000 ADMIN_STATE=1 FEC_MODE=1 MTU=9122",
		"neighbour/port0-3/10.0.0.2 DST_MAC_ADDRESS=02:00:00:00:00:aa", "neighbour/port0-3/fd00::2 DST_MAC_ADDRESS=02:00:00:00:00:aa",
		"route/10.0.0.1/255.255.255.255 NEXT_HOP_ID=cpu", "route/10.9.0.0/255.255.0.0 PACKET_ACTION=0",
		"route/0.0.0.0/0.0.0.0 NEXT_HOP_ID=<NEXT_HOP_GROUP TYPE=0>",
		"NEXT_HOP_GROUP_MEMBER NEXT_HOP_GROUP_ID=<NEXT_HOP_GROUP TYPE=0> NEXT_HOP_ID=<NEXT_HOP TYPE=0 IP=10.0.0.2 ROUTER_INTERFACE_ID="+port+">",
		"route/fd01::/ffff:ffff:f000:: NEXT_HOP_ID=<NEXT_HOP TYPE=0 IP=fd00::2 ROUTER_INTERFACE_ID="+port+">",
		"route/10.1.0.0/255.255.240.0 NEXT_HOP_ID=<ROUTER_INTERFACE VIRTUAL_ROUTER_ID=router TYPE=1 VLAN_ID=<VLAN VLAN_ID=20> "+
			"SRC_MAC_ADDRESS=02:00:00:00:00:09 MTU=4022 NEIGHBOR_MISS_PACKET_ACTION=0>")

	r.Trace()
	r.put(sai.NextHopGroup{ID: "g", Members: []sai.NeighbourKey{v6}})
	r.wrote("create NEXT_HOP_GROUP_MEMBER", "remove NEXT_HOP_GROUP_MEMBER", "remove NEXT_HOP")

	bridged.MaxFrame = 2022
	r.put(bridged, sai.Switch{RouterMAC: r.caps.MAC}, sai.Trap{ID: sai.TrapNeighbourMiss})
	r.holds("ROUTER_INTERFACE VIRTUAL_ROUTER_ID=router TYPE=1 VLAN_ID=<VLAN VLAN_ID=20> SRC_MAC_ADDRESS=02:00:00:00:00:01 MTU=2022")
}
