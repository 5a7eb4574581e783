package coordinator

import (
	"math"
	"time"
)

// meter measures a rate over roughly the last quarter of a minute.
type meter struct {
	count, seconds float64 // both decay with age
	at             time.Time
}

// start begins the measurement, unless it has begun.
func (m *meter) start() {
	if m.at.IsZero() {
		m.at = time.Now()
	}
}

func (m *meter) add(n int64) {
	const window = 15.0 // seconds
	m.start()
	now := time.Now()
	decay := math.Exp(-now.Sub(m.at).Seconds() / window)
	m.count, m.seconds, m.at = decay*m.count+float64(n), decay*m.seconds+(1-decay)*window, now
}

func (m meter) rate() float64 {
	if m.add(0); m.count == 0 || m.seconds == 0 {
		return 0
	}
	return m.count / m.seconds
}
