package coordinator

import (
	"slices"
	"testing"

	"google.golang.org/grpc/codes"

	"github.com/phasescan/phasescan/coordinator/client"
	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/repeats"
	"github.com/phasescan/phasescan/core/table"
	"github.com/phasescan/phasescan/internal/access"
	pb "github.com/phasescan/phasescan/proto/phasescan/v1"
)

func TestRepeatsOverGRPC(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	exact := &pb.SubmitRequest{Form: &pb.SubmitRequest_Yaml{Yaml: "{kernel: echo, parameters: {x: 1}, repeat: 2}"}}
	if code := codeOf(r.api.Submit(ctx, exact)); code != codes.InvalidArgument {
		t.Errorf("repeating an exact kernel gives %v", code)
	}

	noisy, hello := echo.Description, newHello()
	noisy.Name = "noisy"
	hello.Kernels = append(hello.Kernels, pb.EncodeDescription(&noisy))
	conn := r.workerConn()
	go func() { _ = play(ctx, conn, hello, honest) }() // ends with the test
	var last *pb.SweepStatus
	for _, repeat := range []int64{2, 3} {
		g, err := grid.New(&noisy, grid.Spec{Axes: []grid.Axis{{Name: "x", From: 0, To: 1, Count: 2}}, Repeat: repeat})
		r.check(err)
		_, err = r.api.Submit(ctx, &pb.SubmitRequest{Form: &pb.SubmitRequest_Sweep{Sweep: pb.EncodeSweep(g)}})
		r.check(err)
		last = r.await(g.ID())
	}
	if last.GetOk() != 6 || last.GetReused() != 4 {
		t.Errorf("the larger sweep ends as %v", last)
	}
	for samples, want := range map[bool][]float64{false: {2, 3}, true: {0, 1, 2, 3, 4, 5}} {
		page, err := r.api.ReadRows(ctx, &pb.ReadRowsRequest{Id: last.GetId(), Columns: []string{"block"}, Samples: samples})
		if r.check(err); !slices.Equal(page.Columns[0].Values, want) || page.NextRow != 0 {
			t.Errorf("got %v, want %v", page, want)
		}
	}

	remote, err := client.Dial(func() (*access.File, error) { return r.LocalAccess(access.Client), nil })
	r.check(err)
	defer remote.Close()
	samples, err := remote.Table(ctx, last.GetId())
	r.check(err)
	var means []float64
	for row, err := range table.Rows(ctx, repeats.Merge(samples)) {
		r.check(err)
		means = append(means, row.Number("block"))
	}
	if !slices.Equal(means, []float64{2, 3}) {
		t.Errorf("a client gets the means %v", means)
	}
}

// A reader from before there were repeats skips the field that it does not know.
func TestEarlierReadersRefuseRepeats(t *testing.T) {
	g, err := grid.New(&echo.Description, grid.Spec{Axes: []grid.Axis{{Name: "x", From: 0, To: 1, Count: 2}}, Repeat: 5})
	if err != nil {
		t.Fatal(err)
	}
	m := pb.EncodeSweep(g)
	for _, a := range m.Spec.Axes {
		a.Repeat = 0
	}
	if _, err := m.Decode(); err == nil {
		t.Error("the sweep is taken for one without repeats")
	}
}
