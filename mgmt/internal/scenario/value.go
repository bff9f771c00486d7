package scenario

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/weir-nos/weir/mgmt/internal/doc"
)

// refusal carries the first fault in the input up the stack as a panic, so that
// the readers need not test an error after every key. It never leaves the
// package: each exported function that reads values defers [catch].
type refusal struct{ err error }

func catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case refusal:
		*err = r.err
	default:
		panic(r)
	}
}

// must refuses the input with an error that already says where it is.
func must(err error) {
	if err != nil {
		panic(refusal{err})
	}
}

// value is a node and the way to it. Its methods refuse the input, and do not
// return, if the node is not what they read.
type value struct {
	node *doc.Node // nil if the key was not given
	pos  doc.Pos   // where to point: a single value's own line, or else its key's
	path string
}

func (v value) given() bool { return v.node != nil }

func (v value) is(kind doc.Kind) bool { return v.given() && v.node.Kind == kind }

func (v value) errorf(format string, args ...any) *doc.Error {
	return doc.Errorf(v.pos, v.path, format, args...)
}

func (v value) refuse(format string, args ...any) { must(v.errorf(format, args...)) }

// check refuses the value with an error that does not say where it is.
func (v value) check(err error) {
	if err != nil {
		v.refuse("%v", err)
	}
}

// checkFile refuses the input with an error from the file that the value names.
// One that has no line of its own is reported at the value.
func (v value) checkFile(err error) {
	if e, ok := errors.AsType[*doc.Error](err); ok && e.Pos == v.pos {
		v.refuse("%s", e.Msg)
	} else if ok && e.Pos.Line != 0 {
		must(err)
	}
	v.check(err)
}

func (v value) child(f doc.Field) value {
	c := value{f.Value, f.Pos, doc.Join(v.path, f.Key)}
	if c.is(doc.Scalar) {
		c.pos = c.node.Pos
	}
	return c
}

// expect refuses a node of another kind. what describes the right one.
func (v value) expect(kind doc.Kind, what string) {
	switch {
	case v.is(doc.Empty), v.is(doc.Scalar) && strings.TrimSpace(v.node.Text) == "":
		v.refuse("the value is missing; write %s", what)
	case v.is(kind):
	case v.is(doc.Scalar):
		v.refuse("found %s; write %s", quote(v.node.Text), what)
	default:
		v.refuse("found %v; write %s", v.node.Kind, what)
	}
}

func (v value) text(what string) string {
	v.expect(doc.Scalar, what)
	return v.node.Text
}

// items yields the items of a list, or nothing if it was not given.
func (v value) items(what string) iter.Seq[value] {
	return func(yield func(value) bool) {
		if !v.given() {
			return
		}
		v.expect(doc.List, what)
		for i, item := range v.node.Items {
			if !yield(value{item, item.Pos, doc.Join(v.path, strconv.Itoa(i))}) {
				return
			}
		}
	}
}

// oneOrMore returns the items of a list, or else the value itself.
func (v value) oneOrMore(what string) []value {
	if !v.is(doc.List) {
		return []value{v}
	}
	if len(v.node.Items) == 0 {
		v.refuse("the list is empty; write %s", what)
	}
	return slices.Collect(v.items(what))
}

// entries yields a map whose keys the user chose, or nothing if it was not
// given. Each key comes as a single value of its own.
func (v value) entries(what string) iter.Seq2[value, value] {
	return func(yield func(key, entry value) bool) {
		if !v.given() {
			return
		}
		v.expect(doc.Map, what)
		for _, f := range v.node.Fields {
			if !yield(value{doc.NewScalar(f.Pos, f.Key), f.Pos, v.path}, v.child(f)) {
				return
			}
		}
	}
}

// object is a map whose keys are keywords, in any letter case.
type object struct{ value }

// object refuses anything but a map with some of the given keys. A value that
// was not given reads as an empty map.
func (v value) object(keys ...string) object {
	if !v.given() {
		return object{value{doc.NewMap(v.pos), v.pos, v.path}}
	}
	if !v.is(doc.Map) {
		v.expect(doc.Map, "{} or a map with some of the keys "+strings.Join(keys, ", "))
	}
	for i, f := range v.node.Fields {
		at := value{pos: f.Pos, path: v.path}
		if !slices.Contains(keys, strings.ToLower(f.Key)) {
			at.refuse("unknown key %s; %s", quote(f.Key), doc.Hint(f.Key, keys))
		}
		if first := fieldFold(v.node, f.Key); first != i {
			at.refuse("the key %q is repeated; it is also at %v", f.Key, v.node.Fields[first].Pos)
		}
	}
	return object{v}
}

func fieldFold(n *doc.Node, key string) int {
	return slices.IndexFunc(n.Fields, func(f doc.Field) bool { return strings.EqualFold(f.Key, key) })
}

// get returns a key's value. One that was not given points at the map.
func (o object) get(key string) value {
	i := fieldFold(o.node, key)
	if i < 0 {
		return value{pos: o.pos, path: o.path}
	}
	return o.child(o.node.Fields[i])
}

// need is get for a key that has no default.
func (o object) need(key, example string) value {
	v := o.get(key)
	if !v.given() {
		o.refuse("%s is missing; write, for example, %s: %s", key, key, example)
	}
	return v
}

// oneOf returns the one of the keys that was given, or "" if none was.
func (o object) oneOf(keys ...string) (string, value) {
	found, at := "", value{pos: o.pos, path: o.path}
	for _, key := range keys {
		if v := o.get(key); v.given() {
			if found != "" {
				v.refuse("%s and %s are both given; keep one", found, key)
			}
			found, at = key, v
		}
	}
	return found, at
}

// quote is %q for text that may be of any length.
func quote(text string) string {
	const longest = 100
	if len(text) > longest {
		return fmt.Sprintf("%.*q...", longest, text)
	}
	return strconv.Quote(text)
}
