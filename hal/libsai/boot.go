package libsai

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/weir-nos/weir/hal/libsai/internal/abi"
	"github.com/weir-nos/weir/hal/libsai/internal/capi"
	"github.com/weir-nos/weir/hal/libsai/internal/store"
	"github.com/weir-nos/weir/sai"
	"github.com/weir-nos/weir/sai/units"
)

// boot opens the library and brings up its switch, in the order that SONiC uses
// and so that vendors test. After a failure the library is closed.
func (c *chip) boot(ctx context.Context) (err error) {
	if err := ctx.Err(); err != nil {
		return err
	}
	if c.lib, err = capi.Open(c.cfg.library, c.cfg.profile); err != nil {
		return err
	}
	c.store = store.New(c.lib)
	for _, step := range []struct {
		doing string
		run   func() error
	}{
		{"create the switch", c.createSwitch},
		{"read the switch's default objects", c.findDefaults},
		{"empty the default VLAN and bridge", c.emptyBridge},
		{"find the ports", c.findPorts},
		{"learn what the chip can do", c.describe},
		{"open the way to the CPU", c.openHostChannel},
	} {
		if err := cmp.Or(step.run(), ctx.Err()); err != nil {
			return errors.Join(fmt.Errorf("%s: %w", step.doing, err), c.lib.Close())
		}
	}
	c.ledger = sai.NewLedger(&c.caps, nil)
	c.state = c.ledger.State()
	c.log.Info("the switch is up", "library", c.cfg.library, "sai", c.lib.Version.String(), "ports", len(c.caps.Ports))
	return nil
}

func (c *chip) createSwitch() error {
	if c.caps.MAC = c.cfg.mac; c.cfg.mac != (units.MAC{}) {
		return c.lib.CreateSwitch(capi.Bytes(abi.SwitchMAC, c.cfg.mac[:]))
	}
	if err := c.lib.CreateSwitch(); err != nil {
		return err
	}
	own, _ := c.lib.Get(c.lib.Switch, abi.SwitchMAC) // no answer leaves it zero
	if copy(c.caps.MAC[:], own.Data); c.caps.MAC == (units.MAC{}) || c.caps.MAC.IsGroup() {
		return errors.New("the library has no MAC address for it, so the setting mac must give one")
	}
	return nil
}

func (c *chip) findDefaults() (err error) {
	find := func(t *abi.Type, attr *abi.Attr) *store.Object {
		id, failure := c.lib.Get(c.lib.Switch, attr)
		err = cmp.Or(err, failure)
		return store.Foreign(t, capi.OID(id.N))
	}
	c.self = store.Foreign(abi.Switch, c.lib.Switch)
	c.router = find(nil, abi.SwitchRouter)
	c.cpu = find(abi.Port, abi.SwitchCPUPort)
	c.defaultVLAN = c.store.Adopt(defaultVLAN, find(abi.VLAN, abi.SwitchVLAN))
	c.defaultTrapGroup = find(abi.TrapGroup, abi.SwitchTrapGroup)
	return err
}

// emptyBridge takes the ports out of VLAN 1, where they all start.
func (c *chip) emptyBridge() error {
	members, err := capi.List[capi.OID](c.lib, c.defaultVLAN.OID, abi.VLANMembers)
	if err != nil {
		return err
	}
	for _, id := range members {
		if err := c.lib.Remove(abi.Member, capi.Target{OID: id}); err != nil {
			return err
		}
	}
	bridge, err := c.lib.Get(c.lib.Switch, abi.SwitchBridge)
	if err != nil {
		return err
	}
	ports, err := capi.List[capi.OID](c.lib, capi.OID(bridge.N), abi.BridgePorts)
	if err != nil {
		return err
	}
	for _, id := range ports {
		kind, err := c.lib.Get(id, abi.BridgePortType)
		if err == nil && abi.Value(kind.N) == abi.BridgePortOfPort { // the router's own stays
			err = c.lib.Remove(abi.BridgePort, capi.Target{OID: id})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// findPorts takes each front-panel port down, and names it by its lanes.
func (c *chip) findPorts() error {
	ids, err := capi.List[capi.OID](c.lib, c.lib.Switch, abi.SwitchPorts)
	if err != nil {
		return err
	}
	var found []*port
	for _, id := range ids {
		if kind, err := c.lib.Get(id, abi.PortType); err == nil && abi.Value(kind.N) != abi.FrontPanel {
			continue
		}
		p, err := c.adoptPort(id)
		if err != nil {
			return err
		}
		found = append(found, p)
	}
	if err := c.store.Commit(); err != nil {
		return err
	}
	slices.SortFunc(found, func(a, b *port) int { return cmp.Compare(slices.Min(a.lanes.All()), slices.Min(b.lanes.All())) })
	c.caps.Cages = map[sai.PortKey]sai.Cage{}
	for i := 0; c.cfg.names == nil && i < len(found); i++ {
		c.caps.Cages[sai.PortKey("eth"+strconv.Itoa(i+1))] = sai.Cage{Lanes: found[i].lanes}
	}
	for _, name := range slices.Sorted(maps.Keys(c.cfg.names)) {
		lanes := c.cfg.names[name]
		i := slices.IndexFunc(found, func(p *port) bool { return slices.Equal(slices.Sorted(slices.Values(p.lanes.All())), lanes) })
		if i < 0 {
			return fmt.Errorf("%w: the setting ports puts %s on lanes %v, where the library has no port", sai.ErrInvalid, name, lanes)
		}
		c.caps.Cages[name] = sai.Cage{Lanes: found[i].lanes}
	}
	if len(c.caps.Cages) == 0 {
		return errors.New("there are none")
	}
	return nil
}

func (c *chip) adoptPort(id capi.OID) (*port, error) {
	lanes, err := capi.List[sai.Lane](c.lib, id, abi.PortLanes)
	if err != nil {
		return nil, err
	}
	if len(lanes) == 0 || len(lanes) > sai.MaxLanes {
		return nil, fmt.Errorf("%w: a port has %d lanes, and Weir's have 1 to %d", sai.ErrNotSupported, len(lanes), sai.MaxLanes)
	}
	speed, err := c.lib.Get(id, abi.PortSpeed)
	if err != nil {
		return nil, err
	}
	p := &port{lanes: sai.LanesOf(lanes...)}
	if c.ports[p.lanes] != nil {
		return nil, fmt.Errorf("two ports have lanes %v", lanes)
	}
	c.ports[p.lanes] = p
	p.Object = c.store.Adopt(p.lanes, store.Foreign(abi.Port, id, laneList(p.lanes), store.Number(abi.PortSpeed, speed.N)))
	c.store.Set(p.Object, store.Bool(abi.PortAdmin, false))
	return p, c.findParts(p)
}
