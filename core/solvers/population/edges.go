package population

import (
	"math"
	"math/rand/v2"
)

const (
	// A count of edges is a sum of pieces, each a Poisson number with at most this mean.
	largestPiece = 8
	// cells is more than any piece, but for a chance of 1e-33.
	cellBits = 6
	cells    = 1 << cellBits
)

// degrees draws Poisson counts of one mean.
type degrees struct {
	pieces int
	// Walker's alias table of one piece: a cell keeps its own number below its threshold.
	threshold, alias [cells]uint32
}

func newDegrees(mean float64) *degrees {
	d := &degrees{pieces: int(math.Ceil(mean / largestPiece))}
	if d.pieces == 0 {
		return d
	}
	mean /= float64(d.pieces)
	var height [cells]float64
	var short, tall []int
	for i, chance := 0, math.Exp(-mean); i < cells; i, chance = i+1, chance*mean/float64(i+1) {
		if height[i], d.alias[i] = cells*chance, uint32(i); height[i] < 1 {
			short = append(short, i)
		} else {
			tall = append(tall, i)
		}
	}
	for ; len(short) > 0 && len(tall) > 0; short = short[1:] {
		i, donor := short[0], tall[0]
		d.threshold[i], d.alias[i] = uint32(math.Round(height[i]*(1<<(32-cellBits)))), uint32(donor)
		if height[donor] -= 1 - height[i]; height[donor] < 1 {
			short, tall = append(short, donor), tall[1:]
		}
	}
	return d
}

// piece turns 32 random bits into one piece of a count.
func (d *degrees) piece(random uint32) uint32 {
	cell := random % cells
	count := d.alias[cell]
	if random>>cellBits < d.threshold[cell] {
		count = cell
	}
	return count
}

// wiring gives a batch its edges, in loops that never branch on a degree and store only in order.
type wiring struct {
	ends    [batch]uint32 // where each hearer's edges end
	senders [batch*cells + 1]uint32
	sums    [batch*cells + 1]float64
}

// add draws one piece of each hearer's edges, and adds a random member's entries to the
// hearer's column of rows for each. It returns the number of edges.
func (w *wiring) add(rows [][]float64, d *degrees, members []float32, random *rand.PCG) int {
	local, ends, total := *random, w.ends[:len(rows[0])], uint32(0)
	for i := 0; i+1 < len(ends); i += 2 {
		bits := local.Uint64()
		ends[i] = total + d.piece(uint32(bits))
		total = ends[i] + d.piece(uint32(bits>>32))
		ends[i+1] = total
	}
	entries := len(rows)
	size, senders := uint64(len(members)/entries), w.senders[:total+1]
	for i := 0; i+1 < len(senders); i += 2 {
		bits := local.Uint64()
		senders[i], senders[i+1] = uint32(bits&math.MaxUint32*size>>32), uint32(bits>>32*size>>32)
	}
	*random = local
	for entry, row := range rows {
		runningSums(w.sums[1:total+1], senders, members[entry:], entries)
		previous := 0.0
		for i, end := range ends {
			sum := w.sums[end]
			row[i] += sum - previous
			previous = sum
		}
	}
	return int(total)
}

// runningSums sets sums[i] to the total of the values of the senders up to i. Values lie stride apart.
func runningSums(sums []float64, senders []uint32, values []float32, stride int) {
	sum := 0.0
	for i, sender := range senders[:len(sums)] {
		sum += float64(values[int(sender)*stride])
		sums[i] = sum
	}
}
