//go:build linux

package switchdev

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"

	"github.com/weir-nos/weir/hal/switchdev/internal/kernel"
	"github.com/weir-nos/weir/sai"
)

const softwareSetting = "software-qdiscs"

// Open probes the interfaces in opts.Ports and returns a driver for them. It
// needs CAP_NET_ADMIN and CAP_NET_RAW. Without a StateDir, the next driver does
// not know what this one programmed.
func Open(ctx context.Context, opts sai.Options) (sai.Driver, error) {
	software, err := checkOptions(&opts)
	if err != nil {
		return nil, err
	}
	d := &driver{
		kernel: kernel.New(kernel.Running()), log: cmp.Or(opts.Log, slog.New(slog.DiscardHandler)),
		store: store(opts.StateDir), software: software, devices: map[sai.PortKey]*device{},
	}
	saved, err := d.store.load()
	if err != nil {
		return nil, err
	}
	if err := d.probe(ctx, opts.Ports, &saved.Hardware); err != nil {
		return nil, err
	}
	d.caps = d.hardware.capabilities(software, probeHost())
	d.ledger = sai.NewLedger(&d.caps, nil)
	d.state = d.ledger.State()
	d.adopt(saved.Objects)
	if d.events, err = listen(opts.OnEvent, d.log); err != nil {
		return nil, err
	}
	if err := d.start(); err != nil {
		d.events.close()
		return nil, err
	}
	return d, nil
}

// checkOptions returns whether qdiscs may run in software.
func checkOptions(opts *sai.Options) (software bool, err error) {
	for _, name := range slices.Sorted(maps.Keys(opts.Settings)) {
		switch value := opts.Settings[name]; {
		case name != softwareSetting:
			return false, fmt.Errorf("%w: switchdev has no setting %q; it has %s", sai.ErrInvalid, name, softwareSetting)
		case value != "true" && value != "false":
			return false, fmt.Errorf("%w: %s is %q, and must be true or false", sai.ErrInvalid, name, value)
		}
	}
	if len(opts.Ports) == 0 {
		return false, fmt.Errorf("%w: switchdev was given no interface", sai.ErrInvalid)
	}
	for port, name := range opts.Ports {
		if port == "" || name == "" {
			return false, fmt.Errorf("%w: port %q on interface %q lacks a name", sai.ErrInvalid, port, name)
		}
	}
	return opts.Settings[softwareSetting] == "true", nil
}

// adopt puts objects in the ledger without programming them, and returns their
// keys. It leaves out those that it has, and those of ports that it was not given.
func (d *driver) adopt(objects sai.State) (adopted []sai.Key) {
	for _, k := range slices.SortedFunc(maps.Keys(objects), sai.CompareKeys) {
		op, err := d.ledger.Admit(sai.Op{New: objects[k]})
		if err != nil {
			d.log.Debug("not taking over a saved object", "error", err)
			continue
		}
		if p, ok := op.New.(sai.Port); ok {
			c, parts, part := d.place(&p)
			if len(c.devices()) != parts {
				continue
			}
			d.devices[p.ID] = c.devices()[part]
		}
		d.ledger.Record(op)
		adopted = append(adopted, k)
	}
	return adopted
}

// start takes back what an Apply had created when its process died, and begins to report events.
func (d *driver) start() error {
	unfinished, err := d.store.loadIntent()
	if err != nil {
		return err
	}
	d.discard(d.adopt(unfinished))
	d.events.trap(d.state[sai.TrapLLDP] != nil)
	if err := d.watchPorts(); err != nil {
		return err
	}
	return d.commit()
}
