// Package doc holds a user's file as a tree of text in which every node knows
// its file and line. Configs, scenarios, chip profiles and the output of
// importers all take this form, so an error found at any later stage can point
// at the place that the user must edit.
//
// Scalars stay text. What "010" or "no" means is for the reader of that field
// to say, not for YAML to guess.
package doc

import "strconv"

// Pos is a place in the user's input. Line is 0 where there are no lines, as
// in a command-line flag.
type Pos struct {
	File string
	Line int
}

func (p Pos) String() string {
	if p.Line == 0 {
		return p.File
	}
	return p.File + ":" + strconv.Itoa(p.Line)
}

// Kind is the shape of a node.
type Kind uint8

// The shapes.
const (
	Empty  Kind = iota // nothing was written, as after "h1:"
	Null               // "null" or "~" was written
	Scalar             // Text
	List               // Items
	Map                // Fields
)

func (k Kind) String() string {
	return [...]string{"nothing", "null", "a single value", "a list", "a map"}[k]
}

// Node is one value. A parsed tree shares no nodes, even where the file has aliases.
type Node struct {
	Kind   Kind
	Pos    Pos
	Text   string
	Items  []*Node
	Fields []Field // in file order; no key is repeated
}

// Field is one entry of a map. A key written as a list has its items joined by commas.
type Field struct {
	Key   string
	Pos   Pos
	Value *Node
}

// NewScalar returns a single value.
func NewScalar(pos Pos, text string) *Node { return &Node{Kind: Scalar, Pos: pos, Text: text} }

// NewMap returns a map with no entries.
func NewMap(pos Pos) *Node { return &Node{Kind: Map, Pos: pos} }

// NewList returns a list of single values.
func NewList(pos Pos, items ...string) *Node {
	n := &Node{Kind: List, Pos: pos}
	for _, item := range items {
		n.Items = append(n.Items, NewScalar(pos, item))
	}
	return n
}

// Get returns the value at a path of exact keys, or nil. It may be called on nil.
func (n *Node) Get(path ...string) *Node {
	for _, key := range path {
		f := n.field(key)
		if f == nil {
			return nil
		}
		n = f.Value
	}
	return n
}

// Add appends an entry, whose key must be new, to a map, and returns its value.
func (n *Node) Add(key string, value *Node) *Node {
	n.Fields = append(n.Fields, Field{Key: key, Pos: value.Pos, Value: value})
	return value
}

// Set stores value at a path of keys, making the maps on the way. It searches
// each map, so fill a large one with Add.
func (n *Node) Set(value *Node, path ...string) {
	for _, key := range path[:len(path)-1] {
		child := n.Get(key)
		if child == nil {
			child = n.Add(key, NewMap(value.Pos))
		}
		n = child
	}
	last := path[len(path)-1]
	if f := n.field(last); f != nil {
		f.Pos, f.Value = value.Pos, value
		return
	}
	n.Add(last, value)
}

// Clone returns a deep copy.
func (n *Node) Clone() *Node {
	c := &Node{Kind: n.Kind, Pos: n.Pos, Text: n.Text}
	for _, item := range n.Items {
		c.Items = append(c.Items, item.Clone())
	}
	for _, f := range n.Fields {
		c.Fields = append(c.Fields, Field{f.Key, f.Pos, f.Value.Clone()})
	}
	return c
}

// Relocate makes the node, and every key and value under it, count as written at pos.
func (n *Node) Relocate(pos Pos) {
	n.Pos = pos
	for _, item := range n.Items {
		item.Relocate(pos)
	}
	for i := range n.Fields {
		n.Fields[i].Pos = pos
		n.Fields[i].Value.Relocate(pos)
	}
}

func (n *Node) field(key string) *Field {
	if n == nil {
		return nil
	}
	for i := range n.Fields {
		if n.Fields[i].Key == key {
			return &n.Fields[i]
		}
	}
	return nil
}
