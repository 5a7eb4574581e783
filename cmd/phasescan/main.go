// Command phasescan maps phase diagrams.
package main

import (
	"os"
	"slices"

	"github.com/spf13/cobra"
)

func main() {
	root := &cobra.Command{Use: "phasescan", Short: "Map phase diagrams"}
	root.AddCommand(slices.Concat(engineCommands(), resultCommands())...)
	if root.Execute() != nil {
		os.Exit(1)
	}
}
