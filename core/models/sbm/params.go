package sbm

import (
	"errors"
	"fmt"
	"slices"

	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/core/solvers/population"
)

// input names a parameter of any of the kernels.
type input int

const (
	inC input = iota
	inDelta
	inSNR
	inCIn
	inCOut
	inEpsilon
	inQ
	inT
	inP
	inPY
	inLabels
	inPrior
	inMu
	inMuY
	inMuScale
	inMethod
	inTol
	inPopulation
	inSweeps
	inSeed
	inTarget
	inSites
	inReplicas
	inputCount
)

// param is a parameter, and where its value goes.
type param struct {
	input
	kernel.Param
}

// inputs holds a point's values. Those that its kernel lacks are not set.
type inputs [inputCount]kernel.Value

func (in *inputs) read(params []param, point kernel.Point) {
	for i := range params {
		in[params[i].input] = point[i]
	}
}

// number returns an input's value, or else the fallback.
func (in *inputs) number(i input, fallback float64) float64 {
	if in[i].Set {
		return in[i].Number
	}
	return fallback
}

const (
	wordBalanced   = "balanced"
	wordSpectral   = "spectral"
	wordPopulation = "population"

	defaultTol      = 1e-9
	defaultMembers  = 100_000
	defaultSweeps   = 100
	defaultReplicas = 4

	mostLabels = 32
	mostAtoms  = 1000
	mostRate   = 1e12
	mostBytes  = 16e9
	// mostSampledDegree bounds the work of one member's update.
	mostSampledDegree = 1e6
)

func between(lo, hi float64) kernel.Range {
	return kernel.Range{Min: kernel.Closed(lo), Max: kernel.Closed(hi)}
}

func degreeParam(symbol, help string, excludes ...string) param {
	return param{inC, kernel.Param{Name: "c", Symbol: symbol, Help: help, Range: between(0, mostRate), Required: true, Excludes: excludes}}
}

func deltaParam(excludes ...string) param {
	return param{inDelta, kernel.Param{
		Name: "delta", Aliases: []string{"Δ"}, Symbol: "contrast Δ", Range: between(-mostRate, mostRate), Required: true, Excludes: excludes,
		Help: "how much the labels change that rate; positive is assortative",
	}}
}

func timeParam() param {
	return param{inT, kernel.Param{
		Name: "t", Symbol: "observations t", Range: between(0, mostRate), Default: kernel.Num(1),
		Help: "multiplies the number of observed pairs, and so every degree",
	}}
}

func shareParam(in input, name, symbol, help string) param {
	return param{in, kernel.Param{
		Name: name, Symbol: symbol, Help: help, Default: kernel.Num(0.5),
		Range: kernel.Range{Min: kernel.Open(0), Max: kernel.Open(1)},
	}}
}

func measureParam(in input, name, alias, help string) param {
	return param{in, kernel.Param{Name: name, Aliases: []string{alias}, Help: help, Shape: kernel.Table, Width: 2, Range: between(-1, mostRate)}}
}

func measureScaleParam() param {
	return param{inMuScale, kernel.Param{
		Name: "mu_scale", Aliases: []string{"μ_scale"}, Symbol: "side information", Range: between(0, mostRate),
		Help: "multiplies the masses of the side information (default 1), so it is the total mass if they sum to 1",
	}}
}

// rateParams are c_in and c_out.
func rateParams(excludes ...string) []param {
	return []param{
		{inCIn, kernel.Param{
			Name: "c_in", Symbol: "rate within c_in", Help: "N times the chance of an edge within a community",
			Range: between(0, mostRate), Needs: []string{"c_out"}, Excludes: excludes,
		}},
		{inCOut, kernel.Param{
			Name: "c_out", Symbol: "rate between c_out", Help: "N times the chance of an edge between communities",
			Range: between(0, mostRate), Needs: []string{"c_in"}, Excludes: excludes,
		}},
	}
}

// methodParams are the choice of method, and the settings of both.
func methodParams(help string) []param {
	return append([]param{
		{inMethod, kernel.Param{Name: "method", Help: help, Shape: kernel.Word, Words: []string{wordSpectral, wordPopulation}}},
		{inTol, kernel.Param{
			Name: "tol", Range: between(1e-12, 1e-3),
			Help: "spectral: the error allowed in the mutual information (default 1e-9); overlaps get 100 times that",
		}},
	}, samplingParams()...)
}

func samplingParams() []param {
	return []param{
		{inPopulation, kernel.Param{
			Name: "population", Shape: kernel.Integer, Range: between(1000, 1e9),
			Help: "population dynamics: members over all labels (default 100000, or what target_error needs)",
		}},
		{inSweeps, kernel.Param{
			Name: "sweeps", Shape: kernel.Integer, Range: between(1, 100_000),
			Help: fmt.Sprintf("population dynamics: a run's first length (default %d, and never under %d); it grows up to %d times to equilibrate",
				defaultSweeps, population.LeastSweeps, population.Patience),
		}},
		{inSeed, kernel.Param{Name: "seed", Shape: kernel.Integer, Help: "chooses the random numbers (default 0)"}},
		{inTarget, kernel.Param{
			Name: "target_error", Range: between(1e-7, 1),
			Help: "population dynamics: keep sweeping until the mutual information's one-sigma error is this small",
		}},
	}
}

// sampling reports whether the point is solved by population dynamics.
func (f *family) sampling(in *inputs) bool {
	return len(f.sampled) == 0 || in[inMethod].Word == wordPopulation || in[inPrior].Set
}

// checkMethod refuses settings that the method would ignore or cannot meet.
func (f *family) checkMethod(in *inputs, axes []string) error {
	if slices.Contains(axes, "method") && !in[inPrior].Set {
		return nil
	}
	if !f.sampling(in) {
		for _, p := range samplingParams() {
			if in[p.input].Set && (p.input != inSeed || !in[inSites].Set) {
				return fmt.Errorf("%s: applies only to population dynamics; add method=population, or drop it", p.Name)
			}
		}
		return nil
	}
	if in[inTol].Set {
		return errors.New("tol: applies only to the spectral method; population dynamics takes target_error")
	}
	if in[inMethod].Word == wordSpectral || slices.Contains(axes, "method") {
		return errors.New("method: a prior takes population dynamics; drop method, or give two labels by p and labels")
	}
	labels, sides := max(2, len(in[inPrior].List)/2, int(in[inQ].Number)), 1
	if in[inPY].Set {
		sides = 2
	}
	_, err := in.settings(labels, sides)
	return err
}

// settings returns the settings of population dynamics.
func (in *inputs) settings(labels, sides int) (population.Settings, error) {
	s := population.Settings{
		Members: int(in.number(inPopulation, defaultMembers)), Sweeps: int(in.number(inSweeps, defaultSweeps)),
		Seed: int64(in[inSeed].Number), Target: in[inTarget].Number,
	}
	if s.Target > 0 && !in[inPopulation].Set {
		s.Members = max(s.Members, int(population.MembersFor(s.Target, labels)))
	}
	if bytes := population.Bytes(s.Members, labels, sides); bytes > mostBytes {
		return s, fmt.Errorf("population: %d members take %.0f GB, over the limit of %.0f GB; use fewer", s.Members, bytes/1e9, mostBytes/1e9)
	}
	return s, nil
}

// checkMeasure refuses side information that is no measure on [−1, 1].
func checkMeasure(name string, v kernel.Value) error {
	if len(v.List) > 2*mostAtoms {
		return fmt.Errorf("%s: %d rows are over the limit of %d; merge some", name, len(v.List)/2, mostAtoms)
	}
	for row := range slices.Chunk(v.List, 2) {
		if row[0] > 1 || row[1] < 0 {
			return fmt.Errorf("%s: each row is [x, mass], with x from -1 to 1 and a mass of 0 or more, unlike [%g, %g]", name, row[0], row[1])
		}
	}
	return nil
}
