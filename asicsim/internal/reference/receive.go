package reference

import (
	"bytes"
	"slices"

	"github.com/weir-nos/weir/asicsim"
)

// arrival is a frame on its way to a queue, with what was decided as it came in.
type arrival struct {
	asicsim.Treatment
	frame   frame
	in      *port
	cells   asicsim.Cells
	flooded bool
}

// ReceiveCorrupt takes a frame whose FCS is wrong.
func (c *Chip) ReceiveCorrupt(id asicsim.PortID, _ []byte) { c.drop(c.ports[id], 0, asicsim.BadFCS) }

// Receive takes a frame, without its FCS, whose last bit has just arrived.
func (c *Chip) Receive(id asicsim.PortID, data []byte) {
	p, f := c.ports[id], frame(slices.Clone(data))
	switch {
	case !p.up():
		c.drop(p, 0, asicsim.PortDown)
	case f.malformed():
		c.drop(p, 0, asicsim.Malformed)
	case f.size() > int(p.MaxFrame):
		c.drop(p, 0, asicsim.TooLong)
	case f.isMACControl():
		c.obey(p, f)
	case c.trapProtocol(p, f):
		c.drop(p, 0, asicsim.Trapped)
	case bytes.HasPrefix(f, []byte{0x01, 0x80, 0xc2, 0, 0}) && f[5] <= 0x0f:
		c.drop(p, 0, asicsim.LinkLocal)
	default:
		cells := ceil(int64(f.size())+int64(c.profile.CellOverhead), int64(c.profile.Cell))
		a := arrival{Treatment: p.classify(f), frame: f, in: p, cells: asicsim.Cells(cells)}
		switch {
		case !p.Routed:
			c.bridge(a)
		case f.vlan() != 0:
			c.drop(p, 0, asicsim.NotInVLAN)
		default:
			c.route(a)
		}
	}
}

func (f frame) isMACControl() bool {
	t, _ := f.payload()
	return t == 0x8808
}

// trapProtocol reports whether the frame is LLDP, ARP or ND, and its trap takes it.
func (c *Chip) trapProtocol(p *port, f frame) bool {
	switch t, _ := f.payload(); {
	case t == 0x88cc:
		return c.trap(p, f, asicsim.TrapLLDP)
	case t == 0x0806:
		return c.trap(p, f, asicsim.TrapARP)
	case t == 0x86dd && f.ip().neighbourDiscovery():
		return c.trap(p, f, asicsim.TrapND)
	}
	return false
}

// trap shows a frame to the CPU if it asked, and reports whether that ends the frame.
func (c *Chip) trap(p *port, f frame, t asicsim.Trap) bool {
	if c.traps[t] != asicsim.Ignore {
		c.Log.Trapped = append(c.Log.Trapped, Trapped{At: c.now, Port: p.id, Trap: t, Frame: slices.Clone(f)})
	}
	return c.traps[t] == asicsim.Take
}

func (p *port) classify(f frame) asicsim.Treatment {
	isIP, tagged := f.ip() != nil, f.tags() > 0
	switch {
	case p.Trust == asicsim.TrustPort, !isIP && !tagged:
		return p.Default
	case !isIP, tagged && p.Trust == asicsim.TrustPCP:
		return p.ByPCP[f.pcp()]
	default:
		return p.ByDSCP[f.ip().dscp()]
	}
}
