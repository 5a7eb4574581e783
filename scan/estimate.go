package scan

import (
	"context"
	"errors"
	"math/rand/v2"
	"runtime"
	"syscall"
	"time"

	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/worker/host"
)

// Cost is what a sweep's grid should take on this machine.
type Cost struct {
	CoreSeconds float64
	// AtLeast is set if a sample was given up, so that CoreSeconds is a lower bound.
	AtLeast bool
	Sampled int64 // points
	Failed  int64 // of those
	// ThreadBytes is the most memory that the kernel's process took, and StoreBytes the size of all results before packing.
	ThreadBytes, StoreBytes int64
}

// Estimate solves a few blocks from all over the grid. It takes about two seconds, and at most ten.
func (p *Plan) Estimate(ctx context.Context) (Cost, error) {
	const (
		samples = 64
		enough  = 2 * time.Second
		limit   = 10 * time.Second
	)
	s := p.Grid
	h, err := host.Start(ctx, host.Options{Plugin: p.plugin})
	if err != nil {
		return Cost{}, err
	}
	defer h.Close()
	if _, err := h.Check(ctx, s); err != nil {
		return Cost{}, err
	}
	sampling, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var cost Cost
	var perPoint float64 // summed over samples, which weigh the same however many points they reach
	// Each sample has an equal part of the grid to itself, and starts anywhere in it.
	parts, random := min(samples, s.Blocks()), rand.New(rand.NewPCG(1, 1))
	order := random.Perm(int(parts))
	n, begin := 0, time.Now()
	for ; n < len(order) && time.Since(begin) < enough; n++ {
		first, end := int64(order[n])*s.Blocks()/parts, int64(order[n]+1)*s.Blocks()/parts
		task := grid.Task{Count: min(end-first, max(1, 1024/s.BlockSize())), Budget: enough / samples / 4}
		task.First = first + random.Int64N(end-first-task.Count+1)
		start := time.Now()
		answer, err := h.Solve(sampling, s, task, nil)
		if cost.AtLeast = errors.Is(err, context.DeadlineExceeded); err != nil && !cost.AtLeast {
			return Cost{}, err
		}
		task.Count = max(answer.Blocks, 1)
		perPoint += time.Since(start).Seconds() / float64(s.TaskLen(task))
		if !cost.AtLeast {
			cost.Sampled += int64(answer.Rows.Len)
			cost.Failed += int64(answer.Rows.Unpack().Count(grid.Failed))
		}
	}
	cost.CoreSeconds = perPoint / float64(n) * float64(s.Len())
	cost.StoreBytes = 8 * int64(len(s.Columns)+1) * s.Len()
	h.Close()
	cost.ThreadBytes = childrenPeak()
	return cost, nil
}

// childrenPeak returns the most memory that any ended child has had.
func childrenPeak() int64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage) // fails only on bad arguments
	if runtime.GOOS == "darwin" {
		return usage.Maxrss
	}
	return usage.Maxrss << 10
}
