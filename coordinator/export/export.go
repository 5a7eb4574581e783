// Package export writes a sweep's results to files, streamed in bounded memory.
package export

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/phasescan/phasescan/core/table"
	"github.com/phasescan/phasescan/internal/replace"
)

// Format is the extension of a kind of data file.
type Format string

// The formats of an export.
const (
	CSV     Format = "csv"
	Parquet Format = "parquet"
	NPZ     Format = "npz"
)

const writeBuffer = 256 << 10

// FormatOf returns the format that a file's name asks for.
func FormatOf(path string) (Format, error) {
	f := Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(path), ".")))
	if f != CSV && f != Parquet && f != NPZ {
		return "", fmt.Errorf("cannot tell the format of %q; end its name with .csv, .parquet or .npz", path)
	}
	return f, nil
}

// Write streams every row of t, pending ones included, to w. For NPZ it needs
// room for one more copy in the directory spool, or in os.TempDir if that is empty.
func Write(ctx context.Context, t table.Table, f Format, w io.Writer, spool string) error {
	switch f {
	case Parquet:
		return writeParquet(ctx, t, w)
	case NPZ:
		return writeNPZ(ctx, t, w, spool)
	case CSV:
	}
	return writeCSV(ctx, t, w)
}

// Save exports t to a file.
func Save(ctx context.Context, t table.Table, f Format, path string) error {
	return replace.File(path, func(w io.Writer) error { return Write(ctx, t, f, w, filepath.Dir(path)) })
}
