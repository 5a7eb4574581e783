package grid

import (
	"fmt"
	"math/big"
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

func TestDecimalRanges(t *testing.T) {
	for want, a := range map[string]Axis{
		"[0 0.1 0.2 0.3 0.4 0.5 0.6 0.7]": {To: 0.7, Count: 8},
		"[0.3 0.2 0.1 0 -0.1]":            {From: 0.3, To: -0.1, Count: 5},
		"[-1e-30 0 1e-30 2e-30]":          {From: -1e-30, To: 2e-30, Count: 4},
		"[0.0001 0.001 0.01 0.1 1 10]":    {From: 1e-4, To: 10, Count: 6, Log: true},
		"[-64 -32 -16 -8]":                {From: -64, To: -8, Count: 4, Log: true},
		"[1 3.16227766017 10]":            {From: 1, To: 10, Count: 3, Log: true},
		"[1e-300 1e-100 1e+100 1e+300]":   {From: 1e-300, To: 1e300, Count: 4, Log: true},
	} {
		if err := a.prepare(); err != nil {
			t.Fatal(err)
		}
		var values []float64
		for i := range a.Len() {
			values = append(values, a.At(i).Number)
		}
		if got := fmt.Sprint(values); got != want {
			t.Errorf("%s gives %s, want %s", &a, got, want)
		}
	}
}

func TestLinearRangesAreCorrectlyRounded(t *testing.T) {
	decimal := rapid.Custom(func(t *rapid.T) float64 {
		x, _ := strconv.ParseFloat(fmt.Sprintf("%de%d", rapid.Int64Range(-1e15, 1e15).Draw(t, "digits"), rapid.IntRange(-24, -1).Draw(t, "exponent")), 64)
		return x
	})
	rapid.Check(t, func(t *rapid.T) {
		a := Axis{From: decimal.Draw(t, "from"), To: decimal.Draw(t, "to"), Count: rapid.Int64Range(2, 1e9).Draw(t, "count")}
		if a.prepare() != nil {
			t.Skip("not a range")
		}
		for _, i := range append(rapid.SliceOfN(rapid.Int64Range(0, a.Count-1), 20, 20).Draw(t, "points"), a.pivot) {
			exact := new(big.Rat).Sub(Decimal(a.To), Decimal(a.From))
			want, _ := exact.Mul(exact, big.NewRat(i, a.Count-1)).Add(exact, Decimal(a.From)).Float64()
			if got := a.At(i).Number; FormatNumber(got) != FormatNumber(want) {
				t.Fatalf("point %d of %s is %v, want %v", i, &a, got, want)
			}
		}
	})
}
