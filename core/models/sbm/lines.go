package sbm

import "github.com/phasescan/phasescan/core/kernel"

func lines() []kernel.Line {
	parts := func(a, b int) [2]string { return [2]string{phases[a], phases[b]} }
	return []kernel.Line{
		{
			Name: "kesten_stigum", Label: "Kesten–Stigum", Column: ksMargin.Name,
			Between: [][2]string{parts(undetectable, easy), parts(hard, easy)},
		},
		{
			Name: "first_order", Label: "first-order transition", Column: freeEnergyGap.Name,
			Between: [][2]string{parts(undetectable, hard), parts(easy, hard)},
		},
		{
			// The uninformed branch ends. That is the Kesten–Stigum line only where the branch is the prior.
			Name: "algorithmic", Label: "algorithmic threshold", Column: twoBranches.Name,
			Between: [][2]string{parts(hard, easy)},
		},
		{Name: "spinodal", Label: "spinodal", Column: twoBranches.Name},
	}
}
