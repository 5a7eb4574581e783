package main

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/core/models/hopfield"
	"github.com/phasescan/phasescan/core/models/sbm"
	"github.com/phasescan/phasescan/worker/host"
)

func builtinKernels() []kernel.Kernel { return slices.Concat(hopfield.Kernels(), sbm.Kernels()) }

// catalogue is the kernels that a command can name: a plugin's, or else the
// built-in ones. Those run in this process, since a point takes less than a child's start.
type catalogue struct {
	kernels []*kernel.Description
	builtin []kernel.Kernel
	plugin  *host.Host // nil for the built-in kernels
}

func openCatalogue(ctx context.Context, plugin string) (*catalogue, error) {
	if plugin != "" {
		h, err := host.Start(ctx, host.Options{Plugin: plugin, Output: os.Stderr})
		if err != nil {
			return nil, usage(err)
		}
		return &catalogue{kernels: h.Kernels(), plugin: h}, nil
	}
	c := &catalogue{builtin: builtinKernels()}
	for i := range c.builtin {
		c.kernels = append(c.kernels, &c.builtin[i].Description)
	}
	return c, nil
}

func (c *catalogue) close() {
	if c.plugin != nil {
		c.plugin.Close()
	}
}

func (c *catalogue) builtinOf(s *grid.Sweep) *kernel.Kernel {
	return &c.builtin[slices.Index(c.kernels, s.Kernel)]
}

// check lets the kernel refuse the sweep, and returns its notes.
func (c *catalogue) check(ctx context.Context, s *grid.Sweep) ([]string, error) {
	if c.plugin == nil {
		notes, err := s.CheckWith(c.builtinOf(s))
		return notes, usage(err)
	}
	notes, err := c.plugin.Check(ctx, s)
	if _, refused := errors.AsType[*host.RefusedError](err); refused {
		err = usage(err)
	}
	return notes, err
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
	driver := grid.NewDriver(s, c.builtinOf(s).NewSolver)
	rows, err := driver.Solve(ctx, task)
	return rows, driver.Tables(), err
}
