package coordinator

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/phasescan/phasescan/internal/access"
	pb "github.com/phasescan/phasescan/proto/phasescan/v1"
)

var (
	streams = flag.Int("streams", 2000, "workers in BenchmarkStreams")
	seconds = flag.Float64("seconds", 30, "work for each of them")
)

const blockSeconds = 0.05

var answered atomic.Int64

// TestMain lets the binary be the workers of BenchmarkStreams, so that their memory and CPU time stay apart.
func TestMain(m *testing.M) {
	if path := os.Getenv("SYNTHETIC_WORKERS"); path != "" {
		flag.Parse()
		for range *streams {
			go syntheticWorker(path)
			time.Sleep(time.Millisecond)
		}
		_, _ = io.Copy(io.Discard, os.Stdin) // until the benchmark ends
		fmt.Println(answered.Load())
		return
	}
	os.Exit(m.Run())
}

// syntheticWorker has its own connection and one thread, which sleeps through each block.
func syntheticWorker(path string) {
	file, err := access.Read(path)
	if err != nil {
		panic(err)
	}
	conn, err := file.Dial()
	if err != nil {
		panic(err)
	}
	stream, err := greet(context.Background(), conn, newHello())
	if err != nil {
		panic(err)
	}
	leases := make(chan *pb.WorkResponse_Lease, 128)
	var revoked sync.Map
	go func() {
		for beat := time.Tick(3 * time.Second); ; {
			m := &pb.WorkRequest{Kind: &pb.WorkRequest_Heartbeat_{}}
			select {
			case <-beat:
			case l := <-leases:
				if _, gone := revoked.LoadAndDelete(l.Id); !gone {
					result := echoed(l)
					result.Nanos = result.BlockCount * (blockSeconds * 1e9)
					time.Sleep(time.Duration(result.Nanos))
					m = results(result)
					answered.Add(1)
				}
			}
			_ = stream.Send(m) // Recv reports a failure
		}
	}()
	for m, err := stream.Recv(); err == nil; m, err = stream.Recv() {
		for _, id := range m.GetRevoked() {
			revoked.Store(id, true)
		}
		for _, l := range m.GetLeases() {
			leases <- l
		}
	}
}

func usage() (cpu time.Duration, peakBytes int64) {
	var u syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &u) // fails only on bad arguments
	if runtime.GOOS != "darwin" {
		u.Maxrss <<= 10
	}
	return time.Duration(u.Utime.Nano() + u.Stime.Nano()), u.Maxrss
}

// BenchmarkStreams drives one coordinator with thousands of real TLS streams on loopback.
func BenchmarkStreams(b *testing.B) {
	for b.Loop() {
		r := newRig(b)
		path := filepath.Join(b.TempDir(), access.Worker.FileName())
		r.check(os.WriteFile(path, r.LocalAccess(access.Worker).Marshal(), 0o600))
		workers := exec.Command(os.Args[0], fmt.Sprint("-streams=", *streams))
		workers.Env, workers.Stderr = append(os.Environ(), "SYNTHETIC_WORKERS="+path), os.Stderr
		var said bytes.Buffer
		workers.Stdout = &said
		lifeline, err := workers.StdinPipe()
		r.check(err)
		r.check(workers.Start())
		for len(r.Status().Workers) < *streams {
			time.Sleep(100 * time.Millisecond)
		}

		cpuBefore, _ := usage()
		start := time.Now()
		id := r.mustSubmit(fmt.Sprintf("x: 0..1:%d", int(float64(*streams)**seconds/blockSeconds)))
		var waits []float64
		r.check(r.Watch(b.Context(), id, func(t *pb.SweepStatus) error {
			if t.Ended() {
				return nil
			}
			asked := time.Now()
			_, err := r.api.GetStatus(b.Context(), new(pb.GetStatusRequest))
			waits = append(waits, 1e3*time.Since(asked).Seconds())
			return err
		}))
		took := time.Since(start).Seconds()
		cpu, peak := usage()
		r.check(lifeline.Close())
		r.check(workers.Wait())
		var results float64
		_, err = fmt.Fscan(&said, &results)
		r.check(err)

		b.ReportMetric(100**seconds/took, "%utilisation")
		b.ReportMetric(took / *seconds, "×bound")
		b.ReportMetric((cpu-cpuBefore).Seconds()/took, "coordinator-cores")
		b.ReportMetric(results/took, "results/s")
		b.ReportMetric(results/(cpu-cpuBefore).Seconds(), "results/coordinator-core-s")
		b.ReportMetric(float64(peak)/1e6, "MB")
		slices.Sort(waits)
		b.ReportMetric(waits[len(waits)/2], "median-status-ms")
		b.ReportMetric(slices.Max(waits), "slowest-status-ms")
	}
}
