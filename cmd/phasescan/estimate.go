package main

import (
	"context"
	"fmt"
	"io"

	"github.com/dustin/go-humanize"

	"github.com/phasescan/phasescan/results/display"
	"github.com/phasescan/phasescan/scan"
)

// printEstimate samples a sweep, and writes what it should cost on this many threads.
func printEstimate(ctx context.Context, to io.Writer, plan *scan.Plan, threads int) error {
	s := plan.Grid
	cost, err := plan.Estimate(ctx)
	if err != nil {
		return err
	}
	about, busy := "about", max(1, min(int64(threads), s.Blocks()))
	if cost.AtLeast {
		about = "at least"
	}
	_, err = fmt.Fprintf(to, `points      %s
core-hours  %s %.3g, before boundaries
time        %[2]s %[4]s on %s
memory      %s a thread
store       up to %s
sampled     %s, %d failed
`, humanize.Comma(s.Len()), about, cost.CoreSeconds/3600, display.Duration(cost.CoreSeconds/float64(busy)), display.Count(busy, "thread"),
		humanize.Bytes(uint64(cost.ThreadBytes)), humanize.Bytes(uint64(cost.StoreBytes)), display.Count(cost.Sampled, "point"), cost.Failed)
	return err
}
