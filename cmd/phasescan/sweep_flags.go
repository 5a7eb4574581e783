package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/internal/sweepfile"
)

// sweepHelp ends the help of each command that takes a SWEEP.
const sweepHelp = `SWEEP is a YAML file, or KERNEL NAME=VALUES..., where VALUES is one of
  0.3               one value
  0.5,1,2           a list
  0..1:11           11 points, both ends included
  0..1:step=0.1     the same, by step
  0.01..100:5:log   evenly spaced in the logarithm`

func pluginFlag(cmd *cobra.Command, path *string) {
	cmd.Flags().StringVar(path, "plugin", "", "take kernels from the program or Python file at `PATH`")
}

// sweepFlags are the flags of a command that takes a SWEEP.
type sweepFlags struct {
	plugin string
	with   []string
}

func (f *sweepFlags) register(cmd *cobra.Command) {
	pluginFlag(cmd, &f.plugin)
	cmd.Flags().StringSliceVar(&f.with, "with", nil, "also compute this costly `COLUMN`")
	cmd.ValidArgsFunction = completeSweep
}

// load reads and checks the SWEEP in args, and prints the kernel's notes.
func (f *sweepFlags) load(cmd *cobra.Command, args []string) (*grid.Sweep, error) {
	draft, err := sweepfile.Parse(args)
	if err != nil {
		return nil, usage(hintResume(args, err))
	}
	c, err := openCatalogue(cmd.Context(), f.plugin)
	if err != nil {
		return nil, err
	}
	defer c.close()
	s, err := resolve(cmd, c, draft, f.with)
	return s, hintResume(args, err)
}

func resolve(cmd *cobra.Command, c *catalogue, draft *sweepfile.Draft, with []string) (*grid.Sweep, error) {
	s, err := draft.Resolve(c.kernels, with...)
	if err != nil {
		return nil, usage(hintOption(cmd, err))
	}
	notes, err := c.check(cmd.Context(), s)
	if err != nil {
		return nil, err
	}
	if was := draft.KernelVersion; was != "" && was != s.Kernel.Version {
		notes = append(notes, "the file was written for version "+was+" of the kernel, and this is version "+s.Kernel.Version)
	}
	for _, note := range notes {
		cmd.PrintErrln("note:", note)
	}
	return s, nil
}

// completeSweep offers the built-in kernels, and then the parameters not yet given.
// If no kernel matches, the shell offers files.
func completeSweep(_ *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var choices []cobra.Completion
	for _, k := range builtinKernels() {
		if len(args) == 0 && strings.HasPrefix(k.Name, typed) {
			choices = append(choices, cobra.CompletionWithDesc(k.Name, k.Summary))
		}
		if len(args) == 0 || args[0] != k.Name {
			continue
		}
		for _, p := range k.Params {
			if !slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, p.Name+"=") }) {
				choices = append(choices, cobra.CompletionWithDesc(p.Name+"=", p.Help))
			}
		}
	}
	if len(args) == 0 {
		return choices, cobra.ShellCompDirectiveDefault
	}
	return choices, cobra.ShellCompDirectiveNoSpace | cobra.ShellCompDirectiveNoFileComp
}
