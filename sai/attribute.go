package sai

import (
	"reflect"
	"slices"
	"strconv"
	"sync"
)

// Attribute is a field of an object, other than its key. The struct's
// declaration is its one description: comparison, references and SAI's ids all
// come from there.
type Attribute struct {
	Name string
	// ID is the attribute's id in SAI 1.18, or [Extension].
	ID    int
	field int
}

// Extension is the ID of an attribute that is not a single SAI attribute.
const Extension = -1

// description is what reflection finds in one type of object.
type description struct {
	attributes []Attribute
	references [][]int // paths of the fields that hold a key, or a slice of keys
	// sparse returns the same struct, tagged so that JSON leaves out attributes that are zero.
	sparse func() reflect.Type
}

var descriptions sync.Map // of reflect.Type to *description

func describe(t reflect.Type) *description {
	if d, ok := descriptions.Load(t); ok {
		return d.(*description)
	}
	d, fields := new(description), slices.Collect(t.Fields())
	for i, f := range fields {
		if f.Name == "ID" {
			for j := 0; f.Type.Kind() == reflect.Struct && j < f.Type.NumField(); j++ {
				d.noteReference(f.Type.Field(j).Type, i, j)
			}
			continue
		}
		id, err := strconv.Atoi(f.Tag.Get("sai"))
		if err != nil {
			id = Extension
		}
		d.attributes = append(d.attributes, Attribute{Name: f.Name, ID: id, field: i})
		d.noteReference(f.Type, i)
		fields[i].Tag = `json:",omitzero"`
	}
	d.sparse = sync.OnceValue(func() reflect.Type { return reflect.StructOf(fields) })
	descriptions.Store(t, d)
	return d
}

func (d *description) noteReference(t reflect.Type, path ...int) {
	if t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Implements(reflect.TypeFor[Key]()) {
		d.references = append(d.references, path)
	}
}

// Attributes returns the attributes of an object's type. The caller must not change the slice.
func Attributes(o Object) []Attribute { return describe(reflect.TypeOf(o)).attributes }

// Changed returns the attributes in which two objects of one type differ.
func Changed(a, b Object) []Attribute {
	var changed []Attribute
	x, y := reflect.ValueOf(a), reflect.ValueOf(b)
	if x.Type().Comparable() && a == b {
		return nil
	}
	for _, attr := range Attributes(a) {
		if !reflect.DeepEqual(x.Field(attr.field).Interface(), y.Field(attr.field).Interface()) {
			changed = append(changed, attr)
		}
	}
	return changed
}

// References returns the keys of the objects that o needs, in its key or its attributes.
func References(o Object) []Key {
	v := reflect.ValueOf(o)
	paths := describe(v.Type()).references
	keys := slices.Grow([]Key(nil), len(paths))
	for _, path := range paths {
		switch f := v.FieldByIndex(path); {
		case f.Kind() == reflect.Slice:
			for i := range f.Len() {
				keys = append(keys, f.Index(i).Interface().(Key))
			}
		case !f.IsZero():
			keys = append(keys, f.Interface().(Key))
		}
	}
	if len(keys) == 0 {
		return nil
	}
	return keys
}
