package libsai

import (
	"maps"
	"slices"

	"github.com/weir-nos/weir/hal/libsai/internal/abi"
	"github.com/weir-nos/weir/hal/libsai/internal/capi"
	"github.com/weir-nos/weir/hal/libsai/internal/store"
	"github.com/weir-nos/weir/sai"
	"github.com/weir-nos/weir/sai/units"
)

func (c *chip) emit(e sai.Event) {
	if c.onEvent != nil {
		c.onEvent(e)
	}
}

// drain passes on what is waiting, so that a long Apply does not hold it up.
func (c *chip) drain() {
	for range len(c.lib.Notices) {
		c.notice(<-c.lib.Notices)
	}
	for range len(c.heard) {
		c.hear(<-c.heard)
	}
}

// notice turns ids into names. What concerns an object that has none is not Weir's, or is gone.
func (c *chip) notice(n capi.Notice) {
	switch n := n.(type) {
	case capi.Link:
		if k := c.portName(n.Port); k != "" {
			c.link(k, n.Up)
		}
	case capi.Packet:
		if trap, ok := c.store.NameOf(n.Trap).(trapName); ok {
			c.hear(sai.FrameEvent{Trap: trap.key, Frame: sai.Frame{Port: c.portName(n.Port), Data: n.Data}})
		}
	case capi.FDB:
		c.noticeFDB(n)
	}
}

func (c *chip) hear(e sai.FrameEvent) {
	if c.state[e.Trap] != nil && c.owned[e.Port] != nil {
		c.emit(e)
	}
}

// portName returns "" for a port that no [sai.Port] has, which is down.
func (c *chip) portName(id capi.OID) sai.PortKey {
	if lanes, ok := c.store.NameOf(id).(sai.Lanes); ok && c.ports[lanes] != nil {
		return c.ports[lanes].owner
	}
	return ""
}

// link reports a port's state if it has changed.
func (c *chip) link(k sai.PortKey, up bool) {
	if c.up[k] == up {
		return
	}
	if c.up[k] = up; !up {
		delete(c.up, k)
	}
	// A netdev's carrier is the host's to set.
	if hostif := c.store.Get(hostifName(k)); hostif != nil {
		if err := c.lib.Set(hostif.Target, store.Bool(abi.HostifStatus, up).Attr); err != nil {
			c.log.Warn("a netdev's carrier could not be set", "port", string(k), "error", err.Error())
		}
	}
	c.emit(sai.LinkEvent{Port: k, Up: up})
}

// overflow gives the state of every port, after what was waiting, which is older.
func (c *chip) overflow() {
	c.drain()
	c.emit(sai.OverflowEvent{})
	names := slices.AppendSeq(slices.Collect(maps.Keys(c.caps.Ports)), maps.Keys(c.owned))
	slices.Sort(names)
	for _, k := range slices.Compact(names) {
		up := c.up[k]
		if p := c.owned[k]; p != nil {
			if status, err := c.lib.Get(p.OID, abi.PortStatus); err == nil {
				up = abi.Value(status.N) == abi.LinkUp
			}
		}
		if up == c.up[k] {
			c.emit(sai.LinkEvent{Port: k, Up: up})
		}
		c.link(k, up)
	}
}

// learned is where an address was learned. The ids are kept because a flush may
// be told of after they are gone. The chip's own table bounds how many there are.
type learned struct {
	port             sai.PortKey
	vlan, bridgePort capi.OID
}

func (c *chip) noticeFDB(n capi.FDB) {
	vlan, _ := c.store.NameOf(n.VLAN).(sai.VLANKey)
	port, _ := c.store.NameOf(n.BridgePort).(bridgePortName)
	k := sai.FDBEntryKey{VLAN: vlan, MAC: n.MAC}
	switch {
	case n.Type == abi.FDBLearned || n.Type == abi.FDBMoved:
		if vlan != 0 && port != "" {
			c.learned[k] = learned{sai.PortKey(port), n.VLAN, n.BridgePort}
			c.emit(sai.FDBEvent{VLAN: units.VLAN(vlan), MAC: n.MAC, Port: sai.PortKey(port), Present: true})
		}
	case n.Type != abi.FDBAged && n.Type != abi.FDBFlushed:
	case vlan != 0 && n.MAC != units.MAC{}:
		c.forget(k)
	default:
		var gone []sai.Key
		for k, l := range c.learned {
			if matches(n.VLAN, l.vlan) && matches(n.BridgePort, l.bridgePort) && matches(n.MAC, k.MAC) {
				gone = append(gone, k)
			}
		}
		slices.SortFunc(gone, sai.CompareKeys)
		for _, k := range gone {
			c.forget(k.(sai.FDBEntryKey))
		}
	}
}

// matches reports whether a flush covers a value. Zero covers all.
func matches[T comparable](flushed, value T) bool {
	var all T
	return flushed == all || flushed == value
}

func (c *chip) forget(k sai.FDBEntryKey) {
	if l, ok := c.learned[k]; ok {
		delete(c.learned, k)
		c.emit(sai.FDBEvent{VLAN: units.VLAN(k.VLAN), MAC: k.MAC, Port: l.port})
	}
}
