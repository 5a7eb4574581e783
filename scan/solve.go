package scan

import (
	"context"
	"errors"
	"fmt"

	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/core/table"
)

// Solution is one solved point, with every column of its kernel.
type Solution struct {
	table.Row
	// Details are the distributions and functions behind the answer, if they were asked for.
	Details []kernel.Detail
	// Notes are the kernel's remarks, for the user.
	Notes []string
}

// Solve solves one point. If the kernel fails there, it returns the solution together with an error that wraps [ErrFailed].
// A point outside the model's domain is no error: its Status says so, and its numbers are NaN.
func Solve(ctx context.Context, spec Spec) (*Solution, error) { return solve(ctx, spec, false) }

// SolveInDetail is Solve, and also fills in the solution's Details.
func SolveInDetail(ctx context.Context, spec Spec) (*Solution, error) { return solve(ctx, spec, true) }

func solve(ctx context.Context, spec Spec, detail bool) (solution *Solution, err error) {
	_, err = spec.resolve(ctx, func(c *catalogue, p *Plan) error {
		if p.Grid.Spec.Repeat > 0 {
			return badInput(errors.New("solve gives one sample; to repeat a point, use `phasescan run`"))
		}
		if len(p.Grid.Axes) > 0 {
			return badInput(fmt.Errorf("%s: solve takes one value of each parameter, with a point for decimals; to sweep, use `phasescan run`", p.Grid.Axes[0].Name))
		}
		g, err := p.Grid.WithAll()
		if err != nil {
			return err
		}
		rows, details, err := c.solve(ctx, g, detail)
		if err != nil {
			return err
		}
		status, message := rows.StatusAt(0)
		row := table.Row{Sweep: g, Point: g.Fixed, Error: rows.ErrorAt(0), Status: table.Status(status), Message: message}
		for _, cells := range rows.Values {
			row.Values = append(row.Values, cells[0])
		}
		if solution = (&Solution{row, details, p.Notes}); row.Status == table.Failed {
			return fmt.Errorf("the point %w: %s", ErrFailed, message)
		}
		return nil
	})
	return solution, err
}
