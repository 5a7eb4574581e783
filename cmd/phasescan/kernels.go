package main

import (
	"github.com/spf13/cobra"

	"github.com/phasescan/phasescan/internal/report"
	"github.com/phasescan/phasescan/internal/sweepfile"
)

func kernelsCommand() *cobra.Command {
	var plugin string
	cmd := &cobra.Command{
		Use:               "kernels [KERNEL]",
		Short:             "List the models, or show one's parameters, columns and conventions",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeSweep,
		RunE: func(cmd *cobra.Command, args []string) error {
			c, err := openCatalogue(cmd.Context(), plugin)
			if err != nil {
				return err
			}
			defer c.close()
			if len(args) == 0 && len(c.kernels) == 1 {
				return report.Kernel(cmd.OutOrStdout(), c.kernels[0])
			}
			if len(args) == 0 {
				return report.Kernels(cmd.OutOrStdout(), c.kernels)
			}
			d, err := sweepfile.FindKernel(c.kernels, args[0])
			if err != nil {
				return usage(err)
			}
			return report.Kernel(cmd.OutOrStdout(), d)
		},
	}
	pluginFlag(cmd, &plugin)
	return cmd
}
