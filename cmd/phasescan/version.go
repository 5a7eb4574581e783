package main

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/phasescan/phasescan/core/models"
	"github.com/phasescan/phasescan/core/vec"
	"github.com/phasescan/phasescan/scan"
)

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the versions of the program and its kernels",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			text := fmt.Appendf(nil, "phasescan %s\n%s %s/%s, vector instructions: %s\n",
				scan.Version(), runtime.Version(), runtime.GOOS, runtime.GOARCH, vec.Instructions())
			for _, k := range models.Kernels() {
				text = fmt.Appendf(text, "kernel %s %s\n", k.Name, k.Version)
			}
			_, err := cmd.OutOrStdout().Write(text)
			return err
		},
	}
}
