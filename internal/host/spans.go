package host

import (
	"slices"
	"sort"

	"github.com/weir-nos/weir/sai/units"
)

// A span is the bytes of a stream from offset start up to end.
type span struct{ start, end units.Bytes }

// spans is a set of a stream's bytes: sorted, and with a gap between neighbours.
// The receive window bounds it.
type spans []span

// after returns the index of the first span that ends beyond an offset.
func (s spans) after(offset units.Bytes) int {
	return sort.Search(len(s), func(i int) bool { return s[i].end > offset })
}

// missing returns how many bytes from start up to end are not in the set.
func (s spans) missing(start, end units.Bytes) units.Bytes {
	if end <= start {
		return 0
	}
	n := end - start
	for i := s.after(start); i < len(s) && s[i].start < end; i++ {
		n -= min(end, s[i].end) - max(start, s[i].start)
	}
	return n
}

// skip returns the first offset from this one on that is not in the set.
func (s spans) skip(offset units.Bytes) units.Bytes {
	if i := s.after(offset); i < len(s) && s[i].start <= offset {
		return s[i].end
	}
	return offset
}

// add puts some bytes in the set.
func (s *spans) add(added span) {
	set := *s
	first := set.after(added.start - 1)
	last := first
	for ; last < len(set) && set[last].start <= added.end; last++ {
		added = span{min(added.start, set[last].start), max(added.end, set[last].end)}
	}
	*s = slices.Replace(set, first, last, added)
}

// forget removes the bytes before an offset.
func (s *spans) forget(offset units.Bytes) {
	*s = slices.Delete(*s, 0, s.after(offset))
	if set := *s; len(set) > 0 {
		set[0].start = max(set[0].start, offset)
	}
}
