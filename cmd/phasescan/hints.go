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

	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/core/models"
	"github.com/phasescan/phasescan/internal/sweepfile"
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
func hintResume(args []string, err error) error {
	if err == nil || len(args) != 1 {
		return err
	}
	if _, missing := os.Stat(filepath.Join(args[0], "sweep.yaml")); missing != nil {
		return err
	}
	return fmt.Errorf("%w\nTo carry on the run in that directory, use `phasescan resume %s`", err, shellescape.Quote(args[0]))
}

// kernelNames lists the built-in kernels, which are often typed in place of a command.
func kernelNames() (names []string) {
	for _, k := range models.Kernels() {
		names = append(names, k.Name)
	}
	return names
}
