//go:build linux

package kernel

import (
	"errors"
	"slices"

	"github.com/vishvananda/netlink/nl"
	"golang.org/x/sys/unix"

	"github.com/weir-nos/weir/sai/units"
)

// From linux/pkt_sched.h, linux/pkt_cls.h and linux/tc_act.
const (
	clsactHandle, clsactParent, ingressClass Handle = 0xffff0000, 0xfffffff1, 0xfffffff2

	flowerActions, flowerEtherType, flowerFlags, flowerVLAN, flowerPCP = 3, 8, 22, 23, 24
	skipSoftware, inHardware                                           = 1 << 1, 1 << 2

	actionKind, actionOptions, actionStats = 1, 2, 4
	actionParameters, goOn                 = 2, 3
	skbeditPriority                        = 3
	vlanModify, vlanID, vlanPCP            = 3, 3, 6
)

// remapPreference is the place of the remapping filters among a device's.
const remapPreference = 87

// Remap is an ingress flower filter that gives the frames of one VLAN and PCP
// another PCP, and that priority. The vlan action always writes the id too, so
// one filter cannot serve two VLANs.
type Remap struct {
	VLAN     units.VLAN
	From, To units.Priority
}

// HeldRemap is a filter as the kernel shows it.
type HeldRemap struct {
	Remap
	Offloaded bool
	Frames    uint64
}

type actionHeader struct { // tc_gen
	_       [2]uint32
	Verdict int32
	_       [2]int32
}

var tagged = [2]byte{0x81, 0x00}

func remapMessage(device int, handle Handle) []byte {
	info := remapPreference<<16 | uint32(*unpack[uint16](tagged[:]))
	return pack(tcMessage{Device: int32(device), Handle: handle, Parent: ingressClass, Info: info})
}

func (r Remap) handle() Handle { return 1<<16 | Handle(r.From)<<12 | Handle(r.VLAN) }

// SetRemap adds or replaces a filter, and a clsact qdisc for it if there is none.
// Unless software is set, it fails if the device does not offload the filter.
func (c *Conn) SetRemap(device int, r Remap, software bool) error {
	const create = unix.NLM_F_ACK | unix.NLM_F_CREATE
	clsact := append(pack(tcMessage{Device: int32(device), Handle: clsactHandle, Parent: clsactParent}), text(nl.TCA_KIND, "clsact")...)
	if _, err := c.peer(Request{unix.NETLINK_ROUTE, unix.RTM_NEWQDISC, create | unix.NLM_F_EXCL, clsact}); err != nil && !errors.Is(err, unix.EEXIST) {
		return err
	}
	var flags uint32
	if !software {
		flags = skipSoftware
	}
	actions := nest(flowerActions,
		nest(1, text(actionKind, "skbedit"), nest(actionOptions, attr(actionParameters, actionHeader{Verdict: goOn}), attr(skbeditPriority, uint32(r.To)))),
		nest(2, text(actionKind, "vlan"), nest(actionOptions, attr(actionParameters, actionHeader{Verdict: goOn}, int32(vlanModify)),
			attr(vlanID, r.VLAN), attr(vlanPCP, r.To))))
	body := slices.Concat(remapMessage(device, r.handle()), text(nl.TCA_KIND, "flower"),
		nest(nl.TCA_OPTIONS, attr(flowerEtherType, tagged), attr(flowerVLAN, r.VLAN), attr(flowerPCP, r.From), attr(flowerFlags, flags), actions))
	_, err := c.peer(Request{unix.NETLINK_ROUTE, unix.RTM_NEWTFILTER, create, body})
	return err
}

// DeleteRemap removes a filter. The clsact qdisc stays, since others may have filters there.
func (c *Conn) DeleteRemap(device int, r Remap) error {
	_, err := c.peer(Request{unix.NETLINK_ROUTE, unix.RTM_DELTFILTER, unix.NLM_F_ACK, remapMessage(device, r.handle())})
	return err
}

// Remaps returns those of a device's filters that are as [Conn.SetRemap] makes them.
func (c *Conn) Remaps(device int) (held []HeldRemap, err error) {
	replies, err := c.peer(Request{unix.NETLINK_ROUTE, unix.RTM_GETTFILTER, unix.NLM_F_DUMP, remapMessage(device, 0)})
	for _, reply := range replies {
		header := unpack[tcMessage](reply)
		if header == nil {
			return nil, errNoReply
		}
		options := attrs(reply[nl.SizeofTcMsg:]).first(nl.TCA_OPTIONS)
		skbedit, vlan := options.first(flowerActions).first(1), options.first(flowerActions).first(2)
		r := Remap{field[units.VLAN](options, flowerVLAN), field[units.Priority](options, flowerPCP), field[units.Priority](vlan.first(actionOptions), vlanPCP)}
		if header.Handle == r.handle() && skbedit.text(actionKind) == "skbedit" && vlan.text(actionKind) == "vlan" &&
			field[uint32](skbedit.first(actionOptions), skbeditPriority) == uint32(r.To) && field[units.VLAN](vlan.first(actionOptions), vlanID) == r.VLAN {
			frames, _ := traffic(skbedit.first(actionStats))
			held = append(held, HeldRemap{r, field[uint32](options, flowerFlags)&inHardware != 0, frames})
		}
	}
	return held, err
}
