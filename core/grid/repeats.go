package grid

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strconv"

	"github.com/phasescan/phasescan/core/expression"
	"github.com/phasescan/phasescan/core/kernel"
)

// A repeated sweep is the plain one with one more parameter, the number of the sample, as its first and slowest
// axis. The kernel's seed, if it has one, follows from that number. So samples are leased, stored and
// copied as any points are, and the blocks of N repeats are the first blocks of any larger number.

// MaxRepeat is the most repeats of a sweep.
const MaxRepeat = 100_000_000

// seedParam is the parameter that chooses a kernel's random numbers.
const seedParam = "seed"

// repeated returns the sweep that solves each point of s n times.
func (s *Sweep) repeated(n int64) (*Sweep, error) {
	switch {
	case n < 1 || n > MaxRepeat:
		return nil, fmt.Errorf("a sweep cannot be repeated %d times; give a whole number from 1 to %d", n, MaxRepeat)
	case n > MaxPoints/s.points:
		return nil, fmt.Errorf("%d repeats take the sweep over the limit of %g points; use fewer", n, float64(MaxPoints))
	}
	r, d := *s, *s.Kernel
	sample := kernel.Param{Name: unusedName(&d, "sample"), Help: "the number of the repeat", Shape: kernel.Integer, Range: kernel.Range{Min: kernel.Closed(1)}}
	d.Params = append(slices.Clip(d.Params), sample)
	axis := Axis{Name: sample.Name, From: 1, To: float64(n), Count: n, Stride: s.points}
	if n == 1 {
		axis.Values = []kernel.Value{kernel.Num(1)}
	}
	r.Kernel, r.Spec.Repeat, r.plain, r.points = &d, n, s, n*s.points
	r.Fixed, r.Axes = append(slices.Clone(s.Fixed), kernel.Value{}), append([]Axis{axis}, s.Axes...)
	if r.blocks.axis >= 0 {
		r.blocks.axis++
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%s repeat %d\n", s.id, n))
	r.id = hex.EncodeToString(sum[:16])
	if err := cmp.Or(r.prepareAxis(&r.Axes[0]), r.deriveSeed(), s.checkMergedNames()); err != nil {
		return nil, err
	}
	return &r, nil
}

// unusedName returns name, or else the first of name2, name3 and so on that the kernel does not use.
func unusedName(d *kernel.Description, name string) string {
	unused := name
	for n := 2; d.Param(unused) >= 0 || d.Column(unused) >= 0; n++ {
		unused = name + strconv.Itoa(n)
	}
	return unused
}

// seed returns the position of the kernel's seed, or -1.
func (s *Sweep) seed() int {
	if i := s.Kernel.Param(seedParam); i >= 0 && s.Kernel.Params[i].Shape <= kernel.Integer {
		return i
	}
	return -1
}

// deriveSeed makes the kernel's seed a function of the sample. The first sample has the sweep's own seed.
func (s *Sweep) deriveSeed() error {
	seed, sample := s.seed(), s.Axes[0].Param
	if seed < 0 {
		return nil
	}
	if slices.Contains(s.Varying(), seed) || s.isRead(seed) || s.Fixed[seed].Word != "" {
		return paramErrorf(seedParam, "the repeats vary it, so it takes one number, and no formula can read it")
	}
	allowed := s.Kernel.Params[seed].Range
	var least, most float64 = 0, math.MaxInt32 // which every generator takes
	if allowed.Min.Set && !allowed.Contains(0) {
		least = math.Floor(allowed.Min.At) + 1
	}
	if allowed.Max.Set && !allowed.Contains(most) {
		most = math.Ceil(allowed.Max.At) - 1
	}
	width := bits.Len64(uint64(max(most-least+1, 1))) - 1
	if s.Spec.Repeat > 1<<width {
		return paramErrorf(seedParam, "its range is too narrow for %d repeats", s.Spec.Repeat)
	}
	first := least
	if s.Fixed[seed].Set {
		first = s.Fixed[seed].Number
	}
	scramble := scrambler(first, width)
	offset := uint64(int64(first-least)) & (1<<width - 1)
	s.Fixed[seed] = kernel.Value{}
	s.derived = append(slices.Clip(s.derived), derived{seed, &expression.Expression{
		Text: "the seed of the " + s.Axes[0].Name, Params: []int{sample},
		Eval: func(p kernel.Point) float64 {
			if p[sample].Number == 1 {
				return first
			}
			return least + float64(offset^scramble(uint64(p[sample].Number)-1))
		},
	}})
	return nil
}

// scrambler returns a permutation of the numbers of this many bits that keeps only 0 in place for every key. Neighbouring seeds
// would correlate the samples of a simple generator, and would be shared by sweeps whose own seeds are neighbours.
// Stored sweeps depend on it, so it never changes.
func scrambler(key float64, width int) func(uint64) uint64 {
	sum := sha256.Sum256([]byte(FormatNumber(key)))
	var multipliers [3]uint64
	for i := range multipliers {
		multipliers[i] = binary.LittleEndian.Uint64(sum[8*i:]) | 1
	}
	return func(x uint64) uint64 {
		for _, odd := range multipliers {
			x = x * odd & (1<<width - 1)
			x ^= x >> (width/2 + 1)
		}
		return x
	}
}

// Plain returns the sweep without its repeats, whose Kernel is as it was given to New.
func (s *Sweep) Plain() *Sweep {
	if s.plain == nil {
		return s
	}
	plain := *s.plain
	plain.Spec = s.Spec
	plain.Spec.Repeat = 0
	return &plain
}

// SamplePoint returns sample n, counted from 1, of a point of the Plain sweep.
func (s *Sweep) SamplePoint(p kernel.Point, n int64) kernel.Point {
	p = append(slices.Clip(p), kernel.Num(float64(n)))
	s.Derive(p)
	return p
}

// Extends reports whether s is old with more repeats, so that old's blocks are its first ones.
func (s *Sweep) Extends(old *Sweep) bool {
	// A kernel may choose differently for itself when it is given no seed.
	sameSeed := old.Spec.Repeat > 0 || old.seed() < 0 || old.Fixed[old.seed()].Set
	return s.Spec.Repeat > old.Spec.Repeat && s.Plain().ID() == old.Plain().ID() && sameSeed
}

// ErrExact is wrapped by the refusal to repeat a sweep that draws no random numbers.
var ErrExact = errors.New("every repeat would give the same results")

// CheckRepeats refuses to repeat a kernel that has no seed, and was declared or found to be exact.
func (s *Sweep) CheckRepeats() error {
	if s.Spec.Repeat == 0 || s.seed() >= 0 || s.Spec.Repeatability != Exact && !s.Kernel.Repeatable {
		return nil
	}
	return fmt.Errorf("%s is exact and has no parameter seed, so %w; drop the repeats", s.Kernel.Name, ErrExact)
}

// CheckBuiltIn is CheckWith and CheckRepeats for a built-in kernel, which draws random numbers only from a seed.
func (s *Sweep) CheckBuiltIn(k *kernel.Kernel) (notes []string, err error) {
	if err := s.WithRepeatability(Exact).CheckRepeats(); err != nil {
		return nil, err
	}
	return s.CheckWith(k)
}

// checkRepeatsWith is CheckWith for a repeated sweep.
func (s *Sweep) checkRepeatsWith(k *kernel.Kernel) (notes []string, err error) {
	plain := s.Plain()
	if notes, err = plain.CheckWith(k); err != nil || s.seed() < 0 {
		return notes, err
	}
	if _, err := k.Check(s.Point(0, nil)[:len(plain.Fixed)], append(plain.VaryingNames(), seedParam)); err != nil {
		return nil, fmt.Errorf("%s takes no seed with these parameters, so %w (%w)", k.Name, ErrExact, err)
	}
	return notes, nil
}
