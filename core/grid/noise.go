package grid

// Repeatability is what solving some points of a sweep more than once has shown.
type Repeatability uint8

// The findings about a sweep.
const (
	Unexamined Repeatability = iota // the kernel is built in, or its points are too slow to try
	Exact                           // the points gave the same results each time, and drew no random numbers
	MonteCarlo                      // they drew random numbers, or gave other results each time
)

// WithRepeatability returns the same sweep, with the same ID, and with this finding.
func (s *Sweep) WithRepeatability(r Repeatability) *Sweep {
	examined := *s
	examined.Spec.Repeatability = r
	return &examined
}

// Random reports whether any column of the sweep may be random, with or without an error of its own.
// That is so if it is repeated, if every point takes a seed, if the sweep was found to be MonteCarlo, or if it
// could not be examined and its kernel may be random.
func (s *Sweep) Random() bool {
	if r := s.Spec.Repeatability; s.Spec.Repeat > 0 && (r != Exact || s.seed() >= 0) || r == MonteCarlo || r == Unexamined && s.Kernel.MayBeRandom {
		return true
	}
	i := s.Kernel.Param(seedParam)
	return i >= 0 && (s.Kernel.Params[i].Default.Set || s.Kernel.Params[i].Required)
}

// Noisy reports whether the sweep is treated as Monte Carlo: it is Random, or some column x comes with a column x_error.
func (s *Sweep) Noisy() bool {
	for f := range s.Fields() {
		if s.Column(f.Name+"_error") >= 0 {
			return true
		}
	}
	return s.Random()
}
