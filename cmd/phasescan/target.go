package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/codes"

	"github.com/phasescan/phasescan/coordinator/client"
	"github.com/phasescan/phasescan/coordinator/owner"
	"github.com/phasescan/phasescan/coordinator/rundir"
	"github.com/phasescan/phasescan/coordinator/store"
	"github.com/phasescan/phasescan/core/table"
	"github.com/phasescan/phasescan/internal/access"
	"github.com/phasescan/phasescan/launch"
)

// targetHelp ends the help of each command that takes a TARGET.
const targetHelp = `TARGET is a run's directory, whether it is queued, live or finished, or else a
sweep's id with --access. The first few digits of an id are enough.`

func addAccessFlags(cmd *cobra.Command) {
	cmd.Flags().String("access", "", "the coordinator's access `FILE` (default $PHASESCAN_ACCESS)")
	cmd.Flags().String("address", "", "dial `HOST:PORT` in place of the file's address, as through a tunnel")
}

func addTargetFlags(cmd *cobra.Command) {
	addAccessFlags(cmd)
	cmd.Flags().String("id", "", "the sweep's `ID`, if the directory holds several")
}

func flagValue(cmd *cobra.Command, name string) string { return cmd.Flag(name).Value.String() }

func accessPath(cmd *cobra.Command) string {
	return cmp.Or(flagValue(cmd, "access"), os.Getenv("PHASESCAN_ACCESS"))
}

// accessReader returns what reads the command's access file, which must be of this role if one is given.
func accessReader(cmd *cobra.Command, role access.Role) func() (*access.File, error) {
	path, address := accessPath(cmd), flagValue(cmd, "address")
	return func() (*access.File, error) {
		if path == "" {
			return nil, fmt.Errorf("give --access with the coordinator's %s, or set PHASESCAN_ACCESS", cmp.Or(role, access.Client).FileName())
		}
		if _, _, err := net.SplitHostPort(address); address != "" && err != nil {
			return nil, fmt.Errorf("--address takes HOST:PORT, not %q", address)
		}
		file, err := access.Read(path)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%w; access files are written by serve, and by run only with --listen", err)
		}
		if err != nil {
			return nil, err
		}
		if role != "" && file.Role != role {
			return nil, fmt.Errorf("%s is for a %s, and %s needs the coordinator's %s", path, file.Role, cmd.Name(), role.FileName())
		}
		file.Address = cmp.Or(address, file.Address)
		return file, nil
	}
}

func dial(cmd *cobra.Command, role access.Role) (*client.Remote, error) {
	remote, err := client.Dial(accessReader(cmd, role))
	return remote, usage(err)
}

// asUsage marks the errors that are the user's to mend.
func asUsage(err error) error {
	remote, _ := errors.AsType[*client.Error](err)
	_, conflicts := errors.AsType[*rundir.ConflictError](err)
	if conflicts || errors.Is(err, store.ErrUnknown) || errors.Is(err, store.ErrAmbiguous) ||
		remote != nil && (remote.Code == codes.InvalidArgument || remote.Code == codes.NotFound) {
		return usage(err)
	}
	return err
}

// target is a way to a coordinator's sweeps, and the one that is meant.
type target struct {
	client.Client
	id  string // empty if none was named and there is not exactly one
	dir string // empty if the coordinator is dialled
}

// openTarget takes a TARGET, or "" for all the sweeps behind --access.
func openTarget(cmd *cobra.Command, name string) (*target, error) {
	if info, err := os.Stat(name); err == nil && info.IsDir() && flagValue(cmd, "access") == "" {
		return openDirectory(name, flagValue(cmd, "id"))
	}
	if name != "" && accessPath(cmd) == "" {
		return nil, usage(fmt.Errorf("%s is not a directory; if it is a sweep's id, add --access with the coordinator's %s", name, access.Client.FileName()))
	}
	remote, err := dial(cmd, access.Client)
	return &target{Client: remote, id: cmp.Or(name, flagValue(cmd, "id"))}, err
}

func openDirectory(dir, id string) (*target, error) {
	ids, err := store.Dir(dir).IDs()
	if err != nil {
		return nil, err
	}
	if len(ids) == 0 && owner.Live(dir) == nil {
		return nil, usage(fmt.Errorf("%s holds no sweep; give the --out of a run or the --dir of a coordinator", dir))
	}
	if len(ids) == 1 {
		id = cmp.Or(id, ids[0])
	}
	queued := func(ctx context.Context) string { return launch.Describe(ctx, dir) }
	return &target{client.Directory{Dir: store.Dir(dir), Queued: queued}, id, dir}, nil
}

// openSweep is openTarget for a command that needs one sweep.
func openSweep(cmd *cobra.Command, name string) (*target, error) {
	t, err := openTarget(cmd, name)
	if err == nil && t.id == "" {
		t.Close()
		return nil, usage(fmt.Errorf("say which sweep with --id; `phasescan status %s` lists them", name))
	}
	return t, err
}

// onSweep runs a command on the sweep that its one argument names, and closes it afterwards.
func onSweep(run func(cmd *cobra.Command, name string, t *target) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		t, err := openSweep(cmd, args[0])
		if err != nil {
			return err
		}
		defer t.Close()
		return run(cmd, args[0], t)
	}
}

// openTable returns the results of a TARGET, and what closes them.
func openTable(cmd *cobra.Command, name string) (table.Table, func(), error) {
	t, err := openSweep(cmd, name)
	if err != nil {
		return nil, nil, err
	}
	results, err := t.Table(cmd.Context(), t.id)
	if err != nil {
		t.Close()
		return nil, nil, asUsage(err)
	}
	return results, t.Close, nil
}
