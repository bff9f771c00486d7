package agent

import (
	"fmt"
	"slices"

	"github.com/weir-nos/weir/lldp/dcbx"
	"github.com/weir-nos/weir/mgmt/internal/config"
	"github.com/weir-nos/weir/sai"
	"github.com/weir-nos/weir/sai/units"
)

// adoptETS gives a port the queues and shares that its neighbour recommends, in place of its own.
func (c *compiler) adoptETS(p *port, tables *dcbx.Tables) {
	for queue := range p.Queues {
		q := &p.Queues[queue]
		if q.Scheduling, q.Weight = config.DWRR, max(tables.Bandwidth[queue], 1); tables.Algorithm[queue] != dcbx.ETS {
			q.Scheduling = config.Strict
		}
	}
	byClass, byPriority := slices.Clone(c.entries(p.object.ClassToQueue)), make([]uint8, units.Priorities)
	for priority, queue := range tables.Queue {
		byClass[c.classOf(p, units.Priority(priority))], byPriority[priority] = uint8(queue), uint8(queue)
	}
	bind := func(t sai.MapType, entries []uint8) sai.QoSMapKey {
		key := sai.QoSMapKey{Type: t, Name: fmt.Sprintf("%sdcbx-%x", variantMark, entries)}
		c.state.Put(sai.QoSMap{ID: key, Entries: entries})
		return key
	}
	p.replaced = []sai.QoSMapKey{p.object.ClassToQueue, p.object.PriorityToQueue}
	p.object.ClassToQueue, p.object.PriorityToQueue = bind(sai.ClassToQueue, byClass), bind(sai.PriorityToQueue, byPriority)
}
