// Package vec holds the hot loops. Each routine has a plain Go twin and
// generated AVX2 and AVX-512 forms, of which the widest that the CPU runs is
// chosen at start-up. They agree to rounding. The routines in single precision
// have an AVX2 form alone, and agree exactly.
//
// GODEBUG=cpu.avx512f=off turns off AVX-512, and GODEBUG=cpu.avx2=off both.
package vec

// Width is the widest vector, in float64s. Lengths that are multiples of it are fastest.
const Width = 8

// Pad rounds n up to a multiple of Width.
func Pad(n int) int { return (n + Width - 1) &^ (Width - 1) }

// lanes is the width in use: 8, 4, or 1 for plain Go.
var lanes = widest()

// Instructions names the instruction set in use.
func Instructions() string { return map[int]string{1: "plain Go", 4: "AVX2", 8: "AVX-512"}[lanes] }

// whole is the part of n elements that fills whole vectors.
func whole(n int) int { return n &^ (lanes - 1) }

// pick chooses between the two vector forms of a routine. Each covers whole
// vectors only, and leaves the rest to its twin.
func pick[F any](avx2, avx512 F) F {
	if lanes == 8 {
		return avx512
	}
	return avx2
}
