package population

import (
	"math"
	"math/rand/v2"

	"github.com/phasescan/phasescan/core/vec"
)

const (
	// batch is the most members of one label that are updated together.
	batch = 256
	// least stands in for a zero message, whose logarithm would not cancel.
	least = 1e-30
	// edgesPerReport is the work between two calls of Progress.
	edgesPerReport = 1 << 20
)

// group is the population of one true label on one side.
type group struct {
	side, label int
	share       float64 // the label's prior probability
	// A member is log(m_ε/m_last) for each label ε but the last. A sweep reads old and writes fresh.
	old, fresh []float32
	// degrees counts the edges from each group of the other side, and then from each source.
	degrees []*degrees
	// The batch in hand, as a row for each label.
	belief, message [][]float64
}

// dynamics is a population and its update.
type dynamics struct {
	*Model
	random   *rand.PCG
	progress func() error
	work     int

	q, width, rounds int // labels, members in a batch, and batches in a group
	reference        float64
	groups           []group     // by side, then by label
	sources          [][]float32 // each side's sources, as members
	// heard is each side's mean message from the old members, and spoken that of the fresh ones.
	heard, spoken [2][]float64

	now sample
	// edges is the edge part of the mutual information, which belongs with the entropy of the next sweep.
	edges     float64
	histogram *histogram

	wiring         wiring
	logs           [][]float64 // rows of flat
	flat           []float64
	ones, row, sum []float64
}

func matrix(rows, width int) (byRow [][]float64, flat []float64) {
	flat = make([]float64, rows*width)
	for i := range rows {
		byRow = append(byRow, flat[i*width:][:width])
	}
	return byRow, flat
}

// newDynamics lays out a population in store, which it enlarges if need be.
func newDynamics(m *Model, members int, progress func() error, store *[]float32) *dynamics {
	q := len(m.Rates)
	d := &dynamics{Model: m, progress: progress, q: q, reference: m.meanRate()}
	// Each of q rounds in turn pairs every label with another partner.
	d.rounds = q * ((members-1)/(q*q*batch) + 1)
	d.width = vec.Pad((members-1)/(q*d.rounds) + 1)
	d.logs, d.flat = matrix(q, d.width)
	rows, _ := matrix(3, d.width)
	d.ones, d.row, d.sum = rows[0], rows[1], rows[2]
	fill(d.ones, 1)

	size := d.size() * (q - 1)
	if need := 2 * size * q * len(m.Sides); len(*store) < need {
		*store = make([]float32, need)
	}
	free := *store
	for side, s := range m.Sides {
		d.heard[side], d.spoken[side] = make([]float64, q), make([]float64, q)
		for label, share := range s.Prior {
			g := group{side: side, label: label, share: share, old: free[:size], fresh: free[size : 2*size]}
			g.belief, _ = matrix(q, d.width)
			g.message, _ = matrix(q, d.width)
			for from, p := range m.Sides[m.listener(side)].Prior {
				g.degrees = append(g.degrees, newDegrees(m.Rates[label][from]*p))
			}
			for _, source := range s.Sources {
				g.degrees = append(g.degrees, newDegrees(source[label]))
			}
			d.groups, free = append(d.groups, g), free[2*size:]
		}
		d.sources = append(d.sources, asMembers(s.Sources))
	}
	return d
}

// size is the number of members in a group.
func (d *dynamics) size() int { return d.width * d.rounds }

func fill(v []float64, x float64) {
	for i := range v {
		v[i] = x
	}
}

func asMembers(messages [][]float64) (members []float32) {
	for _, m := range messages {
		floor := 1e-300
		for _, rate := range m {
			floor = max(floor, least*rate)
		}
		for _, rate := range m[:len(m)-1] {
			members = append(members, float32(math.Log(max(rate, floor)/max(m[len(m)-1], floor))))
		}
	}
	return members
}

// start makes this many members of each group know their label, and leaves the others at the prior.
func (d *dynamics) start(random *rand.PCG, knowing int) error {
	d.random = random
	_, err := d.pass(func(g *group, round int) error {
		for label, row := range g.belief {
			fill(row, d.Sides[g.side].Prior[label])
			known := row[:min(max(knowing-round*d.width, 0), d.width)]
			if clear(known); label == g.label {
				fill(known, 1)
			}
		}
		return d.report(d.width)
	})
	return err
}

// sweep replaces every member.
func (d *dynamics) sweep() (sample, error) {
	return d.pass(func(g *group, round int) error {
		if err := d.listen(g); err != nil {
			return err
		}
		d.normalise(g, round)
		d.measure(g)
		return d.report(d.width)
	})
}

// pass makes a new generation from the beliefs that believe sets, a batch at a time.
func (d *dynamics) pass(believe func(g *group, round int) error) (sample, error) {
	d.now, d.edges = sample{information: d.edges}, 0
	for side, s := range d.Sides {
		clear(d.spoken[side])
		labels, _ := d.edgeTerms(side)
		d.edges += labels / 2
		for _, p := range s.Prior {
			d.now.information -= p * math.Log(p)
		}
	}
	for round := range d.rounds {
		for i := range d.groups {
			if err := believe(&d.groups[i], round); err != nil {
				return sample{}, err
			}
			d.speak(&d.groups[i], round)
		}
		d.pair(round)
	}
	for i := range d.groups {
		g := &d.groups[i]
		g.old, g.fresh = g.fresh, g.old
	}
	d.heard, d.spoken = d.spoken, d.heard
	return d.now, nil
}

// report counts work, and calls progress now and then.
func (d *dynamics) report(work int) error {
	if d.work += work * d.q; d.work < edgesPerReport {
		return nil
	}
	d.work = 0
	return d.progress()
}

// listen sets logs to the log-weights of a batch of new members.
func (d *dynamics) listen(g *group) error {
	own, other, last := &d.Sides[g.side], d.listener(g.side), d.q-1
	for label, row := range d.logs {
		field := math.Log(own.Prior[label]/own.Prior[last]) - d.reference*(d.heard[other][label]-d.heard[other][last])
		for _, source := range own.Sources {
			field -= source[label] - source[last]
		}
		fill(row, field)
	}
	for i, degrees := range g.degrees {
		var members []float32
		if i < d.q {
			members = d.groups[other*d.q+i].old
		} else {
			members = d.sources[g.side][(i-d.q)*last:][:last]
		}
		for range degrees.pieces {
			if err := d.report(d.width + d.wiring.add(d.logs[:last], degrees, members, d.random)); err != nil {
				return err
			}
		}
	}
	return nil
}

// normalise turns logs into the batch's beliefs, and measures their entropy and accuracy.
func (d *dynamics) normalise(g *group, round int) {
	top, sum := d.row, d.sum
	copy(top, d.logs[0])
	for _, row := range d.logs[1:] {
		vec.Larger(top, top, row)
	}
	clear(sum)
	for label, row := range d.logs {
		vec.AddScaled(row, -1, top)
		vec.Exp(g.belief[label], row)
		vec.AddScaled(sum, 1, g.belief[label])
	}
	vec.Quotient(top, d.ones, sum)
	// A sum is at most q, so one logarithm can serve the product of several.
	for len(sum)%(2*vec.Width) == 0 && len(sum) > d.width/8 {
		half := len(sum) / 2
		vec.Product(sum[:half], sum, sum[half:])
		sum = sum[:half]
	}
	vec.Log(sum, sum)
	entropy := vec.Dot(sum, d.ones)
	for label, row := range g.belief {
		vec.Product(row, row, top)
		entropy -= vec.Dot(row, d.logs[label])
	}
	d.now.information -= d.weight(g) * entropy
	d.now.accuracy += d.weight(g) * vec.Dot(top, d.ones) / float64(len(d.Sides))
	if round == 0 { // one batch is sample enough
		d.now.ties += g.share * d.tied() / float64(len(d.Sides))
	}
}

// speak turns the batch's beliefs into messages, and stores them.
func (d *dynamics) speak(g *group, round int) {
	listener, entries := d.Sides[d.listener(g.side)].Prior, d.q-1
	for label, message := range g.message {
		vec.ScaleTo(message, least, d.ones)
		for from, rate := range d.Rates[label] {
			vec.AddScaled(message, rate/d.reference, g.belief[from])
		}
		total, divergence := d.divergence(d.logs[label], message)
		d.spoken[g.side][label] += d.weight(g) * total
		d.edges -= d.weight(g) * listener[label] * divergence
	}
	members, last := g.fresh[round*d.width*entries:][:d.width*entries], d.logs[entries]
	for entry, row := range d.logs[:entries] {
		for i, x := range row {
			members[i*entries+entry] = float32(x - last[i])
		}
	}
}
