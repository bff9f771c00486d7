package config

import (
	"fmt"
	"reflect"
	"sync"

	"github.com/weir-nos/weir/mgmt/internal/schema"
)

// A decoder stores valid data, or the defaults if d is nil, in a zero Go value.
// Decoders are built once from the schema and the "yang" tags, and building one
// fails unless the two mirror each other.
type decoder func(d *schema.Data, out reflect.Value)

type decoderSet struct{ whole, vlan decoder }

var decoders = sync.OnceValue(func() decoderSet {
	must := func(d decoder, err error) decoder {
		if err != nil {
			panic("config: the Go types do not mirror the YANG module: " + err.Error())
		}
		return d
	}
	return decoderSet{
		whole: must(newDecoder(schema.Switch(), reflect.TypeFor[Switch]())),
		vlan:  must(newDecoder(schema.Switch().Child("vlans").Entry, reflect.TypeFor[VLAN]())),
	}
})

func newDecoder(n *schema.Node, t reflect.Type) (decoder, error) {
	switch {
	case t.Kind() == reflect.Pointer:
		return pointerDecoder(n, t)
	case n.Kind == schema.Leaf:
		return leafDecoder(n, t)
	case n.Kind == schema.LeafList && t.Kind() == reflect.Slice:
		return sliceDecoder(n, t)
	case n.Kind == schema.List && t.Kind() == reflect.Map:
		return mapDecoder(n, t)
	case n.Kind == schema.List && t.Kind() == reflect.Array:
		return arrayDecoder(n, t)
	case n.Kind == schema.Container && t.Kind() == reflect.Struct:
		return structDecoder(n, t)
	}
	return nil, fmt.Errorf("%v cannot hold %s", t, n.Name)
}

func pointerDecoder(n *schema.Node, t reflect.Type) (decoder, error) {
	if !n.Presence && (n.Kind != schema.Leaf || n.Default != nil) {
		return nil, fmt.Errorf("%s is never absent, so it needs no pointer", n.Name)
	}
	elem, err := newDecoder(n, t.Elem())
	return func(d *schema.Data, out reflect.Value) {
		if d != nil {
			out.Set(reflect.New(t.Elem()))
			elem(d, out.Elem())
		}
	}, err
}

func leafDecoder(n *schema.Node, t reflect.Type) (decoder, error) {
	set, err := newSetter(n, t)
	return func(d *schema.Data, out reflect.Value) {
		if d != nil {
			set(d.Value, out)
		} else if n.Default != nil {
			set(*n.Default, out)
		}
	}, err
}

func sliceDecoder(n *schema.Node, t reflect.Type) (decoder, error) {
	set, err := newSetter(n, t.Elem())
	return func(d *schema.Data, out reflect.Value) {
		if d == nil || len(d.Items) == 0 {
			return
		}
		out.Set(reflect.MakeSlice(t, len(d.Items), len(d.Items)))
		for i, item := range d.Items {
			set(item, out.Index(i))
		}
	}, err
}

// entryDecoder decodes an entry of the list n. An entry of one value may be held as just that value.
func entryDecoder(n *schema.Node, t reflect.Type) (decoder, error) {
	whole, err := newDecoder(n.Entry, t)
	sole := n.Sole()
	if err == nil || sole == nil {
		return whole, err
	}
	value, err := newDecoder(sole, t)
	return func(d *schema.Data, out reflect.Value) { value(d.Child(sole), out) }, err
}

func mapDecoder(n *schema.Node, t reflect.Type) (decoder, error) {
	setKey, err := newSetter(n.Key, t.Key())
	if err != nil {
		return nil, err
	}
	entry, err := entryDecoder(n, t.Elem())
	return func(d *schema.Data, out reflect.Value) {
		if d == nil {
			return
		}
		key, elem := reflect.New(t.Key()).Elem(), reflect.New(t.Elem()).Elem()
		for k, e := range d.Entries(n) {
			if out.IsNil() {
				out.Set(reflect.MakeMap(t))
			}
			elem.SetZero()
			setKey(k, key)
			entry(e, elem)
			out.SetMapIndex(key, elem)
		}
	}, err
}

// arrayDecoder fills every element, given or not.
func arrayDecoder(n *schema.Node, t reflect.Type) (decoder, error) {
	key := n.Key.Type
	if key.Base != schema.Integer || len(key.Ranges) != 1 || key.Ranges[0] != (schema.Range{Max: int64(t.Len() - 1)}) {
		return nil, fmt.Errorf("the keys of %s are not the indexes of %v", n.Name, t)
	}
	entry, err := entryDecoder(n, t.Elem())
	return func(d *schema.Data, out reflect.Value) {
		for i := range t.Len() {
			entry(d.Entry(n, schema.Value{Type: key, Num: int64(i)}), out.Index(i))
		}
	}, err
}

func structDecoder(n *schema.Node, t reflect.Type) (decoder, error) {
	type field struct {
		index  []int
		decode decoder
	}
	fields := make([]field, len(n.Children))
	for _, f := range reflect.VisibleFields(t) {
		name := f.Tag.Get("yang")
		if name == "" {
			continue
		}
		c := n.Child(name)
		switch {
		case c == nil || fields[c.Index].decode != nil:
			return nil, fmt.Errorf("%v.%s: %s has no %s, or another field holds it", t, f.Name, n.Name, name)
		case c.Presence && f.Type.Kind() != reflect.Pointer:
			return nil, fmt.Errorf("%v.%s must be a pointer, to tell whether %s is there", t, f.Name, name)
		}
		decode, err := newDecoder(c, f.Type)
		if err != nil {
			return nil, fmt.Errorf("%v.%s: %w", t, f.Name, err)
		}
		fields[c.Index] = field{f.Index, decode}
	}
	for i, f := range fields {
		if f.decode == nil {
			return nil, fmt.Errorf("%v has no field for %s", t, n.Children[i].Name)
		}
	}
	return func(d *schema.Data, out reflect.Value) {
		for i, f := range fields {
			f.decode(d.Child(n.Children[i]), out.FieldByIndex(f.index))
		}
	}, nil
}
