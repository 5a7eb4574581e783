package phasescanv1

import (
	"bytes"
	"errors"
	"hash/maphash"
	"slices"

	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/core/pack"
)

// EncodeRows returns the message of p.
func EncodeRows(p *grid.Packed) *PackedRows {
	m := &PackedRows{Count: int64(p.Len), Errors: p.Errors, Faults: each(p.Faults, func(s grid.Streak) *PackedRows_Streak {
		return &PackedRows_Streak{First: encodeFault(s.Fault), Count: int64(s.Len)}
	})}
	m.Columns, m.Distinct = make([]uint32, 0, len(p.Values)), make([][]byte, 0, len(p.Values))
	seed, seen := maphash.MakeSeed(), make(map[uint64]int, len(p.Values))
	for _, c := range p.Values {
		hash := maphash.Bytes(seed, c)
		i, found := seen[hash]
		if !found || !bytes.Equal(m.Distinct[i], c) {
			i, m.Distinct = len(m.Distinct), append(m.Distinct, c)
			seen[hash] = i
		}
		m.Columns = append(m.Columns, uint32(i))
	}
	return m
}

// Decode returns the rows, which Sweep.CheckRows checks.
func (m *PackedRows) Decode() *grid.Packed {
	column := func(i uint32) pack.Column {
		if int(i) >= len(m.Distinct) {
			return nil
		}
		return m.Distinct[i]
	}
	return &grid.Packed{
		Len: int(m.GetCount()), Values: each(m.GetColumns(), column), Errors: m.GetErrors(),
		Faults: each(m.GetFaults(), func(s *PackedRows_Streak) grid.Streak {
			return grid.Streak{Fault: decodeFault(s.GetFirst()), Len: int(s.GetCount())}
		}),
	}
}

// Results is a message that holds rows in one form or the other.
type Results interface {
	GetRows() *Rows
	GetPacked() *PackedRows
}

// DecodeResults returns the rows, which Sweep.CheckRows checks.
func DecodeResults(m Results) (*grid.Packed, error) {
	plain := m.GetRows()
	if plain == nil {
		return m.GetPacked().Decode(), nil
	}
	r := grid.Rows{Values: each(plain.Columns, (*Doubles).GetValues), Errors: plain.Errors, Faults: each(plain.Faults, decodeFault)}
	ragged := func(cells []float64) bool { return len(cells) != r.Len() }
	if slices.ContainsFunc(r.Values, ragged) || len(r.Errors) > 0 && ragged(r.Errors) {
		return nil, errors.New("the columns of the results differ in length")
	}
	return r.Pack(), nil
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
