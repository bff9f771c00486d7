package sai

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
)

// Keys, objects and what holds them have one JSON form, which is the plugin
// protocol's and suits a driver's state directory. A key or an object is a map
// with one entry, from its kind's name to its fields. An attribute that is zero
// is left out, so a reader that predates an attribute meets it only when it is
// in use, and then refuses it.

// objectTypes has the zero object of each kind.
var objectTypes = []Object{
	Switch{}, QoSMap{}, WRED{}, Scheduler{}, Policer{}, BufferPool{}, BufferProfile{}, Port{}, PriorityGroup{}, Queue{},
	Defense{}, CongestionPoint{}, ReactionPoint{}, VLAN{}, VLANMember{}, FDBEntry{}, RouterInterface{}, Neighbour{},
	NextHopGroup{}, Route{}, Trap{},
}

// Kinds returns every kind, in order.
func Kinds() []Kind {
	kinds := make([]Kind, len(objectTypes))
	for i, o := range objectTypes {
		kinds[i] = o.Key().Kind()
	}
	return kinds
}

// MarshalText gives the kind's name. Its number may differ between releases.
func (k Kind) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// UnmarshalText reads a kind's name.
func (k *Kind) UnmarshalText(text []byte) error {
	for _, o := range objectTypes {
		if *k = o.Key().Kind(); k.String() == string(text) {
			return nil
		}
	}
	return fmt.Errorf("%w: there is no kind %.40q", ErrNotSupported, text)
}

// decode reads the one entry of data into a new value of the type that pick gives for its kind.
func decode[T any](data []byte, pick func(Object) T) (value T, err error) {
	var entries map[Kind]json.RawMessage
	if err := json.Unmarshal(data, &entries); err != nil || entries == nil {
		return value, err
	}
	if len(entries) != 1 {
		return value, fmt.Errorf("%w: expected one kind, and got %d", ErrInvalid, len(entries))
	}
	for kind, fields := range entries {
		into := reflect.New(reflect.TypeOf(pick(objectTypes[kind])))
		decoder := json.NewDecoder(bytes.NewReader(fields))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(into.Interface()); err != nil {
			return value, fmt.Errorf("%w: %v: %w", ErrNotSupported, kind, err)
		}
		value = into.Elem().Interface().(T)
	}
	return value, nil
}

// AnyKey holds a key of any kind, or nil, and gives it a JSON form.
type AnyKey struct{ Key }

// MarshalJSON implements [json.Marshaler].
func (k AnyKey) MarshalJSON() ([]byte, error) {
	if k.Key == nil {
		return []byte("null"), nil
	}
	return json.Marshal(map[Kind]Key{k.Kind(): k.Key})
}

// UnmarshalJSON implements [json.Unmarshaler].
func (k *AnyKey) UnmarshalJSON(data []byte) (err error) {
	k.Key, err = decode(data, Object.Key)
	return err
}

type anyObject struct{ Object }

func (o anyObject) MarshalJSON() ([]byte, error) {
	v := reflect.ValueOf(o.Object)
	out, err := json.Marshal(o.Key())
	out = fmt.Appendf(nil, `{"%v":{"ID":%s`, o.Key().Kind(), out)
	for _, attr := range Attributes(o.Object) {
		if f := v.Field(attr.field); !f.IsZero() && err == nil {
			var value []byte
			value, err = json.Marshal(f.Interface())
			out = fmt.Appendf(out, `,"%s":%s`, attr.Name, value)
		}
	}
	return append(out, "}}"...), err
}

func (o *anyObject) UnmarshalJSON(data []byte) (err error) {
	o.Object, err = decode(data, func(o Object) Object { return o })
	return err
}

type jsonOp struct {
	Old anyObject `json:",omitzero"`
	New anyObject `json:",omitzero"`
}

// MarshalJSON implements [json.Marshaler].
func (op Op) MarshalJSON() ([]byte, error) {
	return json.Marshal(jsonOp{anyObject{op.Old}, anyObject{op.New}})
}

// UnmarshalJSON implements [json.Unmarshaler].
func (op *Op) UnmarshalJSON(data []byte) error {
	var in jsonOp
	err := json.Unmarshal(data, &in)
	op.Old, op.New = in.Old.Object, in.New.Object
	return err
}

// MarshalJSON writes a list of the objects, by kind and name.
func (s State) MarshalJSON() ([]byte, error) {
	objects := make([]anyObject, 0, len(s))
	for _, k := range slices.SortedFunc(maps.Keys(s), CompareKeys) {
		objects = append(objects, anyObject{s[k]})
	}
	return json.Marshal(objects)
}

// UnmarshalJSON reads a list of objects.
func (s *State) UnmarshalJSON(data []byte) error {
	var objects []anyObject
	if err := json.Unmarshal(data, &objects); err != nil {
		return err
	}
	*s = make(State, len(objects))
	for _, o := range objects {
		if o.Object == nil {
			return fmt.Errorf("%w: an object is null", ErrInvalid)
		}
		s.Put(o.Object)
	}
	return nil
}

type jsonSample struct {
	Key    AnyKey
	Values map[Counter]uint64
}

// MarshalJSON implements [json.Marshaler].
func (s Sample) MarshalJSON() ([]byte, error) {
	return json.Marshal(jsonSample{AnyKey{s.Key}, s.Values})
}

// UnmarshalJSON implements [json.Unmarshaler].
func (s *Sample) UnmarshalJSON(data []byte) error {
	var in jsonSample
	err := json.Unmarshal(data, &in)
	s.Key, s.Values = in.Key.Key, in.Values
	return err
}
