package grid

import "slices"

// Random reports whether any column of the sweep may be random, with or without an error of its
// own. That is so if every point takes a seed.
func (s *Sweep) Random() bool {
	i := s.Kernel.Param("seed")
	return i >= 0 && (s.Kernel.Params[i].Default.Set || s.Kernel.Params[i].Required)
}

// Noisy reports whether the sweep is taken for Monte Carlo: it is Random, or some column has an _error twin.
func (s *Sweep) Noisy() bool {
	return s.Random() || slices.ContainsFunc(s.Columns, func(c int) bool { return s.Column(s.Kernel.Columns[c].Name+"_error") >= 0 })
}
