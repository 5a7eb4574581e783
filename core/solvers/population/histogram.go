package population

// Bin is a share of the nodes, and the mean of their posterior means.
type Bin struct{ At, Mass float64 }

// histogram bins posterior means in [−1, 1]. A nil one ignores them.
type histogram [2][201]Bin

func (h *histogram) add(side int, values []float64, shift, weight float64) {
	if h == nil {
		return
	}
	for _, y := range values {
		y += shift
		bin := &h[side][int((y+1)*100+0.5)]
		bin.At, bin.Mass = bin.At+weight*y, bin.Mass+weight
	}
}

// laws returns the occupied bins of each side, after this many sweeps.
func (h *histogram) laws(sweeps int) (laws [2][]Bin) {
	for side := range h {
		for _, bin := range h[side] {
			if bin.Mass > 0 {
				laws[side] = append(laws[side], Bin{bin.At / bin.Mass, bin.Mass / float64(sweeps)})
			}
		}
	}
	return laws
}
