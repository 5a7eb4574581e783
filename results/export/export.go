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

// writeBuffer is large enough that system calls cost little, and fits in the cache.
const writeBuffer = 256 << 10

// FormatOf returns the format that a file's name asks for.
func FormatOf(path string) (Format, error) {
	f := Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(path), ".")))
	if f != CSV && f != Parquet && f != NPZ {
		return "", fmt.Errorf("cannot tell the format of %q; end its name with .csv, .parquet or .npz", path)
	}
	return f, nil
}

// Write streams every row of t, pending ones included, to w. An NPZ passes through a temporary file of its own size.
func Write(ctx context.Context, t table.Table, f Format, w io.Writer) error {
	return write(ctx, t, f, replace.Stream(w))
}

// Save exports t to a file, or through a symbolic link, FIFO or device. If it fails, an earlier file stays as it was.
func Save(ctx context.Context, t table.Table, f Format, path string) error {
	return replace.Output(ctx, path, func(w *replace.Draft) error { return write(ctx, t, f, w) })
}

func write(ctx context.Context, t table.Table, f Format, w *replace.Draft) error {
	switch f {
	case CSV:
		return writeCSV(ctx, t, w)
	case Parquet:
		return writeParquet(ctx, t, w)
	case NPZ:
		return writeNPZ(ctx, t, w)
	}
	return fmt.Errorf("there is no format %q; use csv, parquet or npz", f)
}
