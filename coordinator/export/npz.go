package export

import (
	"archive/zip"
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/table"
)

// npzWriter adds arrays to an archive, and keeps the first error.
type npzWriter struct {
	zip   *zip.Writer
	names []string
	err   error
}

// create starts an array.
func (z *npzWriter) create(name string) io.Writer {
	var w io.Writer
	if z.err == nil && slices.Contains(z.names, name) {
		z.err = fmt.Errorf("two arrays would be named %s; export to .parquet or .csv instead", name)
	}
	if z.names = append(z.names, name); z.err == nil {
		w, z.err = z.zip.CreateHeader(&zip.FileHeader{Name: name + ".npy", Method: zip.Store, ModifiedDate: zipEpoch})
	}
	return w
}

// zipEpoch is 1 January 1980, so that equal results give equal files.
const zipEpoch = 1<<5 | 1

func (z *npzWriter) add(name string, content io.Reader) {
	if w := z.create(name); z.err == nil {
		_, z.err = io.Copy(w, content)
	}
}

func (z *npzWriter) addStrings(name string, texts []string, shape ...int64) {
	z.add(name, bytes.NewReader(npyStrings(texts, shape...)))
}

func (z *npzWriter) addParameters(s *grid.Sweep) {
	for i, v := range s.Fixed {
		p := &s.Kernel.Params[i]
		f, cells, shape := field{kind: paramKind(p)}, v.List, []int64{int64(len(v.List))}
		switch {
		case !v.Set:
			continue
		case v.Word != "":
			z.addStrings(p.Name, []string{v.Word})
			continue
		case len(v.List) == 0:
			cells, shape = []float64{v.Number}, nil
		case p.Width > 0:
			shape = []int64{int64(len(v.List) / p.Width), int64(p.Width)}
		}
		z.add(p.Name, bytes.NewReader(appendNpy(npyHeader(npyType(f.kind), shape...), &f, cells)))
	}
	for i := range s.Axes {
		a := &s.Axes[i]
		f := axisField(&s.Kernel.Params[a.Param], a)
		if f.kind == category {
			z.addStrings(a.Name, f.levels, a.Len())
			continue
		}
		w, out := z.create(a.Name), npyHeader(npyType(f.kind), a.Len())
		for j := int64(0); j < a.Len() && z.err == nil; j++ {
			if out = appendNpy(out, &f, []float64{a.At(j).Number}); len(out) >= writeBuffer || j == a.Len()-1 {
				_, z.err = w.Write(out)
				out = out[:0]
			}
		}
	}
}

// writeNPZ reads the table once. An archive holds its arrays one after another, so
// each column waits in a nameless file in spoolDir.
func writeNPZ(ctx context.Context, t table.Table, w io.Writer, spoolDir string) error {
	s := t.Sweep()
	results := resultFields(s)
	spools := make([]*os.File, len(results))
	for i := range spools {
		spool, err := os.CreateTemp(spoolDir, ".phasescan-npz-*")
		if err != nil {
			return err
		}
		defer spool.Close()
		if err := os.Remove(spool.Name()); err != nil {
			return err
		}
		spools[i] = spool
	}
	var out []byte
	err := scanAll(ctx, t, func(b *table.Batch) error {
		for i := range results {
			out = appendNpy(out[:0], &results[i], results[i].cells(b))
			if _, err := spools[i].Write(out); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}

	buffered := bufio.NewWriterSize(w, writeBuffer)
	z := npzWriter{zip: zip.NewWriter(buffered)}
	z.addStrings("sweep_yaml", []string{t.Source()})
	z.addStrings("axes", s.AxisNames(), int64(len(s.Axes)))
	z.addParameters(s)
	shape := make([]int64, len(s.Axes))
	for i := range shape {
		shape[i] = s.Axes[i].Len()
	}
	for i, f := range results {
		if err := ctx.Err(); err != nil {
			return err
		}
		const whole = 1<<63 - 1
		z.add(f.name, io.MultiReader(bytes.NewReader(npyHeader(npyType(f.kind), shape...)), io.NewSectionReader(spools[i], 0, whole)))
		_ = spools[i].Close() // This frees its disk space early.
		if f.kind == category {
			z.addStrings(f.name+"_levels", append(slices.Clone(f.levels), ""), int64(len(f.levels)+1))
		}
	}
	if z.err != nil {
		return z.err
	}
	if err := z.zip.Close(); err != nil {
		return err
	}
	return buffered.Flush()
}
