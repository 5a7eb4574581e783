package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/phasescan/phasescan/coordinator"
	"github.com/phasescan/phasescan/coordinator/client"
	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/internal/access"
	"github.com/phasescan/phasescan/internal/sweepfile"
	pb "github.com/phasescan/phasescan/proto/phasescan/v1"
)

func submitCommand() *cobra.Command {
	var sweep sweepFlags
	options := new(pb.SweepOptions)
	cmd := &cobra.Command{
		Use:   "submit SWEEP --access FILE",
		Short: "Hand a sweep to a coordinator, and print its id",
		Long: `Hand a sweep to a coordinator, and print its id. The same sweep always has the
same id, so submitting it again computes nothing twice. A plugin's kernel needs
no --plugin here once a worker that has it has joined.

` + sweepHelp,
		Example: `  export PHASESCAN_ACCESS=scans/client.access
  id=$(phasescan submit hopfield alpha=0..0.16:81 T=0..1.5:76)
  phasescan wait $id && phasescan plot $id -o diagram.png`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			remote, err := dial(cmd, access.Client)
			if err != nil {
				return err
			}
			defer remote.Close()
			s, err := sweep.loadFor(cmd, args, remote)
			if err != nil {
				return err
			}
			reply, err := remote.Submit(cmd.Context(), s, options)
			if err != nil {
				return asUsage(err)
			}
			for _, note := range reply.GetNotes() {
				cmd.PrintErrln("note:", note)
			}
			if t := reply.GetStatus(); t.GetReason() != "" {
				cmd.PrintErrf("note: the sweep is %s: %s\n", t.GetState().Word(), t.GetReason())
			}
			_, err = fmt.Println(reply.GetStatus().GetId())
			return err
		},
	}
	addAccessFlags(cmd)
	cmd.Flags().BoolVar(&options.Reuse, "reuse", false, "copy the points that the coordinator holds for the same kernel version and settings")
	optionFlags(cmd, options)
	sweep.register(cmd)
	return cmd
}

// loadFor reads a SWEEP against its plugin, or else against the coordinator's kernels.
func (f *sweepFlags) loadFor(cmd *cobra.Command, args []string, remote *client.Remote) (*grid.Sweep, error) {
	if f.plugin != "" {
		return f.load(cmd, args)
	}
	draft, err := sweepfile.Parse(args)
	if err != nil {
		return nil, usage(err)
	}
	kernels, err := remote.Kernels(cmd.Context())
	if err != nil {
		return nil, err
	}
	s, err := coordinator.Resolve(draft, kernels, f.with...)
	return s, usage(err)
}
