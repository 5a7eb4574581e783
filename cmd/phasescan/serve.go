package main

import (
	"errors"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"github.com/phasescan/phasescan/coordinator"
)

func serveCommand() *cobra.Command {
	var (
		config coordinator.Config
		flags  coordinatorFlags
		logs   logFlags
	)
	cmd := &cobra.Command{
		Use:   "serve --dir DIR",
		Short: "Run a long-lived coordinator",
		Long: `Run a long-lived coordinator, which shares its workers among the sweeps that are submitted.

It keeps everything in DIR, and carries on from there after any stop. It writes
DIR/worker.access for workers, and DIR/client.access for submit, status and the rest.
Both stay valid when it starts again. SIGTERM waits for the shards that are out.`,
		Example: `  phasescan serve --dir scans
  phasescan worker --access scans/worker.access
  phasescan submit hopfield alpha=0..0.16:81 T=0..1.5:76 --access scans/client.access`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if config.Dir == "" || flags.listen == "" {
				return usage(errors.New("serve needs a --dir and an address to --listen on"))
			}
			stopping, now := onSignals(cmd.Context())
			config.Log = logs.logger(os.Stderr, slog.LevelInfo)
			c, err := flags.start(stopping, config, "")
			if err != nil {
				return err
			}
			closePage, err := flags.startPage(c, config.Dir)
			if err != nil {
				return errors.Join(err, c.Close())
			}
			defer closePage()
			select {
			case <-c.Failed():
			case <-stopping.Done():
				config.Log.Info("stopping")
				drain(now, c)
			}
			return c.Close()
		},
	}
	cmd.Flags().StringVar(&config.Dir, "dir", "", "keep sweeps, results and access files in `DIR`")
	cmd.Flags().StringVar(&config.Credentials, "credentials", "", "take the key and secrets from `FILE`, in place of DIR/coordinator.key")
	flags.register(cmd, ":0")
	logs.register(cmd)
	return cmd
}
