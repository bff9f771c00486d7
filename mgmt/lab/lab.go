// Package lab runs a scenario in virtual time. Each switch is the real agent
// over the real driver over a software chip; nothing else writes a chip's tables.
package lab

import (
	"context"
	"fmt"

	"github.com/weir-nos/weir/asicsim"
	"github.com/weir-nos/weir/asicsim/fabric"
	"github.com/weir-nos/weir/hal/sim"
	"github.com/weir-nos/weir/mgmt/internal/agent"
	"github.com/weir-nos/weir/mgmt/internal/config"
	"github.com/weir-nos/weir/mgmt/internal/doc"
	"github.com/weir-nos/weir/mgmt/internal/scenario"
	"github.com/weir-nos/weir/sai"
	"github.com/weir-nos/weir/sai/units"
)

// Lab is a scenario that has been checked and has booted, and stands at time 0.
// It runs once.
type Lab struct {
	scenario *scenario.Scenario
	network  *fabric.Network
	nodes    []*node
	hosts    []*fabric.Host
	links    []*fabric.Link
	flows    [][]*flow // by the scenario's flow, then by pair

	warnings []error
	warned   map[doc.Error]bool
	ran      bool
}

// node is one switch, from its chip up to its agent.
type node struct {
	*scenario.Switch
	hardware *fabric.Switch
	agent    *agent.Agent
	// links has the scenario's link for each port, or -1.
	links []int
	// areas has each queue's area at measure-from, by port.
	areas [][units.Priorities]asicsim.Area
}

// Load reads a scenario, applies the PATH=VALUE overrides in sets, and boots
// its switches. Every fault in the input is found here, before any traffic.
func Load(ctx context.Context, path string, sets ...string) (*Lab, error) {
	s, err := scenario.Load(path, sets)
	if err != nil {
		return nil, err
	}
	l := &Lab{scenario: s, network: fabric.New(s.Seed), warned: map[doc.Error]bool{}}
	l.warn(s.Warnings)
	plan := newPlan(s)
	l.wire(plan)
	if err := l.boot(ctx, plan); err != nil {
		return nil, err
	}
	if err := l.rehearse(ctx); err != nil {
		return nil, err
	}
	l.converge()
	l.network.Start()
	l.addFlows()
	if _, err := scenario.Evaluate(s.Expect, l.metrics); err != nil {
		return nil, err
	}
	return l, nil
}

// Warnings returns what is allowed in the scenario but is probably not meant.
func (l *Lab) Warnings() []error { return l.warnings }

// Inputs returns the paths of the scenario and of the files that it names.
func (l *Lab) Inputs() []string { return l.scenario.Inputs }

// warn keeps one warning for each place and wording, however many switches it is true of.
func (l *Lab) warn(warnings []*doc.Error) {
	for _, w := range warnings {
		if key := (doc.Error{Pos: w.Pos, Msg: w.Msg}); !l.warned[key] {
			l.warned[key] = true
			l.warnings = append(l.warnings, w)
		}
	}
}

// wire builds the hardware.
func (l *Lab) wire(plan *plan) {
	s := l.scenario
	for i := range s.Switches {
		sw := &s.Switches[i]
		l.nodes = append(l.nodes, &node{
			Switch: sw, hardware: l.network.AddSwitch(sw.Name, sw.Chip, len(sw.Ports), switchMAC(i)),
			links: plan.links[i], areas: make([][units.Priorities]asicsim.Area, len(sw.Ports)),
		})
	}
	port := func(e scenario.End) fabric.Port {
		return fabric.Port{Switch: l.nodes[e.Node].hardware, ID: asicsim.PortID(e.Port)}
	}
	l.hosts = make([]*fabric.Host, len(s.Hosts))
	for _, link := range s.Links {
		a, b, cable := link.Ends[0], link.Ends[1], fabric.Cable{Delay: link.Delay, Loss: link.Loss}
		if b.IsHost {
			l.hosts[b.Node] = l.network.AddHost(plan.host(b.Node), port(a), a.PauseDelay, cable)
			l.links = append(l.links, l.hosts[b.Node].Link)
		} else {
			l.links = append(l.links, l.network.Join([2]fabric.Port{port(a), port(b)}, [2]units.Duration{a.PauseDelay, b.PauseDelay}, cable))
		}
	}
}

// boot starts each switch's agent and commits its config.
func (l *Lab) boot(ctx context.Context, plan *plan) error {
	for i, n := range l.nodes {
		if pos, found := n.Config.ForwardingPos(); found {
			l.warn([]*doc.Error{doc.Errorf(pos, "", "the lab replaces this config's VLANs, addresses and routes with its own")})
		}
		layer, err := plan.layer(i)
		if err != nil {
			return err
		}
		if n.agent, err = startAgent(ctx, n.hardware.Chip, n.Ports); err != nil {
			return err
		}
		if err := l.commit(ctx, n.Name, n.agent, layer); err != nil {
			return err
		}
	}
	return nil
}

func startAgent(ctx context.Context, chip *asicsim.Chip, ports []string) (*agent.Agent, error) {
	names := make([]sai.PortKey, len(ports))
	for i, name := range ports {
		names[i] = sai.PortKey(name)
	}
	device, err := sim.NewDevice(chip, names)
	if err != nil {
		return nil, err
	}
	return agent.New(ctx, device.Open(sai.Options{}))
}

func (l *Lab) commit(ctx context.Context, name string, a *agent.Agent, layer *config.Layer) error {
	warnings, err := a.Commit(ctx, layer)
	if err != nil {
		return fmt.Errorf("%w (on switch %s)", err, name)
	}
	l.warn(warnings)
	return nil
}

// converge does what comes before time 0. Hosts announce themselves one at a
// time, so that no announcement is lost to another.
func (l *Lab) converge() {
	if !l.scenario.Bridged || l.scenario.ColdStart {
		return
	}
	for _, h := range l.hosts {
		h.Announce()
		l.network.Settle(units.Second)
	}
}
