// Package lines reads and writes boundaries.csv, which holds the lines of a phase diagram.
package lines

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/core/table"
	"github.com/phasescan/phasescan/internal/cell"
)

// Names in boundaries.csv that do not come from the kernel.
const (
	// PhaseLine is a change of phase for which the kernel declares no line.
	PhaseLine = "phase"
	// DomainLine is the edge of the model's domain, and Outside the phase beyond it.
	DomainLine = "domain"
	Outside    = "outside"
)

// Curve is one connected piece of a line. In a sweep with one real axis it is a single point.
type Curve struct {
	Line     string
	Vertices []Vertex
}

// Vertex is one point of a curve.
type Vertex struct {
	// From is the phase on the left of a curve, or below a single point.
	From, To string
	// Point has no meaning on a landscape's axis.
	Point kernel.Point
	// Error bounds the error along one axis, whose position in Sweep.Axes is Along. The other values are exact.
	Error float64
	Along int
}

// fileParams returns the parameters that boundaries.csv has.
func fileParams(s *grid.Sweep) []int {
	var params []int
	landscape := table.LayOut(s).Landscape
	for i, v := range s.Point(0, nil) {
		if v.Set && (landscape < 0 || i != s.Axes[landscape].Param) {
			params = append(params, i)
		}
	}
	return params
}

func header(s *grid.Sweep, params []int) []string {
	names := []string{"line", "from", "to"}
	for _, i := range params {
		names = append(names, s.Kernel.Params[i].Name)
	}
	return append(names, "error", "along", "curve")
}

// Encode returns the content of boundaries.csv.
func Encode(s *grid.Sweep, curves []Curve) ([]byte, error) {
	params := fileParams(s)
	records := [][]string{header(s, params)}
	for n, c := range curves {
		for _, v := range c.Vertices {
			record := []string{c.Line, v.From, v.To}
			for _, i := range params {
				record = append(record, grid.FormatValue(v.Point[i], s.Kernel.Params[i].Width))
			}
			records = append(records, append(record, roundUp(v.Error), s.Axes[v.Along].Name, strconv.Itoa(n+1)))
		}
	}
	for _, record := range records {
		for i := range record {
			record[i] = cell.Text(record[i])
		}
	}
	var out bytes.Buffer
	err := csv.NewWriter(&out).WriteAll(records)
	return out.Bytes(), err
}

// roundUp spells an error to two digits.
func roundUp(x float64) string {
	unit := math.Pow10(int(math.Floor(math.Log10(x))) - 1)
	return strconv.FormatFloat(math.Ceil(x/unit)*unit, 'g', 2, 64)
}

// Parse reads what Encode returned for this sweep.
func Parse(s *grid.Sweep, content []byte) ([]Curve, error) {
	records, err := csv.NewReader(bytes.NewReader(content)).ReadAll()
	if err != nil || len(records) == 0 {
		return nil, wrap(err)
	}
	params := fileParams(s)
	if !slices.Equal(records[0], header(s, params)) {
		return nil, wrap(errors.New("its columns are not those of this sweep"))
	}
	var curves []Curve
	for n, record := range records[1:] {
		v, err := parseVertex(s, params, record)
		if err != nil {
			return nil, wrap(fmt.Errorf("row %d: %w", n+1, err))
		}
		if id := len(record) - 1; n == 0 || record[id] != records[n][id] {
			curves = append(curves, Curve{Line: strings.TrimPrefix(record[0], "'")})
		}
		c := &curves[len(curves)-1]
		c.Vertices = append(c.Vertices, v)
	}
	return curves, nil
}

func wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("boundaries.csv has been changed; run the sweep again to restore it: %w", err)
}

func parseVertex(s *grid.Sweep, params []int, record []string) (Vertex, error) {
	tail := record[3+len(params):]
	v := Vertex{From: strings.TrimPrefix(record[1], "'"), To: strings.TrimPrefix(record[2], "'"), Point: s.Point(0, nil), Along: s.Axis(tail[1])}
	if v.Along < 0 {
		return v, fmt.Errorf("%q is not an axis", tail[1])
	}
	for _, a := range s.Axes {
		column := slices.Index(params, a.Param)
		if column < 0 {
			continue
		}
		text := record[3+column]
		if x, err := strconv.ParseFloat(text, 64); err == nil && !slices.Contains(s.Kernel.Params[a.Param].Words, text) {
			v.Point[a.Param] = kernel.Num(x)
		} else {
			v.Point[a.Param] = kernel.Named(strings.TrimPrefix(text, "'"))
		}
		if err := grid.CheckValue(&s.Kernel.Params[a.Param], v.Point[a.Param]); err != nil {
			return v, fmt.Errorf("%s %w", a.Name, err)
		}
	}
	var err error
	v.Error, err = strconv.ParseFloat(tail[0], 64)
	return v, err
}
