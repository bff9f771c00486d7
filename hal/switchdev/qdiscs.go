//go:build linux

package switchdev

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/weir-nos/weir/hal/switchdev/internal/kernel"
	"github.com/weir-nos/weir/sai"
	"github.com/weir-nos/weir/sai/units"
)

// A port's tree is the one that mlxsw offloads: a TBF if the port is shaped, the
// ETS qdisc, and under each band a TBF and then a RED if its queue has them.
// Queue q is band 7-q. The handles are in a range of the driver's own, and
// those of a queue add its index.
const (
	portShaperHandle kernel.Handle = 0x5701 << 16
	bandsHandle      kernel.Handle = 0x5702 << 16
	redHandle        kernel.Handle = 0x5710 << 16
	shaperHandle     kernel.Handle = 0x5720 << 16
	// A TBF whose child is deleted drops everything. With a handle of its own, one above a RED goes with it.
	redShaperHandle kernel.Handle = 0x5730 << 16
)

const (
	quantum      = 1500 // bytes for each unit of weight
	wireOverhead = 24   // the FCS, preamble and gap, which rates count and the kernel's lengths do not
)

func isOurQdisc(q kernel.Qdisc) bool { return q.Handle>>24 == bandsHandle>>24 }

func band(q units.Queue) uint8 { return units.Priorities - 1 - uint8(q) }

func bandClass(q units.Queue) kernel.Handle { return bandsHandle + kernel.Handle(band(q)) + 1 }

// checkShared refuses a profile that no qdisc could hold, before any queue uses it.
func checkShared(o sai.Object) error {
	if w, ok := o.(sai.WRED); ok && w.Green.Max > math.MaxInt32 {
		return fmt.Errorf("%w: max %v is above the RED qdisc's 2GiB", sai.ErrInvalid, w.Green.Max)
	}
	return nil
}

func (p *port) queue(q units.Queue) sai.Queue {
	return sai.Get[sai.Queue](p.d.state, sai.QueueKey{Port: p.ID, Index: q})
}

func (p *port) scheduler(q units.Queue) sai.Scheduler {
	if s, ok := p.d.state[p.queue(q).Scheduler].(sai.Scheduler); ok {
		return s
	}
	return sai.Scheduler{Type: sai.DWRR, Weight: 1}
}

func (p *port) bucket(s sai.Scheduler) kernel.TBF {
	// A TBF drops a frame that is longer than its burst.
	burst := max(s.MaxBurst, p.MaxFrame+wireOverhead)
	return kernel.TBF{BytesPerSecond: uint64(s.MaxRate / 8), Burst: uint32(burst), Limit: p.queueLimit(0), Overhead: wireOverhead}
}

// queueLimit is where a queue in software drops, beyond a curve's max. A chip goes by its buffer's thresholds.
func (p *port) queueLimit(curveMax units.Bytes) uint32 {
	return uint32(min(max(p.d.caps.Buffer.Memory, 2*curveMax), math.MaxUint32))
}

// trunk returns the port's shaper, if it has one, and its ETS qdisc.
func (p *port) trunk() (tree []kernel.Qdisc) {
	parent := kernel.Root
	if s := sai.Get[sai.Scheduler](p.d.state, p.Scheduler); s.MaxRate != 0 {
		tree, parent = append(tree, kernel.Qdisc{Handle: portShaperHandle, Parent: parent, Discipline: p.bucket(s)}), portShaperHandle+1
	}
	var bands kernel.Bands
	for b := range uint8(units.Priorities) {
		// A strict queue below a weighted one, which a plan may pass through, has weight 1 meanwhile.
		if s := p.scheduler(units.Queue(band(units.Queue(b)))); s.Type == sai.Strict && bands.Strict == b {
			bands.Strict++
		} else {
			bands.Quanta[b] = quantum * uint32(max(s.Weight, 1))
		}
	}
	for class, q := range p.table(p.ClassToQueue) {
		bands.BandOf[class] = band(units.Queue(q))
	}
	return append(tree, kernel.Qdisc{Handle: bandsHandle, Parent: parent, Discipline: bands})
}

// branch returns the qdiscs under a queue's band, from the top.
func (p *port) branch(q units.Queue) (tree []kernel.Qdisc) {
	curve := sai.Get[sai.WRED](p.d.state, p.queue(q).WRED).Green
	parent, offset, hasRED := bandClass(q), kernel.Handle(q)<<16, curve.Mark || curve.Drop
	if s := p.scheduler(q); s.MaxRate != 0 {
		h := shaperHandle + offset
		if hasRED {
			h = redShaperHandle + offset
		}
		tree, parent = append(tree, kernel.Qdisc{Handle: h, Parent: parent, Discipline: p.bucket(s)}), h+1
	}
	if !hasRED {
		return tree
	}
	red := kernel.RED{Limit: p.queueLimit(curve.Max), Min: uint32(curve.Min), Max: uint32(curve.Max), MaxP: kernel.MaxP(curve.Probability)}
	if curve.Mark {
		red.Flags = kernel.REDMark
	}
	if !curve.Drop {
		red.Flags |= kernel.REDNoDrop
	}
	return append(tree, kernel.Qdisc{Handle: redHandle + offset, Parent: parent, Discipline: red})
}

// tree returns all of the port's qdiscs, parents first. A switch's port always
// has some; any other only if it asks for something that takes them.
func (p *port) tree() []kernel.Qdisc {
	tree := p.trunk()
	schedules := p.ClassToQueue != sai.QoSMapKey{}
	for q := range units.Queue(units.Priorities) {
		tree, schedules = append(tree, p.branch(q)...), schedules || p.queue(q).Scheduler != ""
	}
	if h := &p.d.hardware; p.removed || len(tree) == 1 && h.Buffer == nil && (h.isNIC(p.device) || !schedules) {
		return nil
	}
	return tree
}

func (d *driver) syncQueue(k sai.QueueKey) error {
	p := d.port(k.Port)
	if err := p.syncBinding(sai.Egress, uint8(k.Index), p.queue(k.Index).Profile); err != nil {
		return err
	}
	if d.auditing {
		return p.settleQdiscs(p.branch(k.Index))
	}
	return p.syncScheduling()
}

func (p *port) syncScheduling() error {
	if p.d.hardware.isNIC(p.device) {
		if err := p.syncETS(); err != nil {
			return err
		}
	}
	tree := p.tree()
	if p.d.auditing { // each queue audits its own branch
		return p.settleQdiscs(tree[:min(len(tree), len(p.trunk()))])
	}
	return inTurn(func() error { return p.pruneQdiscs(tree) }, func() error { return p.settleQdiscs(tree) })
}

func (p *port) qdiscs() ([]kernel.Qdisc, error) {
	all, err := p.d.dumps.qdiscs.get(p.d.kernel.Qdiscs)
	return all[p.Index], err
}

func find(tree []kernel.Qdisc, like kernel.Qdisc) (kernel.Qdisc, bool) {
	if i := slices.IndexFunc(tree, func(q kernel.Qdisc) bool { return q.Handle == like.Handle && q.Parent == like.Parent }); i >= 0 {
		return tree[i], true
	}
	return kernel.Qdisc{}, false
}

// pruneQdiscs deletes the driver's qdiscs that have no place in a tree.
func (p *port) pruneQdiscs(tree []kernel.Qdisc) error {
	return setting[[]kernel.Qdisc]{
		what: "the qdiscs of " + p.Name,
		read: func() ([]kernel.Qdisc, error) {
			have, err := p.qdiscs()
			return slices.DeleteFunc(slices.Clone(have), func(q kernel.Qdisc) bool {
				_, wanted := find(tree, q)
				return wanted || !isOurQdisc(q)
			}), err
		},
		holds: func(extra []kernel.Qdisc) bool { return len(extra) == 0 },
		write: func(extra []kernel.Qdisc) error {
			all, err := p.qdiscs()
			if err != nil {
				return err
			}
			for _, q := range extra {
				if !isBelow(q, extra, all) { // or else it goes with the other
					err = errors.Join(err, p.d.kernel.DeleteQdisc(p.Index, q))
				}
			}
			return err
		},
	}.settle(p.d)
}

// isBelow reports whether q is a descendant of one of some, in the tree all.
func isBelow(q kernel.Qdisc, some, all []kernel.Qdisc) bool {
	isParent := func(other kernel.Qdisc) bool { return q.Parent != kernel.Root && other.Handle == q.Parent&^0xffff }
	i := slices.IndexFunc(all, isParent)
	return i >= 0 && (slices.ContainsFunc(some, isParent) || isBelow(all[i], some, all))
}

// settleQdiscs installs qdiscs. The kernel takes one that the chip has refused
// and runs it in software, where forwarded frames never meet it; that is an error
// unless it was allowed, and undoing the operation removes the qdisc.
func (p *port) settleQdiscs(tree []kernel.Qdisc) error {
	for _, want := range tree {
		var have kernel.Qdisc
		what := fmt.Sprintf("the %s qdisc %x: on %s", want.Discipline.Kind(), want.Handle>>16, p.Name)
		err := setting[kernel.Qdisc]{
			what: what,
			read: func() (kernel.Qdisc, error) {
				all, err := p.qdiscs()
				have, _ = find(all, want)
				return have, err
			},
			holds: func(have kernel.Qdisc) bool { return want.Discipline.HeldAs(have.Discipline) },
			write: func(kernel.Qdisc) error { return p.d.kernel.SetQdisc(p.Index, want) },
		}.settle(p.d)
		switch {
		case err != nil:
			return err
		case have.Offloaded || p.d.software:
		case p.d.auditing:
			return fmt.Errorf("%s: %w", what, errNotHeld)
		default:
			return fmt.Errorf("%w: %s was not offloaded; %s=true lets the kernel run it", sai.ErrNotSupported, what, softwareSetting)
		}
	}
	return nil
}
