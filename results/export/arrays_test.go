package export_test

import (
	"strings"
	"testing"

	"github.com/phasescan/phasescan/core/grid"
	rt "github.com/phasescan/phasescan/internal/resulttest"
	"github.com/phasescan/phasescan/results/export"
)

// rays has arrays that are whole, lack an element, failed or pending.
func rays(tb testing.TB, length int) *rt.Run {
	tb.Helper()
	return rt.Start(tb, rt.Rays(length), grid.Spec{Axes: []grid.Axis{rt.List("offset", 0.5, 7), rt.List("slope", 1, 2, 3)}}).Advance(tb, 0, 5)
}

func TestCSVHasAColumnForEachElement(t *testing.T) {
	want := `slope,offset,y[0],y[1],end,y_error[0],y_error[1],t[0],t[1],error,status,message
1.0,0.5,0.5,1.5,1.5,0.1,0.1,1.0,4.0,NaN,ok,
2.0,0.5,,2.5,2.5,0.1,0.1,1.0,4.0,,ok,
3.0,0.5,,,,,,,,,failed,too steep
`
	if got := string(write(t, rays(t, 2), export.CSV)); !strings.HasPrefix(got, want) {
		t.Errorf("got\n%s", got)
	}
}
