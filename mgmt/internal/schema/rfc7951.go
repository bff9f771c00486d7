package schema

import (
	"encoding/json"
	"maps"
	"strconv"
)

// RFC7951 encodes d, whose schema n is a module, as RFC 7951 JSON: a list is an
// array with one object for each entry, and integers are in base units. Nulls
// and defaults are left out.
func (n *Node) RFC7951(d *Data) ([]byte, error) {
	return json.Marshal(n.object(d, n.Name+":"))
}

func (n *Node) object(d *Data, prefix string) map[string]any {
	out := map[string]any{}
	for _, c := range n.Children {
		if !d.Gives(c) {
			continue
		}
		child, name := d.Child(c), prefix+c.Name
		switch c.Kind {
		case Container:
			out[name] = c.object(child, "")
		case List:
			out[name] = c.appendObjects(nil, child, map[string]any{})
		case Leaf:
			out[name] = child.Value.rfc7951()
		case LeafList:
			items := make([]any, len(child.Items))
			for i, item := range child.Items {
				items[i] = item.rfc7951()
			}
			out[name] = items
		}
	}
	return out
}

// appendObjects flattens a list's levels. keys holds those of the outer ones.
func (n *Node) appendObjects(out []map[string]any, d *Data, keys map[string]any) []map[string]any {
	for key, entry := range d.Entries(n) {
		keys[n.Key.Name] = key.rfc7951()
		if n.Entry.Kind == List {
			out = n.Entry.appendObjects(out, entry, keys)
			continue
		}
		object := n.Entry.object(entry, "")
		maps.Copy(object, keys)
		out = append(out, object)
	}
	return out
}

func (v Value) rfc7951() any {
	switch {
	case v.Type.Base == Boolean:
		return v.Num != 0
	case v.Type.Base != Integer:
		return v.Text
	case v.Type.wide:
		return strconv.FormatInt(v.Num, 10)
	}
	return v.Num
}
