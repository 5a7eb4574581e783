package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/phasescan/phasescan/internal/replace"
)

// destination is the flags -o and --format: where a command's file goes, and in which format.
type destination struct {
	path, format string
	formats      []string // the first is for streams whose name has no extension
}

func (d *destination) addFlags(cmd *cobra.Command, purpose string, formats ...string) {
	d.formats = formats
	cmd.Flags().StringVarP(&d.path, "output", "o", "", purpose+" (."+strings.Join(formats, ", .")+", or - for stdout)")
	cmd.Flags().StringVar(&d.format, "format", "", "the `FORMAT` of -o (default its extension, or "+formats[0]+" for stdout, a pipe or a device)")
}

func (d *destination) addFigureFlags(cmd *cobra.Command, purpose string) {
	d.addFlags(cmd, purpose, "png", "svg", "pdf")
}

// file returns the path to write to.
func (d *destination) file() string {
	if d.path == "-" {
		return "/dev/fd/1"
	}
	return d.path
}

// isStdout reports whether the file would mix with what the command prints.
func (d *destination) isStdout() bool {
	file, _ := os.Stat(d.file())
	stdout, _ := os.Stdout.Stat()
	return os.SameFile(file, stdout)
}

// chooseFormat sets the format from --format, or else from the extension.
func (d *destination) chooseFormat() error {
	choices, given := strings.Join(d.formats, ", "), d.format
	d.format = strings.ToLower(cmp.Or(given, strings.TrimPrefix(filepath.Ext(d.path), ".")))
	switch {
	case slices.Contains(d.formats, d.format):
	case given != "":
		return usage(fmt.Errorf("there is no format %q; the choices are %s", given, choices))
	case d.format == "" && replace.IsStream(d.file()):
		d.format = d.formats[0]
	default:
		return usage(fmt.Errorf("cannot tell the format of %s; give it an extension or a --format: %s", d.path, choices))
	}
	return nil
}
