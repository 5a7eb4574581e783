package sweepfile

import (
	"fmt"
	"math"
	"strconv"

	"github.com/phasescan/phasescan/core/grid"
)

// Repeat replaces the number of the sweep's repeats.
func (d *Draft) Repeat(n int64) { d.repeat = scalars([]string{strconv.FormatInt(n, 10)})[0] }

func (d *Draft) resolveRepeat() (int64, error) {
	if d.repeat == nil || isEmpty(d.repeat) {
		return 0, nil
	}
	n, err := ParseRepeat(d.repeat.Value)
	if err != nil {
		return 0, d.errorf(d.repeat.Line, "repeat: %w", err)
	}
	return n, nil
}

// ParseRepeat reads a number of repeats.
func ParseRepeat(text string) (int64, error) {
	n, err := readNumber(scalars([]string{text})[0])
	if err != nil || n < 1 || n > grid.MaxRepeat || n != math.Trunc(n) {
		return 0, fmt.Errorf("give a whole number from 1 to %d", grid.MaxRepeat)
	}
	return int64(n), nil
}
