package libsai

import (
	"cmp"
	"errors"

	"github.com/weir-nos/weir/hal/libsai/internal/abi"
	"github.com/weir-nos/weir/hal/libsai/internal/store"
	"github.com/weir-nos/weir/sai"
	"github.com/weir-nos/weir/sai/units"
)

// defaultVLAN always exists in the library.
const defaultVLAN sai.VLANKey = 1

func (c *chip) routerMAC() units.MAC {
	return cmp.Or(sai.Get[sai.Switch](c.state, sai.SwitchKey{}).RouterMAC, c.caps.MAC)
}

// programSwitch writes the defaults if there is no object.
func (c *chip) programSwitch() {
	o, mac := sai.Get[sai.Switch](c.state, sai.SwitchKey{}), c.routerMAC()
	seconds := o.FDBAgeing / units.Second
	if o.FDBAgeing%units.Second != 0 {
		seconds++ // 0 would be never
	}
	if c.caps.Has(sai.FeatureRouterMAC) {
		c.store.Set(c.self, store.Bytes(abi.SwitchMAC, mac[:]))
	}
	c.store.Set(c.self, store.Number(abi.SwitchAgeing, seconds))
	if c.caps.Has(sai.FeatureECMPSeed) {
		c.store.Set(c.self, store.Number(abi.SwitchSeed, o.ECMPSeed))
	}
	c.syncInterfaces()
}

func (c *chip) programVLAN(k sai.VLANKey) {
	switch o, exists := c.state[k].(sai.VLAN); {
	case k == defaultVLAN:
		c.store.Set(c.defaultVLAN, store.Bool(abi.VLANNoLearning, exists && !o.Learning))
	case exists:
		c.store.Put(k, abi.VLAN, store.Number(abi.VLANID, k), store.Bool(abi.VLANNoLearning, !o.Learning))
	default:
		c.store.Remove(k)
	}
}

// programMember gives a port a bridge port for as long as it is in some VLAN.
func (c *chip) programMember(k sai.VLANMemberKey, op sai.Op) {
	p, name := c.owned[k.Port], bridgePortName(k.Port)
	count := func(o sai.Object, change int) {
		if m, ok := o.(sai.VLANMember); ok {
			if assign(c, &p.members, p.members+change); m.Tagged {
				assign(c, &p.tagged, p.tagged+change)
			}
		}
	}
	count(op.Old, -1)
	count(op.New, +1)

	m, exists := op.New.(sai.VLANMember)
	if exists {
		bridgePort := c.store.Put(name, abi.BridgePort, store.Number(abi.BridgePortType, abi.BridgePortOfPort),
			store.Ref(abi.BridgePortPort, p.Object), store.Bool(abi.BridgePortFilter, true), store.Bool(abi.BridgePortAdmin, true))
		tagging := abi.Untagged
		if m.Tagged {
			tagging = abi.Tagged
		}
		c.store.Put(k, abi.Member,
			store.Ref(abi.MemberVLAN, c.store.Get(k.VLAN)), store.Ref(abi.MemberPort, bridgePort), store.Number(abi.MemberTagging, tagging))
	}
	o := sai.Get[sai.Port](c.state, k.Port)
	c.setPVID(p, &o)
	c.bindMaps(k.Port)
	if !exists {
		c.leaveVLAN(k, p.members == 0)
	}
	c.syncInterface(sai.RouterInterfaceKey{VLAN: k.VLAN})
}

// leaveVLAN flushes what the port learned there, which would keep the bridge port and the VLAN in use.
func (c *chip) leaveVLAN(k sai.VLANMemberKey, last bool) {
	name := bridgePortName(k.Port)
	bridgePort := c.store.Get(name)
	if c.store.Remove(k); last {
		c.store.Set(bridgePort, store.Bool(abi.BridgePortAdmin, false))
	}
	c.store.Do(func() error {
		if err := c.lib.Flush(bridgePort.OID, c.store.Get(k.VLAN).OID); !errors.Is(err, sai.ErrNotSupported) {
			return err
		}
		return nil
	}, nil)
	if last {
		c.store.Remove(name)
	}
}

func (c *chip) putFDBEntry(o sai.FDBEntry) {
	c.store.PutEntry(o.ID, abi.FDBEntry, c.lib.FDBKey(c.store.Get(o.ID.VLAN).OID, o.ID.MAC),
		store.Number(abi.FDBType, abi.FDBStatic), store.Ref(abi.FDBPort, c.store.Get(bridgePortName(o.Member.Port))))
}
