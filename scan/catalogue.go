package scan

import (
	"context"
	"os"
	"slices"

	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/core/models"
	"github.com/phasescan/phasescan/worker/host"
)

// Kernels describes the kernels of a plugin, or the built-in ones if plugin is empty.
func Kernels(ctx context.Context, plugin string) ([]*kernel.Description, error) {
	c, err := openCatalogue(ctx, plugin)
	if err != nil {
		return nil, err
	}
	c.close()
	return c.kernels, nil
}

// catalogue is the kernels that a Spec can name: a plugin's, or else the built-in
// ones. Those run in this process, since a point takes less than a child's start.
type catalogue struct {
	kernels []*kernel.Description
	builtIn []kernel.Kernel
	plugin  *host.Host // nil for the built-in kernels
}

func openCatalogue(ctx context.Context, plugin string) (*catalogue, error) {
	if plugin != "" {
		h, err := host.Start(ctx, host.Options{Plugin: plugin, Output: os.Stderr})
		if err != nil {
			return nil, badInput(err)
		}
		return &catalogue{kernels: h.Kernels(), plugin: h}, nil
	}
	c := &catalogue{builtIn: models.Kernels()}
	for i := range c.builtIn {
		c.kernels = append(c.kernels, &c.builtIn[i].Description)
	}
	return c, nil
}

func (c *catalogue) close() {
	if c.plugin != nil {
		c.plugin.Close()
	}
}

func (c *catalogue) builtInOf(s *grid.Sweep) *kernel.Kernel {
	return &c.builtIn[slices.Index(c.kernels, s.Plain().Kernel)]
}

// check lets the kernel refuse the sweep, and returns its notes.
func (c *catalogue) check(ctx context.Context, s *grid.Sweep) ([]string, error) {
	if c.plugin != nil {
		return c.plugin.Check(ctx, s)
	}
	notes, err := s.CheckBuiltIn(c.builtInOf(s))
	return notes, badInput(err)
}

// solve solves a sweep of one point.
func (c *catalogue) solve(ctx context.Context, s *grid.Sweep, detail bool) (*grid.Rows, []kernel.Detail, error) {
	task := grid.Task{Count: 1, Detail: detail}
	if c.plugin != nil {
		answer, err := c.plugin.Solve(ctx, s, task, nil)
		if err != nil {
			return nil, nil, err
		}
		return answer.Rows.Unpack(), answer.Tables, nil
	}
	driver := grid.NewDriver(s, c.builtInOf(s).NewSolver)
	rows, err := driver.Solve(ctx, task)
	return rows, driver.Tables(), err
}
