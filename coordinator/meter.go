package coordinator

import (
	"math"
	"time"
)

// meter measures a rate over roughly the last quarter of a minute.
type meter struct {
	count, seconds float64 // both fade with age
	at             time.Time
}

// start begins the measurement, unless it has begun.
func (m *meter) start() {
	if m.at.IsZero() {
		m.at = time.Now()
	}
}

func (m *meter) add(n int64) {
	const memory = 15.0 // seconds
	m.start()
	now := time.Now()
	fade := math.Exp(-now.Sub(m.at).Seconds() / memory)
	m.count, m.seconds, m.at = fade*m.count+float64(n), fade*m.seconds+(1-fade)*memory, now
}

func (m meter) rate() float64 {
	if m.add(0); m.count == 0 || m.seconds == 0 {
		return 0
	}
	return m.count / m.seconds
}
