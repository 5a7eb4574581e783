// Package span holds ranges of blocks and sets of them.
package span

import (
	"slices"
	"sort"
)

// Span is the blocks from First up to, but without, End.
type Span struct{ First, End int64 }

// Len is the number of blocks in s.
func (s Span) Len() int64 { return s.End - s.First }

// Set is a set of blocks. Its size follows the number of gaps, not of blocks.
// The zero Set is empty.
type Set struct {
	spans []Span // ascending, none empty, and no two touch
	count int64
}

// Count is the number of blocks in the set.
func (s *Set) Count() int64 { return s.count }

// Missing returns the parts of r that are not in the set, in order.
func (s *Set) Missing(r Span) []Span {
	var gaps []Span
	for _, have := range s.spans[s.reaching(r.First):] {
		if have.First >= r.End {
			break
		}
		if have.First > r.First {
			gaps = append(gaps, Span{r.First, have.First})
		}
		r.First = have.End
	}
	if r.Len() > 0 {
		gaps = append(gaps, r)
	}
	return gaps
}

// Overlaps reports whether any block of r is in the set.
func (s *Set) Overlaps(r Span) bool {
	i := s.reaching(r.First + 1)
	return r.Len() > 0 && i < len(s.spans) && s.spans[i].First < r.End
}

// Add puts the blocks of r in the set.
func (s *Set) Add(r Span) {
	if r.Len() <= 0 {
		return
	}
	i := s.reaching(r.First)
	j := i
	for ; j < len(s.spans) && s.spans[j].First <= r.End; j++ {
		s.count -= s.spans[j].Len()
		r = Span{min(r.First, s.spans[j].First), max(r.End, s.spans[j].End)}
	}
	s.count += r.Len()
	s.spans = slices.Replace(s.spans, i, j, r)
}

// reaching returns the position of the first span that ends at or after block.
func (s *Set) reaching(block int64) int {
	return sort.Search(len(s.spans), func(i int) bool { return s.spans[i].End >= block })
}

// Within returns the parts of r that are in the set, in order.
func (s *Set) Within(r Span) []Span {
	var parts []Span
	for _, have := range s.spans[s.reaching(r.First+1):] {
		if have.First >= r.End || r.Len() <= 0 {
			break
		}
		parts = append(parts, Span{max(have.First, r.First), min(have.End, r.End)})
	}
	return parts
}
