// Package agent is the control plane of one switch. It owns the running config
// and the operational state, compiles them to the state that the chip should
// hold, and is the only writer to the driver.
//
// It has no goroutines, clock or I/O of its own, so the same code runs in the
// simulator and on a switch.
package agent

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/weir-nos/weir/hal"
	"github.com/weir-nos/weir/mgmt/internal/config"
	"github.com/weir-nos/weir/mgmt/internal/doc"
	"github.com/weir-nos/weir/sai"
)

// Agent runs one switch. It is not safe for concurrent use.
type Agent struct {
	chip    *hal.Chip
	ports   []string
	layer   *config.Layer
	running *config.Config // nil before the first commit
	oper    operational
	desired sai.State
}

// operational is what shapes the chip's state besides the config.
type operational struct {
	stopped map[sai.PortKey]bool
}

// New takes charge of a driver. It writes nothing until the first [Agent.Commit].
func New(ctx context.Context, driver sai.Driver) (*Agent, error) {
	chip, err := hal.Open(ctx, driver)
	if err != nil {
		return nil, err
	}
	return &Agent{chip: chip, ports: portNames(chip.Capabilities()), oper: operational{stopped: map[sai.PortKey]bool{}}}, nil
}

func portNames(caps *sai.Capabilities) []string {
	var names []string
	for name := range caps.Ports {
		names = append(names, string(name))
	}
	slices.SortFunc(names, doc.CompareNames)
	return names
}

// Layer returns the running config, as it was given.
func (a *Agent) Layer() *config.Layer { return a.layer }

// Running returns the running config, resolved for the chip's ports.
func (a *Agent) Running() *config.Config { return a.running }

// Capabilities returns what the chip can do.
func (a *Agent) Capabilities() *sai.Capabilities { return a.chip.Capabilities() }

// Commit makes layer the running config, and returns any warnings about it.
//
// A config that is invalid or beyond the chip gives a [*doc.Error], and no
// write. If the driver fails, the error is a [*hal.DriverError] and the chip is
// put back. Either way the running config stays as it was.
func (a *Agent) Commit(ctx context.Context, layer *config.Layer) ([]*doc.Error, error) {
	cfg, err := layer.Resolve(a.ports)
	if err != nil {
		return nil, err
	}
	warnings, err := a.apply(ctx, cfg, a.oper)
	if err != nil {
		return nil, err
	}
	a.layer = layer
	return slices.Concat(cfg.Warnings, warnings), nil
}

// Stop stops a port's transmitter, or with false resumes it. Its queues go on
// filling. This is not config, and lasts across commits.
func (a *Agent) Stop(ctx context.Context, port sai.PortKey, stopped bool) error {
	if a.desired[port] == nil {
		return sai.Errorf(port, sai.ErrNotFound, "it is not configured")
	}
	oper := a.oper
	oper.stopped = maps.Clone(oper.stopped)
	oper.stopped[port] = stopped
	_, err := a.apply(ctx, a.running, oper)
	return err
}

func (a *Agent) apply(ctx context.Context, cfg *config.Config, oper operational) ([]*doc.Error, error) {
	desired, warnings, err := compile(cfg, oper, a.chip.Capabilities())
	if err != nil {
		return nil, err
	}
	if err := a.chip.Commit(ctx, desired, a.desired); err != nil {
		return nil, locate(cfg, a.chip.Capabilities(), err)
	}
	a.running, a.oper, a.desired = cfg, oper, desired
	return warnings, nil
}

// Check reports what a first [Agent.Commit] of layer would, on a chip with these capabilities.
func Check(layer *config.Layer, caps *sai.Capabilities) ([]*doc.Error, error) {
	cfg, err := layer.Resolve(portNames(caps))
	if err != nil {
		return nil, err
	}
	desired, warnings, err := compile(cfg, operational{}, caps)
	if err == nil {
		_, err = hal.Plan(caps, nil, desired)
	}
	if err != nil {
		return nil, locate(cfg, caps, err)
	}
	return slices.Concat(cfg.Warnings, warnings), nil
}

// locate turns a refusal of an object into an error at the config that gave rise to it.
func locate(cfg *config.Config, caps *sai.Capabilities, err error) error {
	_, failed := errors.AsType[*hal.DriverError](err)
	if refusal, ok := errors.AsType[*sai.Error](err); ok && !failed {
		return cfg.Errorf(origin(cfg, caps, refusal), "%v", refusal)
	}
	return err
}
