package main

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/phasescan/phasescan/core/vec"
)

// version is set by `make dist`.
var version string

// programVersion returns the release, or else the version that Go derives from the checkout.
func programVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the versions of the program and its kernels",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			text := fmt.Appendf(nil, "phasescan %s\n%s %s/%s, vector instructions: %s\n",
				programVersion(), runtime.Version(), runtime.GOOS, runtime.GOARCH, vec.Instructions())
			for _, k := range builtinKernels() {
				text = fmt.Appendf(text, "kernel %s %s\n", k.Name, k.Version)
			}
			_, err := cmd.OutOrStdout().Write(text)
			return err
		},
	}
}
