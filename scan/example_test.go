package scan_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/phasescan/phasescan/coordinator"
	"github.com/phasescan/phasescan/scan"
)

// scratch returns a new directory, which the caller removes.
func scratch() string {
	dir, err := os.MkdirTemp("", "phasescan-example-")
	if err != nil {
		log.Fatal(err)
	}
	return dir
}

// Above its critical temperature, the Sherrington–Kirkpatrick model has the free energy −T ln 2 − 1/(4T).
func ExampleSolve() {
	point, err := scan.Solve(context.Background(), scan.Spec{Kernel: "sk", Params: []string{scan.Param("T", 2)}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.6f\n", point.Number("free_energy"))
	// Output: -1.511294
}

// With mean degree 4, two communities become detectable at the Kesten–Stigum threshold Δ = √4.
func ExampleRun() {
	ctx, dir := context.Background(), scratch()
	defer os.RemoveAll(dir)

	sweep, err := scan.Run(ctx, scan.Spec{Kernel: "sbm", Params: []string{"c=4", "delta=0.5..3.5:4"}}, scan.Options{Dir: dir})
	if err != nil {
		log.Fatal(err)
	}
	for row, err := range sweep.Rows(ctx) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(row.Number("delta"), row.Word("phase"))
	}
	vertices, _, err := sweep.Boundaries(ctx)
	if err != nil {
		log.Fatal(err)
	}
	for _, v := range vertices {
		fmt.Printf("%s at %.3f\n", v.Line, v.Number("delta"))
	}
	// Output:
	// 0.5 undetectable
	// 1.5 undetectable
	// 2.5 easy
	// 3.5 easy
	// kesten_stigum at 2.000
}

func ExampleOpen() {
	ctx, dir := context.Background(), scratch()
	defer os.RemoveAll(dir)
	if _, err := scan.Run(ctx, scan.Spec{Kernel: "sk", Params: []string{"T=2,3,4"}}, scan.Options{Dir: dir}); err != nil {
		log.Fatal(err)
	}

	sweep, err := scan.Open(dir)
	if err != nil {
		log.Fatal(err)
	}
	status, err := sweep.Status(ctx)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(status.Kernel, status.State.Word(), status.Ok)
	// Output: sk done 3
}

func ExampleConnect() {
	ctx, dir := context.Background(), scratch()
	defer os.RemoveAll(dir)
	defer serve(dir)()

	client, err := scan.Connect(filepath.Join(dir, "client.access"), "")
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close()
	sweep, _, err := client.Submit(ctx, scan.Spec{Kernel: "sk", Params: []string{"T=2..4:5"}}, nil)
	if err != nil {
		log.Fatal(err)
	}
	status, err := sweep.Wait(ctx, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(status.State.Word(), status.Ok)
	// Output: done 5
}

// serve stands in for `phasescan serve` and a worker.
func serve(dir string) (stop func()) {
	up, drain, ended := make(chan struct{}), make(chan struct{}), make(chan struct{})
	go func() {
		defer close(ended)
		started := func(*coordinator.Coordinator) error {
			close(up)
			return nil
		}
		if err := scan.Serve(context.Background(), scan.Service{Dir: dir, Listen: "127.0.0.1:0", Threads: 1, Drain: drain, Started: started}); err != nil {
			log.Fatal(err)
		}
	}()
	<-up
	return func() {
		close(drain)
		<-ended
	}
}
