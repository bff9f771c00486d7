package libsai

import (
	"errors"
	"slices"

	"github.com/weir-nos/weir/hal/libsai/internal/abi"
	"github.com/weir-nos/weir/hal/libsai/internal/capi"
	"github.com/weir-nos/weir/sai"
)

// counterSet names the objects that keep the same counters.
type counterSet struct {
	kind      *abi.Type
	direction sai.Direction // of a pool
}

// counterList is the counters that a library has for a set, and all their stats in order.
type counterList struct {
	counters []abi.Counter
	stats    []abi.Stat
}

func (l *counterList) has(name sai.Counter) bool {
	return l != nil && slices.ContainsFunc(l.counters, func(c abi.Counter) bool { return c.Name == name })
}

// counterList tries each counter once, on the first object that is asked about,
// since one stat that a library lacks fails a whole call.
func (c *chip) counterList(set counterSet, id capi.OID) (*counterList, error) {
	if l := c.counters[set]; l != nil {
		return l, nil
	}
	var (
		l       counterList
		failure error
	)
	for _, counter := range abi.Counters[set.kind] {
		switch _, err := c.lib.Stats(set.kind, id, counter.Stats); {
		case err == nil:
			l.counters, l.stats = append(l.counters, counter), append(l.stats, counter.Stats...)
		case !errors.Is(err, sai.ErrNotSupported) && !errors.Is(err, sai.ErrInvalid):
			failure = err
		}
	}
	// A plain failure may be a library's way to say no, or may pass; so the list is not kept.
	if failure == nil {
		c.counters[set] = &l
	} else if len(l.counters) == 0 {
		return nil, failure
	}
	return &l, nil
}

func (c *chip) sample(key sai.Key) (sai.Sample, error) {
	sample := sai.Sample{Key: key, Values: map[sai.Counter]uint64{}}
	switch {
	case key == nil:
		return sample, sai.ErrInvalid
	case c.state[key] == nil:
		return sample, sai.Errorf(key, sai.ErrNotFound, "it does not exist")
	}
	var (
		set counterSet
		id  capi.OID
	)
	switch k := key.(type) {
	case sai.PortKey:
		set.kind, id = abi.Port, c.owned[k].OID
	case sai.QueueKey:
		set.kind, id = abi.Queue, c.owned[k.Port].queues[k.Index].OID
	case sai.PriorityGroupKey:
		set.kind, id = abi.Group, c.owned[k.Port].groups[k.Index].OID
	case sai.BufferPoolKey:
		set, id = counterSet{abi.Pool, k.Direction}, c.store.Get(k).OID
	default:
		return sample, sai.Errorf(key, sai.ErrNotSupported, "it has no counters")
	}
	list, err := c.counterList(set, id)
	if err != nil || len(list.stats) == 0 {
		return sample, blame(key, err)
	}
	values, err := c.lib.Stats(set.kind, id, list.stats)
	if err != nil {
		return sample, blame(key, err)
	}
	for _, counter := range list.counters {
		for range counter.Stats {
			sample.Values[counter.Name] += values[0] * counter.Scale
			values = values[1:]
		}
	}
	return sample, nil
}
