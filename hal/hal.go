// Package hal makes a driver hold a desired state. Its callers say what should
// be true and never order an operation themselves: a commit, a rollback and a
// restart are all the difference between two states.
//
// A state that the chip cannot hold is refused before the first write, and
// applying a state twice writes nothing the second time.
package hal

import (
	"context"
	"errors"
	"fmt"

	"github.com/weir-nos/weir/sai"
)

// Chip is a driver and what it is known to hold. It is the driver's only
// writer, and is not safe for concurrent use.
type Chip struct {
	driver sai.Driver
	caps   sai.Capabilities
	held   sai.State // nil when it has to be read again
}

// Open asks a driver what it can do. What the chip already holds is adopted by
// the first [Chip.Commit].
func Open(ctx context.Context, d sai.Driver) (*Chip, error) {
	caps, err := d.Describe(ctx)
	if err != nil {
		return nil, &DriverError{Doing: "describe the chip", Err: err}
	}
	return &Chip{driver: d, caps: caps}, nil
}

// Capabilities returns what the chip can do. The caller must not change it.
func (c *Chip) Capabilities() *sai.Capabilities { return &c.caps }

// DriverError is a failure of the driver or the chip, as opposed to a refusal
// of the state that was asked for.
type DriverError struct {
	Doing string
	Err   error
}

func (e *DriverError) Error() string { return "the driver failed to " + e.Doing + ": " + e.Err.Error() }
func (e *DriverError) Unwrap() error { return e.Err }

// Commit makes the chip hold want, rounded to the chip's granularity.
//
// A refusal is a [*sai.Error], and nothing has been written. If the driver
// fails, Commit reads the chip, takes it to fallback, and returns a
// [*DriverError]. If that fails too, the error says so, and the next Commit
// starts from whatever the chip then holds.
func (c *Chip) Commit(ctx context.Context, want, fallback sai.State) error {
	err := c.reach(ctx, want)
	if _, failed := errors.AsType[*DriverError](err); !failed {
		return err
	}
	// The way back must not be cut short by the deadline that may have caused the failure.
	if undo := c.reach(context.WithoutCancel(ctx), fallback); undo != nil {
		return fmt.Errorf("%w; the chip is in neither the old state nor the new one, because then %w", err, undo)
	}
	return err
}

func (c *Chip) reach(ctx context.Context, want sai.State) error {
	if c.held == nil {
		held, err := c.driver.Read(ctx)
		if err != nil {
			return &DriverError{Doing: "read the chip", Err: err}
		}
		if c.held = held; held == nil {
			c.held = sai.State{}
		}
	}
	ops, err := Plan(&c.caps, c.held, want)
	if err != nil || len(ops) == 0 {
		return err
	}
	if done, err := c.driver.Apply(ctx, ops); err != nil {
		c.held = nil
		return &DriverError{Doing: ops[min(max(done, 0), len(ops)-1)].String(), Err: err}
	}
	for _, op := range ops {
		c.held.Apply(op)
	}
	return nil
}
