package kernel

import (
	"errors"
	"math"
	"slices"
	"testing"
)

type operands struct{ a, b Value }

type outcome struct{ difference, ratio float64 }

func arithmetic() Model[operands, outcome] {
	return Model[operands, outcome]{
		Inputs: []Input[operands]{
			{Param{Name: "a"}, func(in *operands) *Value { return &in.a }},
			{Param{Name: "b"}, func(in *operands) *Value { return &in.b }},
		},
		Outputs: []Output[outcome]{
			{Column: Column{Name: "difference"}, Cell: func(o *outcome) float64 { return o.difference }},
			{Column: Column{Name: "ratio"}, Cell: func(o *outcome) float64 { return o.ratio }},
		},
		NewSolver: func() func(*operands, *Call, *outcome) error {
			return func(in *operands, call *Call, o *outcome) error {
				if in.b.Number == 0 {
					return Outside("b is zero")
				}
				o.difference += in.a.Number - in.b.Number // right only if the answer arrives zeroed
				if call.Wants("ratio") && !call.Wants("no such column") {
					o.ratio, call.Error = in.a.Number/in.b.Number, 0.5
				}
				if call.Detail {
					call.Tables = []Detail{{Name: "table"}}
				}
				return nil
			}
		},
		Check: func(first *operands, axes []string) ([]string, error) { return append(axes, first.b.Word), nil },
	}
}

func ask(k *Kernel, a, b Value, columns ...string) (*Request, *Result) {
	req, out := &Request{Point: make(Point, len(k.Params))}, &Result{Error: math.NaN()}
	req.Point[k.Param("a")], req.Point[k.Param("b")] = a, b
	for _, c := range k.Columns {
		req.Want, out.Values = append(req.Want, slices.Contains(columns, c.Name)), append(out.Values, math.NaN())
	}
	return req, out
}

func TestModelBindsByNameInAnyOrder(t *testing.T) {
	reversed := arithmetic()
	slices.Reverse(reversed.Inputs)
	slices.Reverse(reversed.Outputs)
	for _, k := range []Kernel{arithmetic().Kernel(), reversed.Kernel()} {
		solver := k.NewSolver()
		req, out := ask(&k, Num(6), Num(2), "difference", "ratio")
		req.Detail = true
		if err := solver.Solve(req, out); err != nil || out.Values[k.Column("difference")] != 4 || out.Values[k.Column("ratio")] != 3 ||
			out.Error != 0.5 || len(out.Tables) != 1 {
			t.Errorf("with every column: %+v, %v", out, err)
		}
		req, out = ask(&k, Num(7), Num(2), "difference")
		if err := solver.Solve(req, out); err != nil || out.Values[k.Column("difference")] != 5 || !math.IsNaN(out.Values[k.Column("ratio")]) ||
			!math.IsNaN(out.Error) || out.Tables != nil {
			t.Errorf("the next point, with one column: %+v, %v", out, err)
		}
		if n := testing.AllocsPerRun(10, func() { _ = solver.Solve(req, out) }); n != 0 {
			t.Errorf("a point allocates %v times", n)
		}
		if err := solver.Solve(ask(&k, Num(1), Num(0))); !errors.Is(err, ErrOutside) {
			t.Errorf("beyond the domain: %v", err)
		}
		req, _ = ask(&k, Num(1), Named("word"))
		if notes, err := k.Check(req.Point, []string{"a"}); err != nil || !slices.Equal(notes, []string{"a", "word"}) {
			t.Errorf("Check gave %q, %v", notes, err)
		}
	}
}
