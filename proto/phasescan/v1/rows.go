package phasescanv1

import (
	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
)

// EncodeRows returns the message of r.
func EncodeRows(r *grid.Rows) *Rows {
	return &Rows{
		Columns: each(r.Values, func(cells []float64) *Doubles { return &Doubles{Values: cells} }),
		Errors:  r.Errors,
		Faults:  each(r.Faults, encodeFault),
	}
}

// Decode returns the rows, which Sweep.CheckRows checks.
func (m *Rows) Decode() *grid.Rows {
	return &grid.Rows{Values: each(m.GetColumns(), (*Doubles).GetValues), Errors: m.GetErrors(), Faults: each(m.GetFaults(), decodeFault)}
}

func encodeFault(f grid.Fault) *Fault {
	return &Fault{Row: int64(f.Row), Outside: f.Status == grid.Outside, Message: f.Message}
}

func decodeFault(m *Fault) grid.Fault {
	status := grid.Failed
	if m.GetOutside() {
		status = grid.Outside
	}
	return grid.NewFault(int(m.GetRow()), status, m.GetMessage())
}

// EncodeDetails returns the messages of tables.
func EncodeDetails(tables []kernel.Detail) []*DetailTable {
	return each(tables, func(t kernel.Detail) *DetailTable {
		return &DetailTable{Name: t.Name, Title: t.Title, Style: DetailTable_Style(t.Style) + 1,
			Series: each(t.Series, func(s kernel.Series) *DetailTable_Series {
				return &DetailTable_Series{Name: s.Name, Symbol: s.Symbol, Values: s.Values}
			})}
	})
}

// DecodeDetails reverses EncodeDetails.
func DecodeDetails(m []*DetailTable) []kernel.Detail {
	return each(m, func(t *DetailTable) kernel.Detail {
		return kernel.Detail{Name: t.GetName(), Title: t.GetTitle(), Style: kernel.Style(max(t.GetStyle()-1, 0)),
			Series: each(t.GetSeries(), func(s *DetailTable_Series) kernel.Series {
				return kernel.Series{Name: s.GetName(), Symbol: s.GetSymbol(), Values: s.GetValues()}
			})}
	})
}
