package scan

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"syscall"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/table"
	"github.com/phasescan/phasescan/internal/cell"
	"github.com/phasescan/phasescan/worker/host"
)

// Cost is what a sweep's grid should take on this machine.
type Cost struct {
	CoreSeconds float64
	// AtLeast is set if a sample was given up, so that CoreSeconds is a lower bound.
	AtLeast bool
	Sampled int64 // points
	Failed  int64 // of those
	// ThreadBytes is the most memory that a child of this process has taken.
	ThreadBytes int64
	// StoreBytes and CSVBytes are the sizes of the store and of results.csv. They are 0 if no sample was finished.
	StoreBytes, CSVBytes int64
}

const (
	// maxSamples gives a mean to within an eighth of the spread of the costs. Each sample has at most
	// samplePoints points, which is as many as are packed together in the store.
	maxSamples   = 64
	samplePoints = 1024
	// sampleCells bounds the memory of a sample that has long arrays.
	sampleCells = samplePoints * grid.MaxFields
	// No sample starts after samplingTime, and one is given up after samplingLimit, since the user is waiting.
	samplingTime  = 2 * time.Second
	samplingLimit = 10 * time.Second
	// sampleBudget leaves room for all the samples, although each may overrun it by a block.
	sampleBudget = samplingTime / maxSamples / 4
)

// Estimate solves a few blocks from all over the grid. It takes about two seconds, and at most ten.
func (p *Plan) Estimate(ctx context.Context) (Cost, error) {
	s := p.Grid
	h, err := host.Start(ctx, host.Options{Plugin: p.plugin})
	if err != nil {
		return Cost{}, err
	}
	defer h.Close()
	h.BecomeTrial()
	if _, err := h.Check(ctx, s); err != nil {
		return Cost{}, err
	}
	sampling, cancel := context.WithTimeout(ctx, samplingLimit)
	defer cancel()
	var cost Cost
	var seconds, storeBytes, csvBytes []float64 // per point of each sample, so that samples weigh the same however many points they reach
	// Each sample has an equal part of the grid to itself, and starts anywhere in it.
	parts, random := min(maxSamples, s.Blocks()), rand.New(rand.NewPCG(1, 1))
	begin := time.Now()
	for _, part := range random.Perm(int(parts)) {
		first, end := int64(part)*s.Blocks()/parts, int64(part+1)*s.Blocks()/parts
		task := grid.Task{Count: min(end-first, max(1, min(samplePoints, sampleCells/int64(len(s.Columns)))/s.BlockSize())), Budget: sampleBudget}
		task.First = first + random.Int64N(end-first-task.Count+1)
		start := time.Now()
		answer, err := h.Solve(sampling, s, task, nil)
		if cost.AtLeast = errors.Is(err, context.DeadlineExceeded); err != nil && !cost.AtLeast {
			return Cost{}, err
		}
		task.Count = max(answer.Blocks, 1)
		points := float64(s.TaskLen(task))
		seconds = append(seconds, time.Since(start).Seconds()/points)
		if !cost.AtLeast {
			rows := answer.Rows.Unpack()
			cost.Sampled, cost.Failed = cost.Sampled+int64(rows.Len()), cost.Failed+int64(rows.Count(grid.Failed))
			storeBytes = append(storeBytes, float64(answer.Rows.Bytes())/points)
			csvBytes = append(csvBytes, float64(csvSize(s, task, rows))/points)
		}
		if time.Since(begin) > samplingTime {
			break
		}
	}
	total := func(perPoint []float64) float64 {
		return floats.Sum(perPoint) / float64(max(len(perPoint), 1)) * float64(s.Len())
	}
	h.Close()
	cost.CoreSeconds, cost.StoreBytes, cost.CSVBytes, cost.ThreadBytes = total(seconds), int64(total(storeBytes)), int64(total(csvBytes)), childrenPeak()
	if n := s.Spec.Repeat; n > 0 { // results.csv has one row for n samples, with more columns
		cost.CSVBytes = int64(total(csvBytes) / float64(n) * float64(len(s.Merged().Columns)) / float64(len(s.Columns)))
	}
	return cost, nil
}

// csvSize returns about how many bytes a task's rows take in results.csv.
func csvSize(s *grid.Sweep, task grid.Task, rows *grid.Rows) (size int) {
	add := func(text string) { size += len(text) + len(",") }
	for row := range rows.Len() {
		for i, v := range s.TaskPoint(task, row, nil) {
			if v.Set {
				add(grid.FormatValue(v, s.Kernel.Params[i].Width))
			}
		}
		for i, c := range s.Columns {
			if x, levels := rows.Values[i][row], table.Levels(&s.Kernel.Columns[c]); len(levels) > 0 && !math.IsNaN(x) {
				add(levels[int(x)])
			} else {
				add(cell.Real(x))
			}
		}
		status, message := rows.StatusAt(row)
		add(cell.Real(rows.ErrorAt(row)))
		add(status.String())
		add(message)
	}
	return size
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
