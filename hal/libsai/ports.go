package libsai

import (
	"github.com/weir-nos/weir/hal/libsai/internal/abi"
	"github.com/weir-nos/weir/hal/libsai/internal/store"
	"github.com/weir-nos/weir/sai"
	"github.com/weir-nos/weir/sai/units"
)

func (c *chip) programPort(op sai.Op) {
	old, existed := op.Old.(sai.Port)
	o, exists := op.New.(sai.Port)
	switch {
	case !exists:
		c.releasePort(old.ID)
		return
	case o.Speed%units.Mbps != 0:
		c.store.Fail(sai.Errorf(o.ID, sai.ErrInvalid, "speed %v is not a whole number of Mb/s", o.Speed))
	case !existed:
		p := c.portOn(&o)
		assign(c, &p.owner, o.ID)
		enter(c, c.owned, o.ID, p)
		c.addNetdev(p)
	}
	if c.store.Failed() {
		return
	}
	// Vendors change a link's speed and coding only while it is down. It comes up last of all.
	p := c.owned[o.ID]
	if !o.AdminUp || o.Speed != old.Speed || o.FEC != old.FEC || o.AutoNeg != old.AutoNeg {
		c.store.Set(p.Object, store.Bool(abi.PortAdmin, false))
	}
	c.setLink(p, &o)
	c.store.Set(p.Object, store.Number(abi.PortMTU, o.MaxFrame), store.Ref(abi.PortScheduler, c.store.Get(o.Scheduler)))
	c.reclassify(o.ID)
	c.setPVID(p, &o)
	c.setFlowControl(p, &o)
	if existed && o.MaxFrame != old.MaxFrame {
		c.resizeInterfaces(o.ID)
	}
	c.store.Set(p.Object, store.Bool(abi.PortTransmit, !o.Stopped), store.Bool(abi.PortAdmin, o.AdminUp))
}

// releasePort leaves a port down and referring to nothing, so that it can be
// removed. It keeps its lanes until another port needs them.
func (c *chip) releasePort(k sai.PortKey) {
	p := c.owned[k]
	c.store.Set(p.Object, store.Bool(abi.PortAdmin, false))
	c.setFlowControl(p, &sai.Port{})
	c.store.Restore(p.Object, abi.PortMaps[:]...)
	c.store.Restore(p.Object, abi.PortRewritePCP, abi.PortDefaultClass, abi.PortScheduler, abi.PortTransmit,
		abi.PortMTU, abi.PortAutoNeg, abi.PortSpeed, abi.PortFEC)
	c.store.Remove(hostifName(k))
	assign(c, &p.owner, "")
	enter(c, c.owned, k, nil)
}

func (c *chip) setLink(p *port, o *sai.Port) {
	if o.AutoNeg == sai.AutoNegDefault {
		c.store.Restore(p.Object, abi.PortAutoNeg)
	} else {
		c.store.Set(p.Object, store.Bool(abi.PortAutoNeg, o.AutoNeg == sai.AutoNegOn))
	}
	c.store.Set(p.Object, store.Number(abi.PortSpeed, o.Speed/units.Mbps))
	if o.FEC == sai.FECDefault {
		c.store.Restore(p.Object, abi.PortFEC)
	} else {
		c.store.Set(p.Object, store.Number(abi.PortFEC, abi.FECModes[o.FEC]))
	}
}

// setPVID names a VLAN only while the port is in it, since the VLAN may not
// exist otherwise. A port in other VLANs only then drops untagged frames, as
// ingress filtering would. One in none may be routed, and must not.
func (c *chip) setPVID(p *port, o *sai.Port) {
	if c.state[sai.VLANMemberKey{VLAN: sai.VLANKey(o.PVID), Port: o.ID}] != nil {
		c.store.Set(p.Object, store.Number(abi.PortPVID, o.PVID), store.Bool(abi.PortDropUntagged, false))
	} else {
		c.store.Set(p.Object, store.Bool(abi.PortDropUntagged, p.members > 0), store.Number(abi.PortPVID, defaultVLAN))
	}
}

// setFlowControl never has link PAUSE and PFC on at once.
func (c *chip) setFlowControl(p *port, o *sai.Port) {
	pause := store.Number(abi.PortPause, o.Pause)
	if o.Pause == 0 {
		c.store.Set(p.Object, pause)
	}
	// A plan may pass through asymmetry on a chip that lacks it. What both directions have is then safe.
	mode, bitmaps := abi.PFCCombined, []store.Attr{store.Number(abi.PortPFC, o.SendPFC&o.ObeyPFC)}
	if o.SendPFC != o.ObeyPFC && c.caps.Has(sai.FeatureAsymmetricPFC) {
		mode, bitmaps = abi.PFCSeparate, []store.Attr{store.Number(abi.PortSendPFC, o.SendPFC), store.Number(abi.PortObeyPFC, o.ObeyPFC)}
	}
	switched := abi.Value(p.Holds(abi.PortPFCMode)) != mode
	if c.store.Set(p.Object, store.Number(abi.PortPFCMode, mode)); switched {
		c.store.Force(p.Object, bitmaps...) // SAI does not say what a change of mode leaves in them
	}
	c.store.Set(p.Object, append(bitmaps, pause)...)
}
