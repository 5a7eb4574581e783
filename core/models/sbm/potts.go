package sbm

import (
	"math"
	"slices"

	"github.com/phasescan/phasescan/core/kernel"
)

func pottsKernel() kernel.Kernel {
	return blockKernel(kernel.Model[inputs, answer]{
		Description: kernel.Description{
			Name:    "potts",
			Summary: "q equal communities, and planted colouring, by population dynamics",
			Conventions: "Two of N nodes are joined with probability c_in/N within a community and c_out/N between. The mean degree is\n" +
				"c = (c_in + (q−1)c_out)/q. With b a node's posterior vector, every overlap is (q·E|b|² − 1)/(q − 1).\n" +
				"Planted colouring is epsilon=colouring, or c_in=0.",
			Figures: []kernel.Figure{{Axes: []string{"c", "c_in", "q", "epsilon", "snr", "c_out"}, Value: kernel.PhaseColumn}},
		},
		Inputs: slices.Concat([]param{
			bind(func(in *inputs) *kernel.Value { return &in.q }, kernel.Param{
				Name: "q", Symbol: "communities q", Help: "the number of communities", Shape: kernel.Integer, Range: between(2, maxLabels), Required: true,
			}),
			degreeParam("mean degree c", "the mean degree"),
			bind(func(in *inputs) *kernel.Value { return &in.epsilon }, kernel.Param{
				Name: "epsilon", Aliases: []string{"ε"}, Symbol: "ε = c_out/c_in", Range: between(0, maxRate), Words: []string{"colouring", "coloring"},
				Required: true, Excludes: []string{"snr"}, Help: "c_out/c_in; colouring is c_in = 0",
			}),
			bind(func(in *inputs) *kernel.Value { return &in.snr }, kernel.Param{
				Name: "snr", Symbol: "signal-to-noise (c_in − c_out)²/q²c", Range: between(-maxRate, maxRate),
				Help: "(c_in − c_out)²/(q²c) with the sign of c_in − c_out, in place of epsilon",
			}),
		}, rateParams("c", "epsilon", "snr"), samplingParams()),
		Check: func(in *inputs, axes []string) ([]string, error) { return nil, in.checkMethod(axes) },
	}, nil, oneSidedColumns(nil), readPotts)
}

// readPotts sets delta so that c_in = c + delta and c_out = c − delta/(q−1).
func readPotts(in *inputs, m *model) error {
	q := in.q.Number
	m.addSide(nil, 0, slices.Repeat([]float64{1 / q}, int(q))...)
	m.c, m.t, m.ks = in.c.Number, 1, 0
	switch epsilon := in.epsilon.Number; {
	case in.snr.Set:
		if m.ks = math.Abs(in.snr.Number); m.c == 0 && m.ks > 0 {
			return kernel.Outside("a graph with no edges has no signal")
		}
		m.delta = math.Copysign((q-1)*math.Sqrt(m.ks*m.c), in.snr.Number)
		return nil
	case in.cIn.Set:
		m.c = (in.cIn.Number + (q-1)*in.cOut.Number) / q
		m.delta = (q - 1) * (in.cIn.Number - in.cOut.Number) / q
	case in.epsilon.Word != "":
		m.delta = -m.c
	default:
		m.delta = m.c * (q - 1) * (1 - epsilon) / (1 + (q-1)*epsilon)
	}
	if m.delta != 0 {
		m.ks = m.delta * m.delta / ((q - 1) * (q - 1) * m.c)
	}
	return nil
}
