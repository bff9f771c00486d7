package hal_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/weir-nos/weir/hal"
	"github.com/weir-nos/weir/sai"
)

var errChip = errors.New("the chip is on fire")

// flaky asks fault before each operation and each read.
type flaky struct {
	sai.Driver
	fault func(doing string) error
}

func (f *flaky) Apply(ctx context.Context, ops []sai.Op) (int, error) {
	for i, op := range ops {
		if err := f.fault(op.String()); err != nil {
			return i, err
		}
		if _, err := f.Driver.Apply(ctx, ops[i:i+1]); err != nil {
			return i, err
		}
	}
	return len(ops), nil
}

func (f *flaky) Read(ctx context.Context) (sai.State, error) {
	if err := f.fault("read"); err != nil {
		return nil, err
	}
	return f.Driver.Read(ctx)
}

// failing fails each of the named things once.
func failing(things ...string) func(string) error {
	return func(doing string) error {
		if len(things) == 0 || doing != things[0] {
			return nil
		}
		things = things[1:]
		return errChip
	}
}

// programmed returns a newly opened chip that already holds s, and its bare driver.
func programmed(t *testing.T, s sai.State, fault func(string) error) (*hal.Chip, sai.Driver) {
	t.Helper()
	driver, caps := smallChip(t)
	ops, planned := hal.Plan(caps, nil, s)
	_, applied := driver.Apply(t.Context(), ops)
	chip, opened := hal.Open(t.Context(), &flaky{driver, fault})
	if err := errors.Join(planned, applied, opened); err != nil {
		t.Fatal(err)
	}
	return chip, driver
}

var (
	stateA = state(port(), sai.WRED{ID: "a"}, queue("a"))
	stateB = state(port(), sai.WRED{ID: "b"}, queue("b"))
)

func TestFailureLeadsToTheFallback(t *testing.T) {
	other := state(port(), queue(""))
	for name, c := range map[string]struct{ fallback, want sai.State }{"given": {other, other}, "what was held": {nil, stateA}} {
		chip, driver := programmed(t, stateA, failing("remove WRED profile a"))
		err := chip.Commit(t.Context(), stateB, c.fallback)
		if _, ok := errors.AsType[*hal.DriverError](err); !ok || err.Error() != "the driver failed to remove WRED profile a: the chip is on fire" {
			t.Errorf("%s: %v", name, err)
		}
		wantState(t, driver, c.want)
	}
}

// Half way, the table is full of the profile to keep and the one in use.
func TestFallbackGetsPastAFullTable(t *testing.T) {
	old := state(port(), sai.WRED{ID: "a"}, sai.WRED{ID: "idle"}, queue("a"))
	chip, driver := programmed(t, old, failing("remove WRED profile a"))
	if err := chip.Commit(t.Context(), stateB, old); !errors.Is(err, errChip) || strings.Contains(err.Error(), "neither") {
		t.Error(err)
	}
	wantState(t, driver, old)
}

func TestFallbackOutlivesTheContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	chip, driver := programmed(t, stateA, func(doing string) error {
		if doing == "change queue a:0" {
			cancel()
		}
		return nil
	})
	if err := chip.Commit(ctx, stateB, stateA); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
	wantState(t, driver, stateA)
}

func TestNextCommitMendsAFailedFallback(t *testing.T) {
	for _, second := range []string{"read", "change queue a:0"} {
		chip, driver := programmed(t, stateA, failing("remove WRED profile a", second))
		if err := chip.Commit(t.Context(), stateB, stateA); err == nil || !strings.Contains(err.Error(), "neither the old state nor the new") {
			t.Errorf("failing to %s: %v", second, err)
		}
		if err := chip.Commit(t.Context(), stateA, stateA); err != nil {
			t.Error(err)
		}
		wantState(t, driver, stateA)
	}
}

func TestUnreadableChipIsNotWritten(t *testing.T) {
	chip, driver := programmed(t, stateA, failing("read"))
	if _, ok := errors.AsType[*hal.DriverError](chip.Commit(t.Context(), stateB, sai.State{})); !ok {
		t.Error("no driver error")
	}
	wantState(t, driver, stateA)
}
