package main

import (
	"maps"
	"slices"

	"github.com/weir-nos/weir/sai"
	"github.com/weir-nos/weir/sai/units"
)

// fits refuses what the registers cannot hold and the capabilities have no way to say.
func fits(o sai.Object) error {
	switch o := o.(type) {
	case sai.WRED:
		if most := units.Bytes(maxCells * cellBytes); o.Green.Max > most {
			return sai.Errorf(o.ID, sai.ErrNoResources, "max %v is above the %v that the Acme A4 can count", o.Green.Max, most)
		}
	case sai.Switch:
		if o.FDBAgeing%units.Second != 0 {
			return sai.Errorf(o.ID, sai.ErrNotSupported, "the Acme A4 ages addresses in whole seconds, not %v", o.FDBAgeing)
		}
	case sai.Port:
		if o.Speed%units.Mbps != 0 {
			return sai.Errorf(o.ID, sai.ErrNotSupported, "the Acme A4 runs at whole Mb/s, not %v", o.Speed)
		}
	}
	return nil
}

// translate returns the settings that make the chip hold a state. The ledger
// has rounded each value, so the divisions are exact. Maps need no register:
// the capabilities let a port bind only those that say what the chip does anyway.
func translate(state sai.State) (s settings) {
	s.AgeingSeconds = uint32(sai.Get[sai.Switch](state, sai.SwitchKey{}).FDBAgeing / units.Second)
	for i, name := range portNames {
		port := sai.Get[sai.Port](state, name) // if there is none, the zero value is a port that is down
		s.Ports[i] = portSettings{
			Enable: port.AdminUp, Mbps: uint32(port.Speed / units.Mbps), MaxFrame: uint16(port.MaxFrame),
			PFC: uint8(port.SendPFC), PVID: uint16(port.PVID),
		}
		for index := range units.Queue(queues) {
			queue := sai.Get[sai.Queue](state, sai.QueueKey{Port: name, Index: index})
			curve := sai.Get[sai.WRED](state, queue.WRED).Green
			s.Ports[i].Queues[index] = queueSettings{
				Weight: max(sai.Get[sai.Scheduler](state, queue.Scheduler).Weight, 1),
				Mark:   curve.Mark, Drop: curve.Drop, Sixteenths: uint8(curve.Probability / sixteenth),
				MinCells: uint16(curve.Min / cellBytes), MaxCells: uint16(curve.Max / cellBytes),
			}
		}
	}
	free := s.VLANs[:]
	for _, k := range slices.SortedFunc(maps.Keys(state), sai.CompareKeys) {
		if id, ok := k.(sai.VLANKey); ok {
			free[0] = vlanSettings{ID: uint16(id), Members: members(state, id)}
			free = free[1:]
		}
	}
	return s
}

func members(state sai.State, vlan sai.VLANKey) (bits uint8) {
	for i, name := range portNames {
		if state[sai.VLANMemberKey{VLAN: vlan, Port: name}] != nil {
			bits |= 1 << i
		}
	}
	return bits
}
