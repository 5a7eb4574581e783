package grid

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/phasescan/phasescan/core/expression"
	"github.com/phasescan/phasescan/core/kernel"
)

// Formula gives a parameter as an expression of others, such as 1-mu_scale.
type Formula struct{ Name, Expression string }

// derived is a formula whose value varies.
type derived struct {
	param int
	*expression.Expression
}

// prepareFormulas fixes the formulas that read only fixed values, and orders the rest.
func (s *Sweep) prepareFormulas() error {
	pending := map[int]*expression.Expression{}
	for _, f := range s.Spec.Formulas {
		e, err := expression.Parse(f.Expression, func(name string) (int, string, error) {
			if i := s.Kernel.Param(name); i >= 0 {
				return i, name, nil
			}
			return 0, "", fmt.Errorf("%s has no parameter %s", s.Kernel.Name, name)
		})
		if err != nil {
			return &ParamError{f.Name, err}
		}
		pending[s.Kernel.Param(f.Name)] = e
	}
	for _, f := range s.Spec.Formulas {
		if err := s.addFormula(s.Kernel.Param(f.Name), pending, nil); err != nil {
			return err
		}
	}
	return nil
}

// addFormula adds the pending formula of a parameter, if it has one, after those that it reads. Readers are waiting for it.
func (s *Sweep) addFormula(param int, pending map[int]*expression.Expression, readers []string) error {
	e, p := pending[param], &s.Kernel.Params[param]
	if i := slices.Index(readers, p.Name); i >= 0 {
		return paramErrorf(p.Name, "depends on itself (%s needs %s); give one of these a value", strings.Join(readers[i:], " needs "), p.Name)
	}
	if e == nil {
		return nil
	}
	if p.Shape != kernel.Real && p.Shape != kernel.Integer {
		return paramErrorf(p.Name, "cannot be computed from other parameters; give %s", Accepts(p))
	}
	varies := false
	for _, read := range e.Params {
		if err := s.addFormula(read, pending, append(readers, p.Name)); err != nil {
			return err
		}
		switch name, a, v := s.Kernel.Params[read].Name, s.Listed(read), s.Fixed[read]; {
		case a != nil && !a.Numeric() || v.Word != "" || len(v.List) > 0:
			return paramErrorf(p.Name, "%s needs a number for %s at every point", e.Text, name)
		case a != nil || s.Formula(read) != "":
			varies = true
		case !v.Set:
			return paramErrorf(p.Name, "%s needs %s, which has no value; give it one", e.Text, name)
		}
	}
	delete(pending, param)
	d := derived{param, e}
	if varies {
		s.derived = append(s.derived, d)
		return nil
	}
	if s.Fixed[param] = s.derive(d, s.Fixed); !takes(p, s.Fixed[param]) {
		return paramErrorf(p.Name, "%s is %s; give %s", e.Text, FormatValue(s.Fixed[param], 0), Accepts(p))
	}
	return nil
}

func (s *Sweep) derive(d derived, p kernel.Point) kernel.Value {
	return Computed(&s.Kernel.Params[d.param], d.Eval(p))
}

// Computed returns the value of p that arithmetic has given as x. Where p needs a whole
// number, it drops the rounding that keeps such as 0.07*100 from being one.
func Computed(p *kernel.Param, x float64) kernel.Value {
	const rounding = 1e-14
	switch whole := math.Round(x); {
	case x == 0:
		return kernel.Num(0) // never −0
	case p.Shape == kernel.Integer && math.Abs(x-whole) <= rounding*math.Abs(whole):
		return kernel.Num(whole)
	}
	return kernel.Num(x)
}

// Derive computes the parameters of p that formulas give, from the others.
func (s *Sweep) Derive(p kernel.Point) {
	for _, d := range s.derived {
		p[d.param] = s.derive(d, p)
	}
}

// CheckDerived returns a kernel.ErrOutside if a formula gives p a value that its parameter does not take.
func (s *Sweep) CheckDerived(p kernel.Point) error {
	for _, d := range s.derived {
		if param := &s.Kernel.Params[d.param]; !takes(param, p[d.param]) {
			return fmt.Errorf("%w: %s = %s must be %s", kernel.ErrOutside, param.Name, d.Text, Accepts(param))
		}
	}
	return nil
}

// Derived returns the positions of the parameters that vary by a formula, ascending.
func (s *Sweep) Derived() []int {
	params := make([]int, len(s.derived))
	for i, d := range s.derived {
		params[i] = d.param
	}
	slices.Sort(params)
	return params
}

// Formula returns the expression by which a parameter varies, or "".
func (s *Sweep) Formula(param int) string {
	if i := slices.IndexFunc(s.derived, func(d derived) bool { return d.param == param }); i >= 0 {
		return s.derived[i].Text
	}
	return ""
}

// isRead reports whether a formula that varies reads this parameter.
func (s *Sweep) isRead(param int) bool {
	return slices.ContainsFunc(s.derived, func(d derived) bool { return slices.Contains(d.Params, param) })
}
