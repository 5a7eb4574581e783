package grid

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/phasescan/phasescan/core/kernel"
)

// prepareAxes checks the axes, and readies them for At.
func (s *Sweep) prepareAxes() error {
	if len(s.Axes) > MaxAxes {
		return fmt.Errorf("%d axes are over the limit of %d; fix some of them", len(s.Axes), MaxAxes)
	}
	s.nameZipped()
	s.points = 1
	cells := 0
	for i := len(s.Axes) - 1; i >= 0; i-- {
		a := &s.Axes[i]
		a.Stride, a.Members = s.points, slices.Clone(a.Members)
		if err := s.prepareAxis(a); err != nil {
			return err
		}
		if a.Len() > MaxPoints/s.points {
			return paramErrorf(a.Name, "takes the sweep over the limit of %g points; use fewer", float64(MaxPoints))
		}
		s.points *= a.Len()
		for _, m := range a.Members {
			if isColumn := len(m.Column) > 0; isColumn != a.IsTable() || isColumn && i > 0 {
				return paramErrorf(m.Name, "a table of points is the first axis, and has a column for each member")
			}
			cells += len(m.Column)
		}
	}
	if cells > MaxCells {
		return fmt.Errorf("the table of points holds %d values, over the limit of %d", cells, MaxCells)
	}
	return nil
}

// nameZipped names the axes that have members point, point2 and so on, past any name that the kernel uses.
func (s *Sweep) nameZipped() {
	n := 1
	for i := range s.Axes {
		for a, named := &s.Axes[i], false; len(a.Members) > 0 && !named; n++ {
			if a.Name = "point"; n > 1 {
				a.Name += strconv.Itoa(n)
			}
			named = s.Kernel.Param(a.Name) < 0 && s.Kernel.Column(a.Name) < 0
		}
	}
}

func (s *Sweep) prepareAxis(a *Axis) error {
	if len(a.Members) == 0 {
		if len(a.Column) > 0 {
			return paramErrorf(a.Name, "only the members of a table have a column")
		}
		return s.prepareValues(a, true)
	}
	for i := range a.Members {
		m, first := &a.Members[i], &a.Members[0]
		m.Stride = a.Stride
		if err := s.prepareValues(m, false); err != nil {
			return err
		}
		if m.Len() != first.Len() {
			return paramErrorf(m.Name, "has %d values and %s has %d, so they cannot move together; give both as many", m.Len(), first.Name, first.Len())
		}
	}
	*a = Axis{Name: a.Name, From: 1, To: float64(a.Members[0].Len()), Count: a.Members[0].Len(), Members: a.Members, Param: -1, Stride: a.Stride}
	if a.Count < 2 || len(a.Members) < 2 && !a.IsTable() {
		return paramErrorf(a.Members[0].Name, "moving together takes two parameters or more, with two values or more")
	}
	return a.prepare()
}

// prepareValues checks the values of one parameter.
func (s *Sweep) prepareValues(a *Axis, distinct bool) error {
	a.Param = s.Kernel.Param(a.Name)
	p := &s.Kernel.Params[a.Param]
	a.width = p.Width
	var err error
	switch {
	case len(a.Members) > 0:
		err = errors.New("a member cannot have members")
	case len(a.Column) > 0:
		err = checkColumnOfPoints(p, a)
	case len(a.Values) > 0:
		err = checkList(p, a.Values, distinct)
	default:
		*a, err = PrepareRange(p, *a, distinct)
	}
	if err != nil {
		return &ParamError{a.Name, err}
	}
	return nil
}

// PrepareRange checks a range of p, and returns it ready for At. A log range of whole numbers that passes
// through fractions becomes a list of its rounded values, without the repeated ones if distinct is set.
func PrepareRange(p *kernel.Param, a Axis, distinct bool) (Axis, error) {
	if p.Shape == kernel.List || p.Shape == kernel.Table {
		return a, fmt.Errorf("takes no range; give %s", Accepts(p))
	}
	if err := cmp.Or(CheckValue(p, kernel.Num(a.From)), CheckValue(p, kernel.Num(a.To))); err != nil {
		return a, err
	}
	if err := a.prepare(); err != nil || p.Shape != kernel.Integer {
		return a, err
	}
	if !a.Log {
		if (int64(a.To)-int64(a.From))%(a.Count-1) != 0 {
			return a, fmt.Errorf("the range passes through %s; use a whole step, as in %s..%s:step=1",
				FormatNumber(a.At(1).Number), FormatNumber(a.From), FormatNumber(a.To))
		}
		return a, nil
	}
	if a.Count > MaxListed {
		return a, fmt.Errorf("a log range of whole numbers has at most %d points", MaxListed)
	}
	rounded, whole := make([]kernel.Value, a.Count), true
	for i := range rounded {
		x := a.At(int64(i)).Number
		rounded[i], whole = kernel.Num(math.Round(x)), whole && x == math.Round(x)
	}
	if distinct {
		rounded = slices.CompactFunc(rounded, Equal)
	}
	if !whole {
		a.Values, a.From, a.To, a.Count = rounded, 0, 0, 0
	}
	return a, nil
}

func checkList(p *kernel.Param, values []kernel.Value, distinct bool) error {
	seen := make(map[valueKey]bool, len(values))
	for _, v := range values {
		if err := CheckValue(p, v); err != nil {
			return err
		}
		if distinct && seen[keyOf(v)] {
			return fmt.Errorf("%s is listed twice; keep one", FormatValue(v, p.Width))
		}
		seen[keyOf(v)] = true
	}
	return nil
}

func checkColumnOfPoints(p *kernel.Param, a *Axis) error {
	if len(a.Column) > MaxRows {
		return fmt.Errorf("%d rows are over the limit of %d", len(a.Column), MaxRows)
	}
	for row, x := range a.Column {
		if len(a.Values) == 0 {
			if err := CheckValue(p, kernel.Num(x)); err != nil {
				return fmt.Errorf("row %d: %w", row+1, err)
			}
		} else if x != math.Trunc(x) || x < 0 || x >= float64(len(a.Values)) {
			return fmt.Errorf("row %d: %g is not a position among the %d values", row+1, x, len(a.Values))
		}
	}
	return checkList(p, a.Values, true)
}
