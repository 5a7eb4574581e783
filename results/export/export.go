// Package export writes a sweep's results to files, streamed in bounded memory.
package export

import (
	"context"
	"fmt"
	"io"
	"os"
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

// Write streams every row of t, pending ones included, to w. An NPZ is not made in order, so it passes through a temporary file.
func Write(ctx context.Context, t table.Table, f Format, w io.Writer) error {
	switch f {
	case Parquet:
		return writeParquet(ctx, t, w)
	case NPZ:
		return streamNPZ(ctx, t, w)
	case CSV:
	}
	return writeCSV(ctx, t, w)
}

func streamNPZ(ctx context.Context, t table.Table, w io.Writer) error {
	spool, err := os.CreateTemp("", "phasescan-*.npz")
	if err != nil {
		return err
	}
	defer spool.Close()
	if err := os.Remove(spool.Name()); err != nil {
		return err
	}
	if err := writeNPZ(ctx, t, spool); err != nil {
		return err
	}
	_, err = io.Copy(w, spool)
	return err
}

// Save exports t to a file.
func Save(ctx context.Context, t table.Table, f Format, path string) error {
	return replace.File(path, func(w *replace.Draft) error {
		if f == NPZ {
			return writeNPZ(ctx, t, w)
		}
		return Write(ctx, t, f, w)
	})
}
