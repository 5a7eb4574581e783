package sweepfile

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/phasescan/phasescan/core/grid"
)

// Parse reads a command's SWEEP: the path of a YAML file, or KERNEL NAME=VALUES....
func Parse(args []string) (*Draft, error) {
	switch {
	case len(args) == 0:
		return nil, errors.New("give a sweep: a YAML file, or KERNEL NAME=VALUES, as in hopfield alpha=0..0.16:81 T=0.5")
	case !isFile(args):
		return ParseArgs(args)
	case filepath.Ext(args[0]) == ".py":
		return nil, fmt.Errorf("%s is a plugin, not a sweep; write KERNEL NAME=VALUES --plugin %[1]s", args[0])
	case len(args) > 1:
		return nil, fmt.Errorf("a sweep file such as %s holds the whole sweep, so %q cannot follow it; put that in the file", args[0], args[1])
	}
	data, err := readAtMost(args[0], MaxBytes)
	if err != nil {
		return nil, err
	}
	d, err := ParseYAML(args[0], data)
	if err != nil || d.pointsPath == nil {
		return d, err
	}
	path, line := d.pointsPath.Value, d.pointsPath.Line
	// A path starts from the sweep file's folder, unless that file is a pipe.
	if info, err := os.Stat(args[0]); err == nil && info.Mode().IsRegular() && !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(args[0]), path)
	}
	d.pointsPath = nil
	if err := d.ReadPoints(path); err != nil {
		return nil, d.errorf(line, "%w", err)
	}
	return d, nil
}

// isFile tells a path from a kernel's name, which a run's directory often shares.
func isFile(args []string) bool {
	if info, err := os.Stat(args[0]); err == nil && !info.IsDir() && len(args) == 1 {
		return true
	}
	return !strings.Contains(args[0], "=") && strings.ContainsAny(args[0], "."+string(filepath.Separator))
}

// ParseArgs reads KERNEL NAME=VALUES..., and never a file.
func ParseArgs(args []string) (*Draft, error) {
	if len(args) == 0 || strings.Contains(args[0], "=") {
		return nil, errors.New("name a kernel before its parameters; `phasescan kernels` lists them")
	}
	d := &Draft{Kernel: args[0]}
	for _, arg := range args[1:] {
		name, text, ok := strings.Cut(arg, "=")
		if !ok || name == "" || strings.Contains(name, "..") {
			return nil, fmt.Errorf("%.60q is not NAME=VALUES; write it with no spaces, as in T=0.5,1, or put it in quotes", arg)
		}
		value, err := argumentNode(strings.TrimSpace(text))
		if err != nil {
			return nil, fmt.Errorf("%.60s: %w", name, err)
		}
		d.entries = append(d.entries, entry{name: name, value: value})
	}
	return d, nil
}

func argumentNode(text string) (*yaml.Node, error) {
	if strings.HasPrefix(text, "[") || strings.HasPrefix(text, "{") {
		node, err := decode([]byte(text))
		if err != nil || node == nil {
			return nil, fmt.Errorf("cannot read %.60q; check its brackets, and put it in quotes if it has spaces", text)
		}
		return node, nil
	}
	items := scalars(grid.SplitItems(text))
	if len(items) == 1 {
		return items[0], nil
	}
	return &yaml.Node{Kind: yaml.SequenceNode, Content: items}, nil
}
