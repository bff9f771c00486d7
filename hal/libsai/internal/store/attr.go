package store

import (
	"errors"
	"slices"

	"github.com/weir-nos/weir/hal/libsai/internal/abi"
	"github.com/weir-nos/weir/hal/libsai/internal/capi"
	"github.com/weir-nos/weir/sai"
)

// Attr is an attribute and its value, which may be another object.
type Attr struct {
	capi.Attr
	ref *Object
}

// Number gives a value to a scalar attribute.
func Number[T capi.Integer](a *abi.Attr, n T) Attr { return Attr{Attr: capi.Number(a, n)} }

// Bool gives a value to a boolean attribute.
func Bool(a *abi.Attr, b bool) Attr { return Attr{Attr: capi.Bool(a, b)} }

// Bytes gives a value to an attribute that is not a scalar.
func Bytes(a *abi.Attr, b []byte) Attr { return Attr{Attr: capi.Bytes(a, b)} }

// Ref has an attribute refer to an object, or with nil to none.
func Ref(a *abi.Attr, o *Object) Attr { return Attr{capi.Attr{Of: a}, o} }

func (a Attr) resolve() capi.Attr {
	if a.ref != nil {
		return capi.Number(a.Of, a.ref.OID)
	}
	return a.Attr
}

func (a Attr) isDefault() bool { return a == byDefault(a.Of) }

func byDefault(a *abi.Attr) Attr { return Attr{Attr: capi.Attr{Of: a, N: a.Default}} }

func index(attrs []Attr, of *abi.Attr) int {
	return slices.IndexFunc(attrs, func(a Attr) bool { return a.Of == of })
}

// Set writes, in order, the attributes that differ from what an object holds.
func (s *Store) Set(o *Object, attrs ...Attr) {
	for _, a := range attrs {
		s.set(o, a, false)
	}
}

// Force writes attributes whatever the object is thought to hold.
func (s *Store) Force(o *Object, attrs ...Attr) {
	for _, a := range attrs {
		s.set(o, a, true)
	}
}

// Restore gives attributes the values that they had before they were first written.
func (s *Store) Restore(o *Object, attrs ...*abi.Attr) {
	for _, a := range attrs {
		if s.err != nil {
			return
		}
		if i := index(o.found, a); i >= 0 {
			s.set(o, o.found[i], false)
		}
	}
}

func (s *Store) set(o *Object, a Attr, force bool) {
	if s.err != nil {
		return
	}
	old, sure := s.held(o, a.Of)
	if index(o.found, a.Of) < 0 && o.adopted {
		o.found = append(o.found, old)
	}
	if old == a && sure && !force {
		return
	}
	s.Do(func() error { return s.write(o, a, old) }, func() error { return s.write(o, old, a) })
}

// held returns what an attribute holds. A library need not answer for one that
// was never written, and then SAI's default is only a guess.
func (s *Store) held(o *Object, of *abi.Attr) (a Attr, sure bool) {
	if i := index(o.attrs, of); i >= 0 {
		return o.attrs[i], true
	}
	if !o.adopted {
		return byDefault(of), true
	}
	got, err := s.lib.Get(o.OID, of)
	if err != nil {
		return byDefault(of), false
	}
	o.attrs = append(o.attrs, Attr{Attr: got})
	return Attr{Attr: got}, true
}

func (s *Store) write(o *Object, a, old Attr) error {
	// A library that lacks an attribute behaves as by its default.
	if err := s.lib.Set(o.Target, a.resolve()); err != nil && (a != old || !a.isDefault() || !errors.Is(err, sai.ErrNotSupported)) {
		return err
	}
	if i := index(o.attrs, a.Of); i >= 0 {
		o.attrs[i] = a
	} else {
		o.attrs = append(o.attrs, a)
	}
	s.use(a.ref, +1)
	s.use(old.ref, -1)
	return nil
}
