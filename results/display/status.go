// Package display shows the status of sweeps and workers to people.
package display

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"

	pb "github.com/phasescan/phasescan/proto/phasescan/v1"
)

// Duration returns seconds to a precision that suits their size.
func Duration(seconds float64) string {
	const hour, day = 3600, 24 * 3600
	switch {
	case seconds < 9.95:
		return fmt.Sprintf("%.1f s", seconds)
	case seconds < hour:
		return (time.Duration(seconds+0.5) * time.Second).String()
	case seconds < 3*day:
		return strings.TrimSuffix((time.Duration(seconds/60+0.5) * time.Minute).String(), "0s")
	}
	return humanize.CommafWithDigits(seconds/day, 0) + " days"
}

func rate(perSecond float64) string {
	if perSecond < 100 {
		return fmt.Sprintf("%.3g points/s", perSecond)
	}
	return humanize.Comma(int64(perSecond)) + " points/s"
}

// Count returns a number with its noun, such as "1 point" or "1,000 points".
func Count(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(n) + " " + noun
}

// oneLine keeps text from a kernel or another machine from steering the terminal.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) }), " ")
}

// Line sums a sweep's progress up.
func Line(t *pb.SweepStatus) string {
	parts := []string{fmt.Sprintf("%s of %s (%d%%)", humanize.Comma(t.Stored()), Count(t.GetPoints(), "point"), 100*t.Stored()/max(t.GetPoints(), 1))}
	for _, c := range []struct {
		n    int64
		what string
	}{{t.GetOutside(), "outside"}, {t.GetFailed(), "failed"}, {t.GetReused(), "reused"}, {t.GetRefinementPoints(), "more for boundaries"}} {
		if c.n > 0 {
			parts = append(parts, humanize.Comma(c.n)+" "+c.what)
		}
	}
	if t.GetPointsPerSecond() > 0 {
		parts = append(parts, rate(t.GetPointsPerSecond()))
	}
	if t.SecondsLeft != nil {
		parts = append(parts, Duration(t.GetSecondsLeft())+" left")
	}
	line := t.GetState().Word() + ": " + strings.Join(parts, ", ")
	if t.GetReason() != "" {
		line += "; " + oneLine(t.GetReason())
	}
	return line
}

// Remarks lists the versions that a sweep mixes and the causes of its failed points, and says why its boundaries are empty or incomplete.
func Remarks(t *pb.SweepStatus) string {
	var text strings.Builder
	for _, v := range t.GetVersions() {
		fmt.Fprintf(&text, "  %s from version %s\n", Count(v.GetPoints(), "point"), oneLine(v.GetVersion()))
	}
	rest := t.GetFailed()
	for _, f := range t.GetFailures() {
		fmt.Fprintf(&text, "  %s failed (%s): %s\n", Count(f.GetPoints(), "point"), cmp.Or(f.GetExample(), "the only one"), oneLine(f.GetMessage()))
		rest -= f.GetPoints()
	}
	if rest > 0 {
		fmt.Fprintf(&text, "  %s failed for other causes: see the results' message column\n", Count(rest, "point"))
	}
	if note := t.GetBoundariesNote(); note != "" {
		fmt.Fprintf(&text, "  boundaries.csv: %s\n", oneLine(note))
	}
	return text.String()
}

// Status describes sweeps and workers in full.
func Status(r *pb.GetStatusResponse) string {
	var text strings.Builder
	if len(r.GetSweeps()) == 0 {
		text.WriteString("no sweeps\n")
	}
	for _, t := range r.GetSweeps() {
		fmt.Fprintf(&text, "sweep %s: %s version %s, %s of core time\n  %s\n%s",
			t.GetId(), t.GetKernel(), oneLine(t.GetKernelVersion()), Duration(t.GetCoreSeconds()), Line(t), Remarks(t))
	}
	if len(r.GetWorkers()) > 0 {
		workers(&text, r.GetWorkers())
	}
	for _, refusal := range r.GetRefusals() {
		fmt.Fprintf(&text, "refused a worker on %s\n", oneLine(refusal))
	}
	return text.String()
}

func workers(text *strings.Builder, all []*pb.WorkerStatus) {
	const head = "\nWORKER\tPID\tTHREADS\tSHARDS\tPOINTS\tRATE\n"
	var b strings.Builder
	for _, w := range all {
		name := oneLine(w.GetHost())
		if w.GetDraining() {
			name += " (draining)"
		}
		fmt.Fprintf(&b, "%s\t%d\t%d\t%d\t%s\t%s\n", name, w.GetPid(), w.GetThreads(), w.GetShards(), humanize.Comma(w.GetPoints()), rate(w.GetPointsPerSecond()))
	}
	table := tabwriter.NewWriter(text, 0, 0, 2, ' ', 0)
	_, _ = io.WriteString(table, head+b.String()) // a Builder cannot fail
	_ = table.Flush()
}
