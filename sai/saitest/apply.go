package saitest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"

	"github.com/weir-nos/weir/sai"
)

func (s *session) apply(ops ...sai.Op) (int, error) {
	what := fmt.Sprintf("Apply of %d operations", len(ops))
	if len(ops) == 1 {
		what = ops[0].String()
	}
	return call(s, what, func(ctx context.Context, d sai.Driver) (int, error) { return d.Apply(ctx, ops) })
}

// opTo returns the operation that creates an object, or changes it.
func (s *session) opTo(o sai.Object) sai.Op { return sai.Op{Old: s.model.State()[o.Key()], New: o} }

// put creates or changes objects in turn, rounded as hal would, and reads each
// back. At one that the capabilities rule out, the check ends as unsupported.
func (s *session) put(objects ...sai.Object) {
	for _, o := range objects {
		if s.has(o.Key().Kind()) {
			o = s.caps.Round(o)
		}
		s.putExactly(o)
	}
}

func (s *session) putExactly(o sai.Object) {
	op := s.opTo(o)
	if _, err := s.model.Admit(op); err != nil {
		s.expect(errors.Is(err, sai.ErrNotSupported) || errors.Is(err, sai.ErrTableFull) || errors.Is(err, sai.ErrNoResources),
			"the capabilities leave no valid object to try: %v", err)
		if errors.Is(err, sai.ErrNotSupported) {
			s.refuses(op, sai.ErrNotSupported, "although "+detail(err))
		}
		s.skipf("%s", detail(err))
	}
	// What a plan may pass through is for hal to refuse, and a driver may take it.
	if err := s.caps.Supports(s.model.State(), o); err != nil {
		s.skipf("%s", detail(err))
	}
	s.step(op)
	s.undo = append(s.undo, sai.Op{Old: s.model.State()[op.Key()], New: op.Old})
}

// detail returns a refusal's reason without the name of the suite's object.
func detail(err error) string {
	if e, ok := errors.AsType[*sai.Error](err); ok && e.Status != sai.ErrTableFull {
		return e.Detail
	}
	return err.Error()
}

// step carries out an operation that must succeed, and reads the chip back.
func (s *session) step(op sai.Op) {
	done, err := s.apply(op)
	s.expect(err == nil, "%v was refused, although the capabilities allow it: %v", op, err)
	s.expect(done == 1, "%v succeeded, but Apply gave done = %d, not 1", op, done)
	if op.New != nil {
		op.New = s.caps.Round(op.New)
	}
	s.model.Record(op)
	s.holdsModel("after " + op.String())
}

// adopt notes the creation of an object by other means than [session.put].
func (s *session) adopt(o sai.Object) {
	s.model.Record(sai.Op{New: o})
	s.undo = append(s.undo, sai.Op{Old: o})
}

// refuses checks that an operation fails with a status, names its object and changes nothing.
func (s *session) refuses(op sai.Op, want sai.Status, why string) {
	done, err := s.apply(op)
	if err == nil {
		s.undo = nil // the way back is no longer known
		s.failf("%v was accepted, %s; want %q", op, why, want)
	}
	s.expect(errors.Is(err, want), "%v, %s, gave %q (%v); want %q", op, why, statusOf(err), err, want)
	e, ok := errors.AsType[*sai.Error](err)
	s.expect(ok && e.Key == op.Key(), "%v was refused, but not with a *sai.Error that has its key: %v", op, err)
	s.expect(done == 0, "%v was refused, but Apply gave done = %d, not 0", op, done)
	s.holdsModel("after the refusal to " + op.String())
}

// statusOf returns the status in an error, which for one with none is [sai.ErrFailure].
func statusOf(err error) sai.Status {
	if status, ok := errors.AsType[sai.Status](err); ok {
		return status
	}
	return sai.ErrFailure
}

func (s *session) holdsModel(when string) {
	diff := difference(s.read(), s.model.State())
	s.expect(diff == "", "%s, Read %s", when, diff)
}

// difference returns the first way in which got is not want, as a predicate, or "".
func difference(got, want sai.State) string {
	both := sai.State{}
	maps.Copy(both, got)
	maps.Copy(both, want)
	for _, k := range sortedKeys(both) {
		g, w := got[k], want[k]
		switch {
		case g == nil:
			return "lacks " + sai.Name(k)
		case w == nil:
			return "has " + sai.Name(k) + ", which should not be there"
		case reflect.TypeOf(g) != reflect.TypeOf(w) || g.Key() != k:
			return fmt.Sprintf("has a %T named %v under %s", g, g.Key(), sai.Name(k))
		}
		if changed := sai.Changed(g, w); len(changed) > 0 {
			field := func(o sai.Object) reflect.Value { return reflect.ValueOf(o).FieldByName(changed[0].Name) }
			return fmt.Sprintf("gives %s of %s as %+v, not %+v", changed[0].Name, sai.Name(k), field(g), field(w))
		}
	}
	return ""
}

// cycle returns a check that puts objects. The session takes each step back afterwards.
func cycle(script func(*session)) func(*session) string {
	return func(s *session) string {
		script(s)
		return fmt.Sprintf("%d operations were carried out, read back and undone", len(s.undo))
	}
}

// edit changes an object that the chip holds.
func edit[T sai.Object](s *session, k sai.Key, change func(*T)) {
	o := sai.Get[T](s.model.State(), k)
	change(&o)
	s.put(o)
}
