package sbm

import (
	"errors"
	"slices"

	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/core/solvers/spectral"
)

func bipartiteFamily() *family {
	return &family{
		name:    "sbm-bipartite",
		summary: "the bipartite block model, with two communities on each side",
		conventions: "Sides X and Y have N nodes each, with labels ±1. A node of each is joined with probability t(c + ΔXY)/N.\n" +
			"The mutual information and free energy are over N, not 2N. The informed and uninformed overlaps are side X's.\n" +
			"A trial free energy above free_energy shows that the free energy is not the functional's supremum.",
		params: slices.Concat([]param{
			degreeParam("connectivity c", "N times the mean chance of an edge: each side's mean degree if t = 1 and either side has p = ½"),
			deltaParam(), timeParam(),
			shareParam(inP, "px", "share of +1 on side X", "the prior probability of +1 on side X"),
			shareParam(inPY, "py", "share of +1 on side Y", "the prior probability of +1 on side Y"),
			measureParam(inMu, "mu_x", "μ_x", "side X's side information, as rows of [x, mass]"),
			measureParam(inMuY, "mu_y", "μ_y", "side Y's side information, as rows of [x, mass]"),
			measureScaleParam(),
		}, methodParams("spectral (the default) or population dynamics")),
		quantities: slices.Concat([]quantity{mutualInformation, freeEnergy, overlapX, overlapY, ksRatio}, branchQuantities,
			[]quantity{trialFreeEnergy, trialCorrected, trialInformed}),
		sampled: kernel.Condition{{Param: "method", Word: wordPopulation}},
		figures: []kernel.Figure{{Axes: []string{"c", "px", "py", "delta", "mu_scale", "t"}, Value: kernel.PhaseColumn}},
		read:    readBipartite,
		check: func(in *inputs, _ []string) ([]string, error) {
			if in[inMuScale].Set && !in[inMu].Set && !in[inMuY].Set {
				return nil, errors.New("mu_scale: needs mu_x or mu_y as well, as in mu_x=[[1,0.5],[-1,0.5]]")
			}
			return nil, errors.Join(checkMeasure("mu_x", in[inMu]), checkMeasure("mu_y", in[inMuY]))
		},
	}
}

func readBipartite(in *inputs, m *model) error {
	m.c, m.delta, m.t, m.labels = in[inC].Number, in[inDelta].Number, in[inT].Number, append(m.labels, 1, -1)
	m.addSide(in[inMu].List, in.number(inMuScale, 1), in[inP].Number, 1-in[inP].Number)
	m.addSide(in[inMuY].List, in.number(inMuScale, 1), in[inPY].Number, 1-in[inPY].Number)
	m.setKS()
	return nil
}

// addWitnesses evaluates the functional at three pairs of laws that are not fixed points.
func (s *solver) addWitnesses(cells *[quantityCount]estimate) {
	x, y := &s.model.sides[0], &s.model.sides[1]
	priorX, priorY := []spectral.Atom{{At: x.mean, Mass: 1}}, []spectral.Atom{{At: y.mean, Mass: 1}}
	knownX := []spectral.Atom{{At: 1, Mass: x.prior[0]}, {At: -1, Mass: x.prior[1]}}
	s.model.twoLabels(&s.two)
	cells[trialFreeEnergy].Value = s.functional(priorX, priorY)
	cells[trialCorrected].Value = s.functional(priorY, priorX)
	cells[trialInformed].Value = s.functional(priorY, knownX)
}

// functional is ψ_X(μ_x + tν₁) + ψ_Y(μ_y + tν₂) − t∬g(xy) dν₁ dν₂.
func (s *solver) functional(nu1, nu2 []spectral.Atom) float64 {
	m, sum := &s.model, 0.0
	for which, nu := range [][]spectral.Atom{nu1, nu2} {
		rho := slices.Clone(m.sides[which].mu)
		for _, a := range nu {
			rho = append(rho, spectral.Atom{At: a.At, Mass: m.t * a.Mass})
		}
		sum += m.heard(&m.sides[which], rho) - s.spectral.Learnt(&s.two, which, rho)
	}
	for _, a := range nu1 {
		for _, b := range nu2 {
			sum -= m.t * a.Mass * b.Mass * m.g(a.At*b.At)
		}
	}
	return sum
}
