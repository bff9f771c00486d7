package schema

import (
	"cmp"
	"slices"
)

// Merge lays over on top of under: leaf by leaf, over wins, a leaf-list replaces
// a leaf-list, and a null removes. Either may be nil. Merge is associative, and
// its cost is that of the containers and lists that both give.
func (n *Node) Merge(under, over *Data) *Data {
	switch {
	case over == nil:
		return under
	case under == nil || over.null || over.replaces || n.Kind == Leaf || n.Kind == LeafList:
		return over
	case under.null:
		out := *over
		out.replaces = true
		return &out
	}
	return n.Inherit(under, over)
}

// Inherit merges what is inside two containers, or two lists, even if over
// came to replace an earlier self. Either may be nil, and neither may be null.
func (n *Node) Inherit(under, over *Data) *Data {
	if under == nil || over == nil {
		return cmp.Or(over, under)
	}
	out := &Data{Pos: cmp.Or(over.Pos, under.Pos), replaces: under.replaces}
	if n.Kind == List {
		out.entries = n.mergeEntries(under.entries, over.entries)
		return out
	}
	out.children, out.ranks = make([]*Data, len(n.Children)), make([]int, len(n.Children))
	top := 0
	if len(under.ranks) > 0 {
		top = slices.Max(under.ranks)
	}
	for i, c := range n.Children {
		out.children[i], out.ranks[i] = c.Merge(under.raw(c), over.raw(c)), under.rank(c)
		if over.raw(c) != nil {
			out.ranks[i] = top + 1 + over.rank(c)
		}
	}
	return out
}

func (n *Node) mergeEntries(under, over []Entry) []Entry {
	out := make([]Entry, 0, len(under)+len(over))
	for len(under) > 0 && len(over) > 0 {
		switch order := under[0].Key.compare(over[0].Key); {
		case order < 0:
			out, under = append(out, under[0]), under[1:]
		case order > 0:
			out, over = append(out, over[0]), over[1:]
		default:
			out = append(out, Entry{over[0].Key, n.Entry.Merge(under[0].Data, over[0].Data)})
			under, over = under[1:], over[1:]
		}
	}
	return append(append(out, under...), over...)
}

func (d *Data) rank(c *Node) int {
	if d == nil || d.ranks == nil {
		return 0
	}
	return d.ranks[c.Index]
}

// Clash describes two children of a container that may not both be given. It
// returns the one to blame, which is the later, and words to add to the message:
// where the other is and, if it is from an earlier layer, how to remove it.
func (d *Data) Clash(a, b *Node) (blame *Node, note string) {
	if d.rank(a) > d.rank(b) {
		a, b = b, a
	}
	if earlier := d.Child(a); d.rank(a) < d.rank(b) && earlier != nil {
		return b, "; " + a.Name + " comes from " + earlier.Pos.String() + ", and \"" + a.Name + ": null\" removes it"
	}
	return b, ""
}

// Conflict finds a place for which a and b both say something, and not the
// same. It returns its path below them and what each says, or a nil x.
func (n *Node) Conflict(a, b *Data) (path []string, x, y *Data) {
	switch {
	case a == nil || b == nil:
	case n.Kind == Leaf || n.Kind == LeafList:
		if !a.Same(b) {
			return nil, a, b
		}
	case a.null || b.null:
		if a.exists(n) || b.exists(n) {
			return nil, a, b
		}
	case n.Kind == Container:
		for _, c := range n.Children {
			if path, x, y := c.Conflict(a.raw(c), b.raw(c)); x != nil {
				return slices.Insert(path, 0, c.Name), x, y
			}
		}
	default:
		for _, e := range b.entries {
			if path, x, y := n.Entry.Conflict(a.rawEntry(e.Key), e.Data); x != nil {
				return slices.Insert(path, 0, e.Key.String()), x, y
			}
		}
	}
	return nil, nil, nil
}

// SpellRemovals returns over with a null for each part of under that it hides
// by having been merged over a null. A file has no other way to say so. Like
// [Node.Inherit], it disregards whether over itself came to replace anything.
func (n *Node) SpellRemovals(under, over *Data) *Data {
	return n.spellRemovals(under, over, false)
}

func (n *Node) spellRemovals(under, over *Data, hidden bool) *Data {
	inner := func(c *Node, under, child *Data) *Data {
		switch {
		case under == nil || under.null:
		case child == nil && hidden:
			return &Data{Pos: over.Pos, null: true}
		case child != nil && !child.null:
			return c.spellRemovals(under, child, hidden || child.replaces)
		}
		return child
	}
	if under == nil {
		return over
	}
	for _, c := range n.Children {
		over = over.With(n, c, inner(c, under.raw(c), over.raw(c)))
	}
	var changed []Entry
	for _, e := range under.entries {
		if child := inner(n.Entry, e.Data, over.rawEntry(e.Key)); child != nil {
			changed = append(changed, Entry{e.Key, child})
		}
	}
	if changed == nil {
		return over
	}
	return n.Inherit(over, &Data{entries: changed})
}
