package doc

import (
	"errors"
	"slices"
)

// MaxFaults is how many errors are reported at once.
const MaxFaults = 20

// Faults collects errors, so that the user can fix several in one go. The zero
// value is empty and ready.
type Faults struct {
	list []*Error
}

// Add records e, unless there are [MaxFaults] already or one says the same
// about the same place, as happens when one line serves many ports.
func (f *Faults) Add(e *Error) {
	same := func(old *Error) bool { return old.Pos == e.Pos && old.Msg == e.Msg }
	if !f.Full() && !slices.ContainsFunc(f.list, same) {
		f.list = append(f.list, e)
	}
}

// Full reports whether further errors would be dropped, so that a search for them can stop.
func (f *Faults) Full() bool { return len(f.list) >= MaxFaults }

// List returns the errors in the order in which they were added.
func (f *Faults) List() []*Error { return f.list }

// Err joins the errors, one to a line. It is nil if there are none.
func (f *Faults) Err() error {
	errs := make([]error, len(f.list))
	for i, e := range f.list {
		errs[i] = e
	}
	return errors.Join(errs...)
}
