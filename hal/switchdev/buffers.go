//go:build linux

package switchdev

import (
	"fmt"
	"math"
	"slices"

	"github.com/weir-nos/weir/hal/switchdev/internal/kernel"
	"github.com/weir-nos/weir/sai"
	"github.com/weir-nos/weir/sai/units"
)

// devlink's dynamic thresholds are SAI's plus alphaOfOne. The greatest that mlxsw takes, an alpha of 64, stands for no limit.
const alphaOfOne, unlimited = 10, 16

func class(direction sai.Direction, index uint8) kernel.Class {
	return kernel.Class{Egress: direction == sai.Egress, Index: uint16(index)}
}

// poolOf returns the chip's pool that has a user, or nil.
func (h *hardware) poolOf(k sai.BufferPoolKey) *pool {
	if i := slices.IndexFunc(h.Pools, func(p pool) bool { return p.User == k }); i >= 0 {
		return &h.Pools[i]
	}
	return nil
}

func (d *driver) syncPool(k sai.BufferPoolKey) error {
	o, held := d.state[k].(sai.BufferPool)
	h := &d.hardware
	if h.Buffer == nil {
		return nil // a NIC's pools are nominal
	}
	p := h.poolOf(k)
	if p == nil && held {
		i := slices.IndexFunc(h.Pools, func(p pool) bool { return d.state[p.User] == nil && p.Found.Egress == (k.Direction == sai.Egress) })
		if i < 0 {
			return fmt.Errorf("%w: every %v pool is in use", sai.ErrTableFull, k.Direction)
		}
		p = &h.Pools[i]
	}
	if p == nil {
		return nil
	}
	want := p.Found
	if p.User = (sai.BufferPoolKey{}); held {
		p.User, want.Bytes, want.Dynamic = k, uint32(o.Size), true
	}
	return settleValue(d, fmt.Sprintf("devlink pool %d", want.Index), want,
		func() (kernel.Pool, error) { return d.kernel.Pool(*h.Buffer, want.Index) },
		func(to kernel.Pool) error { return d.kernel.SetPool(*h.Buffer, to) })
}

func (d *driver) syncGroup(k sai.PriorityGroupKey) error {
	p := d.port(k.Port)
	if err := p.syncBinding(sai.Ingress, uint8(k.Index), sai.Get[sai.PriorityGroup](d.state, k).Profile); err != nil {
		return err
	}
	return p.syncHeadroom()
}

// syncBinding puts a group or a queue in its profile's pool, or without one back where it was found.
func (p *port) syncBinding(direction sai.Direction, index uint8, k sai.BufferProfileKey) error {
	h, conn := &p.d.hardware, p.d.kernel
	if h.Buffer == nil {
		return nil
	}
	want := p.Found.Bindings[direction][index]
	if profile, ok := p.d.state[k].(sai.BufferProfile); ok {
		in := h.poolOf(k.Pool)
		if in == nil {
			return fmt.Errorf("%s: %w", sai.Name(k.Pool), errNotHeld)
		}
		want = kernel.Binding{Pool: in.Found.Index, Threshold: unlimited}
		// A port has a threshold of its own in each pool, which SAI's groups and queues do not expect.
		err := settleValue(p.d, fmt.Sprintf("the threshold of %s in devlink pool %d", p.Name, want.Pool), want,
			func() (kernel.Binding, error) {
				usage, err := conn.PortUsage(*h.Buffer, *p.Devlink, want.Pool)
				return usage.Binding, err
			},
			func(to kernel.Binding) error { return conn.LimitPort(*h.Buffer, *p.Devlink, to) })
		if err != nil {
			return err
		}
		if k.Mode == sai.Dynamic {
			want.Threshold = uint32(profile.DynamicThreshold + alphaOfOne)
		}
	}
	return settleValue(p.d, fmt.Sprintf("the binding of %v class %d on %s", direction, index, p.Name), want,
		func() (kernel.Binding, error) {
			usage, err := conn.ClassUsage(*h.Buffer, *p.Devlink, class(direction, index))
			return usage.Binding, err
		},
		func(to kernel.Binding) error { return conn.Bind(*h.Buffer, *p.Devlink, class(direction, index), to) })
}

// headroom returns the DCB buffers that the port should have. mlxsw pauses when a
// buffer holds two full frames, so those come on top of XOFF. A buffer without
// XOFF is left to a switch to size, and on a NIC is as it was found.
func (p *port) headroom() kernel.Buffers {
	want := p.Found.Buffers
	if p.d.hardware.Buffer != nil {
		want.Bytes = [units.Priorities]uint32{}
	}
	if p.removed {
		return want
	}
	want.BufferOf = p.table(p.ClassToGroup)
	for i := range units.Group(units.Priorities) {
		group := sai.Get[sai.PriorityGroup](p.d.state, sai.PriorityGroupKey{Port: p.ID, Index: i})
		if xoff := sai.Get[sai.BufferProfile](p.d.state, group.Profile).XOFF; xoff > 0 {
			want.Bytes[i] = uint32(min(xoff+2*p.d.caps.Buffer.FrameBytes(p.MaxFrame), math.MaxUint32))
		}
	}
	return want
}

func (p *port) syncHeadroom() error {
	// A switch takes its buffers back when the root qdisc goes.
	if !p.HasBuffers || p.removed && p.d.hardware.Buffer != nil {
		p.sizes = nil
		return nil
	}
	want := p.headroom()
	return setting[kernel.Buffers]{
		what: "the DCB buffers of " + p.Name,
		read: func() (kernel.Buffers, error) {
			return readPart(p, func(d *kernel.DCB) **kernel.Buffers { return &d.Buffers })
		},
		// A device rounds sizes up, so one that reads as larger may or may not be what it was last told.
		force: p.sizes == nil || *p.sizes != want.Bytes,
		holds: func(have kernel.Buffers) bool {
			for i, size := range want.Bytes {
				if have.Bytes[i] < size {
					return false
				}
			}
			return have.BufferOf == want.BufferOf
		},
		write: func(kernel.Buffers) error {
			p.sizes = nil
			err := p.d.kernel.SetDCB(p.Name, kernel.DCB{Buffers: &want})
			if err == nil {
				p.sizes = &want.Bytes
			}
			return err
		},
	}.settle(p.d)
}
