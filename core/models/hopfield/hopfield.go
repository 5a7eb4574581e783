package hopfield

import (
	"math"
	"slices"

	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/core/solvers/parisi"
)

const hopfieldConventions = `N Ising spins store one binary pattern and αN Gaussian ones. Λ(m) is the limit of
(1/N)·log Z at overlap m with the binary pattern, where Z averages over the spins and includes self-couplings.
The free energy of Amit, Gutfreund and Sompolinsky is f = −TΛ − T·log 2 + α/2, and TΛ′(m) = m − field.
With m the kernel gives that slice. Without it, the kernel searches the whole landscape for a retrieval well,
and --detail shows the state of lowest free energy: m_star if retrieval is stable, and otherwise m = 0.
α = 0 is the Curie–Weiss model, which differs from the limit α → 0 where m² < 1 − T.`

// Positions of the hopfield kernel's columns.
const (
	colTLambdaZero = iota
	colTLambda
	colLambda
	colPhase
	colMargin
	colMStar
	colTLambdaStar
	colMBarrier
	colTLambdaBarrier
	colRepliconStar
	colFreeEnergy
	colExcess
	colGlassMargin
	colField
	colH
	colSlope
	colQMean
	colRadius
	colGap
	colSupport
)

func hopfieldKernel() kernel.Kernel {
	withM, withoutM := kernel.Condition{{Param: "m"}}, kernel.Condition{{Param: "m", Absent: true}}
	when := func(c kernel.Condition, columns ...kernel.Column) []kernel.Column {
		for i := range columns {
			columns[i].When = c
		}
		return columns
	}
	name := func(p phase) string { return phaseNames[p] }
	return kernel.Kernel{
		NewSolver: func() kernel.Solver { return new(hopfieldSolver) },
		Description: kernel.Description{
			Name: "hopfield", Version: version, Conventions: hopfieldConventions,
			Summary: "Hopfield model with full replica symmetry breaking: phases, or the landscape along m",
			Params: []kernel.Param{
				alphaParam(within(0, 100)), temperatureParam(),
				overlapParam("overlap with the binary pattern; leave it out for the phase"), stepsParam(), tolParam(),
			},
			Columns: slices.Concat(
				when(withoutM, number("t_lambda_zero", "TΛ(0)", "TΛ at m = 0")),
				when(withM, number("t_lambda", "TΛ(m)", "T times Λ(m)"), number("lambda", "Λ(m)", "t_lambda/T")),
				[]kernel.Column{{Name: kernel.PhaseColumn, Symbol: "phase", Help: "the phase at this α and T", Type: kernel.Category, Levels: phaseNames}},
				when(withoutM,
					number("margin", "margin", "the supremum of 1 − field/m, positive exactly if there is a well; to 1e-3 below −0.01"),
					number("m_star", "retrieval overlap m*", "the overlap at the floor of the well"),
					number("t_lambda_star", "TΛ(m*)", "TΛ there"),
					number("m_barrier", "barrier overlap", "the overlap at the barrier between the well and m = 0"),
					number("t_lambda_barrier", "TΛ at the barrier", "TΛ there"),
					number("replicon_star", "replicon at m*", "the replica-symmetric replicon at m_star, negative where symmetry breaks")),
				[]kernel.Column{number("free_energy", "free energy f", "f at m, or of the best state")},
				when(withoutM,
					number("t_lambda_excess", "TΛ(m*) − TΛ(0)", "t_lambda_star − t_lambda_zero, positive where retrieval is stable"),
					number("glass_margin", "1 + √α − T", "1 + √α − T, positive below the spin-glass temperature")),
				when(withM,
					number("field", "field Th", "T times the multiplier h"),
					number("h", "multiplier h", "field/T"),
					number("slope", "TΛ′(m)", "m − field"),
					number("q_mean", "mean overlap q", "mean of the overlap between replicas"),
					number("radius", "radius v*", "the optimal radius, to 100·tol of itself"),
					kernel.Column{Name: "gap", Symbol: "gap", Help: "convexity bound on the error of TΛ at the staircase that --detail prints", Costly: true}),
				when(withM, supportColumns()...)),
			Lines: []kernel.Line{
				{Name: "capacity", Label: "capacity", Column: "margin", Between: [][2]string{{name(metastable), name(spinGlass)}}},
				{Name: "first_order", Label: "first-order line", Column: "t_lambda_excess", Between: [][2]string{{name(stable), name(metastable)}}},
				{Name: "glass", Label: "T = 1 + √α", Column: "glass_margin", Between: [][2]string{{name(spinGlass), name(paramagnet)}}},
				{Name: "almeida_thouless", Label: "de Almeida–Thouless", Column: "replicon_star", When: withoutM},
			},
			Figures: []kernel.Figure{
				{When: withM, Axes: []string{"alpha", "T"}, Value: kernel.PhaseColumn, Landscape: "m", Profile: "t_lambda"},
				{Axes: []string{"alpha", "T"}, Value: kernel.PhaseColumn},
			},
			Along:  "m",
			Blocks: []kernel.BlockRule{{When: withM, Points: 32}, {Points: 8}},
		},
	}
}

type hopfieldSolver struct {
	parisi parisi.Solver
	// known is the phase last found, which the other slices of its landscape share.
	known struct {
		key   [4]float64
		phase phase
	}
}

func (*hopfieldSolver) Reset() {}

func (s *hopfieldSolver) Solve(req *kernel.Request, out *kernel.Result) error {
	p := req.Point
	alpha, t, steps, tol := p[0].Number, p[1].Number, stepsOf(p[3]), p[4].Number
	if !p[2].Set {
		return s.survey(alpha, t, steps, tol, req, out)
	}
	if key := [4]float64{alpha, t, float64(steps), tol}; key != s.known.key {
		found, err := surveyAt(&s.parisi, alpha, t, steps, tol, false)
		if err != nil {
			return err
		}
		s.known.key, s.known.phase = key, found.phase
	}
	out.Values[colPhase] = float64(s.known.phase)
	return s.slice(alpha, t, p[2].Number, steps, tol, req, out)
}

func freeEnergy(alpha, t, tLambda float64) float64 { return alpha/2 - tLambda - t*math.Ln2 }

func (s *hopfieldSolver) survey(alpha, t float64, steps int, tol float64, req *kernel.Request, out *kernel.Result) error {
	found, err := surveyAt(&s.parisi, alpha, t, steps, tol, true)
	if err != nil {
		return err
	}
	v, best := out.Values, found.zero
	if found.phase == stable {
		best = found.star
	}
	v[colTLambdaZero], out.Error = found.zero.tLambda, found.zero.err
	v[colPhase], v[colMargin], v[colGlassMargin] = float64(found.phase), found.margin, glassMargin(alpha, t)
	v[colMStar], v[colTLambdaStar] = found.star.m, found.star.tLambda
	v[colMBarrier], v[colTLambdaBarrier] = found.barrier.m, found.barrier.tLambda
	v[colFreeEnergy], v[colExcess] = freeEnergy(alpha, t, best.tLambda), found.star.tLambda-found.zero.tLambda
	// The replicon goes as (1 − m)/T, which is all rounding if both are tiny.
	if t > 0 && max(t, 1-found.star.m) > 1e-8 {
		v[colRepliconStar] = found.star.replicon
	}
	if req.Detail && alpha > 0 {
		if err := s.law(alpha, t, best.m, steps, tol, req, out); err != nil {
			return err
		}
		out.Tables = nameState(out.Tables, best.m)
	}
	return nil
}

func (s *hopfieldSolver) slice(alpha, t, m float64, steps int, tol float64, req *kernel.Request, out *kernel.Result) error {
	found, err := solve(&s.parisi, alpha, parisi.Problem{T: t, M: []float64{math.Abs(m)}, Steps: steps}, goalOf(tol))
	if err != nil {
		return err
	}
	v, tLambda, field := out.Values, found.Value+m*m/2, odd(found.Field, m)
	v[colTLambda], out.Error = tLambda, found.Error+2e-16
	v[colFreeEnergy], v[colField], v[colSlope] = freeEnergy(alpha, t, tLambda), field, m-field
	support(v[colSupport:], &found, m*m)
	v[colQMean] = min(max(1-t*found.Chi, m*m), 1)
	if alpha == 0 {
		v[colQMean] = m * m
	}
	if t > 0 {
		v[colLambda], v[colH], v[colRadius] = finite(tLambda/t), finite(field/t), finite(1+2*found.Energy/(alpha*t))
	}
	if alpha > 0 && (req.Detail || req.Want[colGap] && t > 0) {
		return s.law(alpha, t, m, steps, tol, req, out)
	}
	return nil
}

// law fills in what needs an actual staircase: the gap, and the tables.
func (s *hopfieldSolver) law(alpha, t, m float64, steps int, tol float64, req *kernel.Request, out *kernel.Result) error {
	coupling := parisi.Hopfield{Alpha: alpha}
	law, err := s.parisi.Law(parisi.Problem{Coupling: coupling, T: t, M: []float64{math.Abs(m)}, Steps: steps}, goalOf(max(tol, 1e-9)))
	if err != nil {
		return err
	}
	if req.Want[colGap] {
		gap, err := s.parisi.Gap(law, coupling)
		if err != nil {
			return err
		}
		out.Values[colGap] = finite(gap)
	}
	if req.Detail {
		out.Tables, err = tables(&s.parisi, law, t, m, pathRadius(alpha, t, &law.Solution))
	}
	return err
}
