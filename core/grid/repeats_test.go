package grid_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
)

func repeatedSweep(seeds kernel.Range, spec grid.Spec, columns ...kernel.Column) (*grid.Sweep, error) {
	spec.Axes = append(spec.Axes, grid.Axis{Name: "x", From: 0, To: 1, Count: 2})
	return grid.New(&kernel.Description{
		Name: "noisy", Version: "1", Columns: append([]kernel.Column{{Name: "y"}}, columns...),
		Params: []kernel.Param{{Name: "x"}, {Name: "seed", Shape: kernel.Integer, Range: seeds, Default: kernel.Num(1)}},
	}, spec)
}

func seedsOf(t *testing.T, allowed kernel.Range, own float64, repeat int64) (seeds []float64) {
	s, err := repeatedSweep(allowed, grid.Spec{Fixed: []grid.Setting{{Name: "seed", Value: kernel.Num(own)}}, Repeat: repeat})
	if err != nil {
		t.Fatal(err)
	}
	for i := int64(0); i < s.Len(); i += 2 {
		seed := s.Point(i, nil)[1].Number
		if seeds = append(seeds, seed); !allowed.Contains(seed) || s.Point(i+1, nil)[1].Number != seed {
			t.Fatalf("sample %d has the seed %g, which is out of range or changes along x", i/2+1, seed)
		}
	}
	return seeds
}

func TestEachSampleHasASeedOfItsOwn(t *testing.T) {
	narrow := kernel.Range{Min: kernel.Open(0), Max: kernel.Closed(1500)}
	for _, seeds := range [][]float64{
		slices.Concat(seedsOf(t, kernel.Range{}, 0, 2000), seedsOf(t, kernel.Range{}, 1, 2000), seedsOf(t, kernel.Range{}, -1e12, 2000)),
		seedsOf(t, narrow, 7, 1024),
		seedsOf(t, narrow, 1500, 1024),
	} {
		if distinct := len(slices.Compact(slices.Sorted(slices.Values(seeds)))); distinct != len(seeds) {
			t.Errorf("%d samples have %d seeds", len(seeds), distinct)
		}
	}
}

// Stored sweeps depend on these.
func TestSeedsAndIDOfRepeatsNeverChange(t *testing.T) {
	if got := seedsOf(t, kernel.Range{}, 42, 3); !slices.Equal(got, []float64{42, 1241255381, 335059924}) {
		t.Errorf("the seeds are %.0f", got)
	}
	if s, _ := repeatedSweep(kernel.Range{}, grid.Spec{Repeat: 3}); s.ID() != "51f13ef4c890077e3352e83d2c854b82" {
		t.Errorf("the id is %s", s.ID())
	}
}

func TestRepeatsThatAreRefused(t *testing.T) {
	refusal := func(_ *grid.Sweep, err error) string {
		if err == nil {
			return "accepted"
		}
		return err.Error()
	}
	var all kernel.Range
	for want, got := range map[string]string{
		"-1 times":          refusal(repeatedSweep(all, grid.Spec{Repeat: -1})),
		"repeats vary it":   refusal(repeatedSweep(all, grid.Spec{Repeat: 2, Axes: []grid.Axis{{Name: "seed", From: 1, To: 3, Count: 3}}})),
		"too narrow":        refusal(repeatedSweep(kernel.Range{Max: kernel.Closed(9)}, grid.Spec{Repeat: 20})),
		"a column up_share": refusal(repeatedSweep(all, grid.Spec{Repeat: 2}, kernel.Column{Name: "up", Type: kernel.Flag}, kernel.Column{Name: "up_share"})),
	} {
		if !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
