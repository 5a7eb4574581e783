package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/phasescan/phasescan/coordinator/rundir"
	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/core/models"
	"github.com/phasescan/phasescan/internal/sweepfile"
	"github.com/phasescan/phasescan/launch"
	"github.com/phasescan/phasescan/scan"
)

// hintParameter adds the fix to err if a parameter was written as an option.
func hintParameter(_ *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return err
	}
	name := unknown.GetSpecifiedName()
	for _, k := range models.Kernels() {
		if slices.ContainsFunc(k.Params, func(p kernel.Param) bool { return strings.EqualFold(p.Name, name) }) {
			return fmt.Errorf("%w; a kernel's parameter has no dashes: write %s=VALUE", err, name)
		}
	}
	return err
}

// hintOption adds the fix to err if an option was written as a parameter.
func hintOption(cmd *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*sweepfile.UnknownError](err); ok && cmd.Flag(unknown.Name) != nil {
		return fmt.Errorf("%w\nIf you meant the option, write --%s", err, unknown.Name)
	}
	return err
}

// hintResume adds the fix to err, which may be nil, if a run's directory was given as the sweep.
func hintResume(args []string, plugin string, err error) error {
	if err == nil || len(args) != 1 {
		return err
	}
	if _, missing := os.Stat(filepath.Join(args[0], "sweep.yaml")); missing != nil {
		return err
	}
	return fmt.Errorf("%w\nTo carry on the run in that directory, use `%s`", err, resumeLine(args[0], plugin))
}

func resumeLine(target, plugin string, flags ...string) string {
	if plugin != "" {
		flags = append(flags, "--plugin", plugin)
	}
	return shellescape.QuoteCommand(append([]string{"phasescan", "resume", target}, flags...))
}

// retryAdvice says how to solve the failed points of a TARGET again. The plugin is empty if the command was given none.
func retryAdvice(cmd *cobra.Command, target, plugin string, last *scan.Status) string {
	if launch.Launched(target) {
		return "the same `phasescan launch slurm` with --keep-ok tries them again, also after a fix of the kernel"
	}
	var flags []string
	for _, name := range []string{"access", "address", "id"} {
		if f := cmd.Flag(name); f != nil && f.Changed {
			flags = append(flags, "--"+name, f.Value.String())
		}
	}
	if plugin == "" && slices.Contains(kernelNames(), last.GetKernel()) {
		return "`" + resumeLine(target, "", flags...) + "` tries them again"
	}
	if run, _ := rundir.RunID(target); run != "" && plugin == "" {
		plugin = "PLUGIN"
	}
	return "`" + resumeLine(target, plugin, flags...) + "` tries them again; if you fix the plugin first, add --keep-ok"
}

// kernelNames lists the built-in kernels, which are often typed in place of a command.
func kernelNames() (names []string) {
	for _, k := range models.Kernels() {
		names = append(names, k.Name)
	}
	return names
}
