package libsai

import (
	"math"

	"github.com/weir-nos/weir/hal/libsai/internal/abi"
	"github.com/weir-nos/weir/hal/libsai/internal/store"
	"github.com/weir-nos/weir/sai"
	"github.com/weir-nos/weir/sai/units"
)

// inOrder returns the two ends of a range so that the low one is at most the high one after each write.
func inOrder(held *store.Object, low, high store.Attr) []store.Attr {
	if low.N > held.Holds(high.Of) {
		return []store.Attr{high, low}
	}
	return []store.Attr{low, high}
}

// putWRED writes a curve's thresholds only while it applies, and before it starts to.
func (c *chip) putWRED(o sai.WRED) {
	var (
		attrs, enables []store.Attr
		marked         int
	)
	for colour, curve := range o.Curves() {
		if curve.Mark {
			marked |= 1 << colour
		}
		ids := abi.WREDCurves[colour]
		if colour != int(units.Green) && c.denied(ids.Min) != "" {
			continue // the chip has one curve, and the capabilities admit only colours that are equal
		}
		if enables = append(enables, store.Bool(ids.Enable, curve.Drop)); !curve.Mark && !curve.Drop {
			continue
		}
		if curve.Max > math.MaxUint32 {
			c.store.Fail(sai.Errorf(o.ID, sai.ErrInvalid, "the %v max %v is beyond SAI's 32 bits", units.Colour(colour), curve.Max))
		}
		// To SAI, 0 is the whole buffer. One byte is as good as none.
		low, high := store.Number(ids.Min, max(curve.Min, 1)), store.Number(ids.Max, max(curve.Max, 1))
		attrs = append(attrs, inOrder(c.store.Get(o.ID), low, high)...)
		attrs = append(attrs, store.Number(ids.Probability, curve.Probability/units.Percent))
	}
	attrs = append(attrs, store.Number(abi.WREDWeight, o.Weight), store.Number(abi.WREDMark, abi.MarkModes[marked]))
	c.store.Put(o.ID, abi.WRED, append(attrs, enables...)...)
}

func (c *chip) putScheduler(o sai.Scheduler) {
	const bitsPerByte = 8
	attrs := []store.Attr{store.Number(abi.SchedulerType, o.Type)}
	if o.Type != sai.Strict {
		attrs = append(attrs, store.Number(abi.SchedulerWeight, o.Weight))
	}
	attrs = append(attrs, store.Number(abi.SchedulerMeter, abi.MeterBytes),
		store.Number(abi.SchedulerMinBurst, o.MinBurst), store.Number(abi.SchedulerMaxBurst, o.MaxBurst))
	low, high := store.Number(abi.SchedulerMinRate, o.MinRate/bitsPerByte), store.Number(abi.SchedulerMaxRate, o.MaxRate/bitsPerByte)
	if held := c.store.Get(o.ID); held.Holds(high.Of) == 0 { // there is no limit yet
		attrs = append(attrs, low, high)
	} else {
		attrs = append(attrs, inOrder(held, low, high)...)
	}
	c.store.Put(o.ID, abi.Scheduler, attrs...)
}

func (c *chip) putPool(o sai.BufferPool) {
	attrs := []store.Attr{store.Number(abi.PoolType, o.ID.Direction), store.Number(abi.PoolSize, o.Size)}
	if o.ID.Direction == sai.Ingress {
		// Shared headroom is within the size, so whichever shrinks goes first.
		headroom := store.Number(abi.PoolXOFFSize, o.XOFFSize)
		if attrs = append(attrs, headroom); headroom.N < c.store.Get(o.ID).Holds(abi.PoolXOFFSize) {
			attrs[1], attrs[2] = attrs[2], attrs[1]
		}
	}
	c.store.Put(o.ID, abi.Pool, attrs...)
}

func (c *chip) putProfile(o sai.BufferProfile) {
	threshold := store.Number(abi.ProfileStatic, o.StaticThreshold)
	if o.ID.Mode == sai.Dynamic {
		threshold = store.Number(abi.ProfileDynamic, o.DynamicThreshold)
	}
	attrs := []store.Attr{store.Ref(abi.ProfilePool, c.store.Get(o.ID.Pool)), store.Number(abi.ProfileMode, o.ID.Mode), threshold}
	reserved := store.Number(abi.ProfileReserved, o.Reserved)
	if o.ID.Pool.Direction == sai.Ingress {
		attrs = append(attrs, inOrder(c.store.Get(o.ID), store.Number(abi.ProfileXOFF, o.XOFF), reserved)...)
		attrs = append(attrs, store.Number(abi.ProfileXON, o.XON), store.Number(abi.ProfileXONOffset, o.XONOffset))
	} else {
		attrs = append(attrs, reserved)
	}
	c.store.Put(o.ID, abi.Profile, attrs...)
}

// part returns a port's queue or group, and fails the operation if a port that was made on lanes came without it.
func (c *chip) part(k sai.Key, o *store.Object) *store.Object {
	if o == nil {
		c.store.Fail(sai.Errorf(k, sai.ErrNotSupported, "the library gave the port no such %v", k.Kind()))
	}
	return o
}

func (c *chip) programGroup(k sai.PriorityGroupKey) {
	group := c.part(k, c.owned[k.Port].groups[k.Index])
	if o, exists := c.state[k].(sai.PriorityGroup); exists {
		c.store.Set(group, store.Ref(abi.GroupProfile, c.store.Get(o.Profile)))
	} else {
		c.store.Restore(group, abi.GroupProfile)
	}
}

func (c *chip) programQueue(k sai.QueueKey) {
	p := c.owned[k.Port]
	queue := c.part(k, p.queues[k.Index])
	node, schedulerAttr := p.parents[k.Index], abi.SchedulerGroupScheduler
	if node == nil {
		node, schedulerAttr = queue, abi.QueueScheduler
	}
	o, exists := c.state[k].(sai.Queue)
	if c.setRecovery(queue, o.Recovery); !exists {
		c.store.Restore(queue, abi.QueueWRED, abi.QueueProfile, abi.QueueRecoveryAction)
		c.store.Restore(node, schedulerAttr)
		return
	}
	scheduler := c.store.Get(o.Scheduler)
	if scheduler == nil && c.caps.Tables[sai.KindScheduler] > 0 { // SAI's default is WRR, and Weir's DWRR
		scheduler = c.store.Share(plainScheduler{}, abi.Scheduler, store.Number(abi.SchedulerType, sai.DWRR), store.Number(abi.SchedulerWeight, 1))
	}
	c.store.Set(queue, store.Ref(abi.QueueProfile, c.store.Get(o.Profile)), store.Ref(abi.QueueWRED, c.store.Get(o.WRED)))
	c.store.Set(node, store.Ref(schedulerAttr, scheduler))
}

// setRecovery changes the action only between recoveries.
func (c *chip) setRecovery(queue *store.Object, r sai.Recovery) {
	action := abi.ActionDrop
	if r == sai.RecoverSending {
		action = abi.ActionForward
	}
	if queue.Holds(abi.QueueRecover) != 0 && (r == sai.NoRecovery || abi.Value(queue.Holds(abi.QueueRecoveryAction)) != action) {
		c.store.Set(queue, store.Bool(abi.QueueRecover, false))
	}
	if r != sai.NoRecovery {
		c.store.Set(queue, store.Number(abi.QueueRecoveryAction, action), store.Bool(abi.QueueRecover, true))
	}
}
