package display

import (
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"

	pb "github.com/phasescan/phasescan/proto/phasescan/v1"
)

// Progress follows one sweep: with a bar on a terminal, and otherwise with plain lines.
// As a Writer, it lets other text through without breaking the bar.
type Progress struct {
	out      *os.File
	terminal bool
	start    time.Time
	next     time.Duration // since start, of the next plain line
	line     atomic.Pointer[string]

	mu     sync.Mutex
	screen *mpb.Progress // nil unless the bar is showing
	bar    *mpb.Bar
}

// NewProgress returns a Progress that writes to out.
func NewProgress(out *os.File) *Progress {
	terminal := term.IsTerminal(int(out.Fd())) && os.Getenv("TERM") != "dumb"
	return &Progress{out: out, terminal: terminal, start: time.Now(), next: 400 * time.Millisecond}
}

// Update shows a status. It is for one goroutine.
func (p *Progress) Update(t *pb.SweepStatus) {
	elapsed := time.Since(p.start)
	if t.Ended() || elapsed < p.next {
		return
	}
	line := Line(t)
	if !p.terminal {
		// Often at first, and then seldom enough for the log of a long job.
		p.next = elapsed + min(max(elapsed/4, 2*time.Second), time.Minute)
		fmt.Fprintln(p.out, line)
		return
	}
	p.line.Store(&line)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.screen == nil {
		p.screen = mpb.New(mpb.WithOutput(p.out), mpb.WithWidth(24))
		// With no total given here, the bar stays up while boundaries are refined.
		p.bar = p.screen.AddBar(0, mpb.AppendDecorators(decor.Any(func(decor.Statistics) string { return *p.line.Load() })))
		p.bar.SetTotal(t.GetPoints(), false)
	}
	p.bar.SetCurrent(t.Stored())
}

func (p *Progress) Write(text []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	var to io.Writer = p.out
	if p.screen != nil {
		to = p.screen
	}
	return to.Write(text)
}

// Close removes the bar.
func (p *Progress) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.screen != nil {
		p.bar.Abort(true)
		p.screen.Wait()
		p.screen = nil
	}
}
