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
	size := func(bytes int64) string { return humanize.Bytes(uint64(bytes)) }
	disk := "unknown, since no sample was finished"
	if cost.Sampled > 0 {
		disk = fmt.Sprintf("about %s, of which results.csv takes %s and the store %s", size(cost.CSVBytes+cost.StoreBytes), size(cost.CSVBytes), size(cost.StoreBytes))
	}
	_, err = fmt.Fprintf(to, `points      %s
core-hours  %s %.3g, before boundaries
time        %[2]s %[4]s on %s
memory      %s a thread
disk        %s
sampled     %s, %d failed
`, humanize.Comma(s.Len()), about, cost.CoreSeconds/3600, display.Duration(cost.CoreSeconds/float64(busy)), display.Count(busy, "thread"),
		size(cost.ThreadBytes), disk, display.Count(cost.Sampled, "point"), cost.Failed)
	return err
}
