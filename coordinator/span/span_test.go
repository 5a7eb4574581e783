package span

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestSetAgreesWithBitmap(t *testing.T) {
	const size = 64
	spans := rapid.Custom(func(t *rapid.T) Span {
		first := rapid.Int64Range(0, size).Draw(t, "first")
		return Span{first, rapid.Int64Range(first, min(size, first+9)).Draw(t, "end")}
	})
	rapid.Check(t, func(t *rapid.T) {
		var set Set
		var bitmap [size]bool
		var count int64
		for _, r := range rapid.SliceOf(spans).Draw(t, "spans") {
			var want, got []int64
			for b := r.First; b < r.End; b++ {
				if !bitmap[b] {
					want = append(want, b)
				}
				bitmap[b] = true
			}
			for _, gap := range set.Missing(r) {
				for b := gap.First; b < gap.End; b++ {
					got = append(got, b)
				}
			}
			if !slices.Equal(got, want) {
				t.Fatalf("Missing(%v) = %v, want %v", r, got, want)
			}
			if overlaps := int64(len(want)) < r.Len(); set.Overlaps(r) != overlaps {
				t.Fatalf("Overlaps(%v) is not %v", r, overlaps)
			}
			set.Add(r)
			if count += int64(len(want)); set.Count() != count {
				t.Fatalf("Count = %d, want %d", set.Count(), count)
			}
		}
	})
}
