package host

import (
	"io"
	"strings"
	"sync"
)

const tailBytes = 1500

// tail keeps a child's last words, and passes on all that it prints once it has started.
type tail struct {
	next io.Writer

	mu      sync.Mutex
	text    []byte
	started bool
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, p...)
	t.text = t.text[max(0, len(t.text)-tailBytes):]
	if t.started && t.next != nil {
		_, _ = t.next.Write(p) // a closed terminal must not block the child
	}
	return len(p), nil
}

// reset marks the end of the start, whose output matters only if it fails.
func (t *tail) reset() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text, t.started = nil, true
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.TrimSpace(string(t.text))
}
