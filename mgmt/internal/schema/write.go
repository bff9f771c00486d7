package schema

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/weir-nos/weir/mgmt/internal/doc"
)

// foldedWidth is the length at which a key that lists several names is split in two.
const foldedWidth = 72

// Document returns d in the form that files use and [Node.Read] takes: in the
// schema's order, with units spelt, nulls kept and equal entries folded into one.
func (n *Node) Document(d *Data) *doc.Node {
	switch {
	case d.null:
		return &doc.Node{Kind: doc.Null, Pos: d.Pos}
	case n.Kind == Leaf:
		return doc.NewScalar(d.Pos, d.Value.String())
	case n.Kind == LeafList:
		names := make([]string, len(d.Items))
		for i, item := range d.Items {
			names[i] = item.String()
		}
		if len(names) > 2 && n.Type.foldable() {
			names = doc.Contract(names)
		}
		return doc.NewList(d.Pos, names...)
	case n.Kind == List:
		return n.listDocument(d)
	}
	out := doc.NewMap(d.Pos)
	for _, c := range n.Children {
		if child := d.raw(c); child != nil {
			out.Add(c.Name, c.Document(child))
		}
	}
	return out
}

// foldable reports whether values read well as ranges and lists, as addresses and quantities do not.
func (t *Type) foldable() bool { return t.canonical == nil && t.Units == "" }

// A fold is the keys that share one written entry.
type fold struct {
	names []string
	value *doc.Node
}

func (n *Node) listDocument(d *Data) *doc.Node {
	out := doc.NewMap(d.Pos)
	for _, f := range n.folds(d) {
		for _, key := range joinNames(f.names) {
			out.Add(key, f.value.Clone())
		}
	}
	return out
}

// folds groups the entries that are equal and whose keys differ only in their
// numbers. Keys without a number, such as "all", come first.
func (n *Node) folds(d *Data) []*fold {
	type identity struct{ stem, content string }
	var folds []*fold
	index := map[identity]*fold{}
	var last *Data
	var value *doc.Node
	var content []byte
	for _, e := range d.entries {
		if e.Data != last { // the keys of a range share their data
			last, value = e.Data, n.entryDocument(e.Data)
			content, _ = value.MarshalJSON() // it cannot fail
		}
		name := e.Key.String()
		id := identity{name, string(content)}
		if n.Key.Type.foldable() {
			id.stem = strings.Join(strings.FieldsFunc(name, unicode.IsDigit), "0")
		}
		if index[id] == nil {
			index[id] = &fold{value: value}
			folds = append(folds, index[id])
		}
		index[id].names = append(index[id].names, name)
	}
	numbered := func(f *fold) int { return min(strings.IndexFunc(f.names[0], unicode.IsDigit), 0) }
	slices.SortStableFunc(folds, func(a, b *fold) int { return cmp.Compare(numbered(a), numbered(b)) })
	return folds
}

func (n *Node) entryDocument(d *Data) *doc.Node {
	if sole := n.Sole(); sole != nil && d.Child(sole) != nil {
		return sole.Document(d.Child(sole))
	}
	return n.Entry.Document(d)
}

// joinNames returns keys that together stand for the names.
func joinNames(names []string) []string {
	var keys []string
	for chunk := range slices.Chunk(names, doc.MaxNames) {
		for i, part := range doc.Contract(chunk) {
			if last := len(keys) - 1; i > 0 && len(keys[last])+len(part) < foldedWidth {
				keys[last] += "," + part
			} else {
				keys = append(keys, part)
			}
		}
	}
	return keys
}
