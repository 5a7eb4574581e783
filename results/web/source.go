// Package web serves the live, read-only page of a coordinator.
package web

import (
	"context"

	"github.com/phasescan/phasescan/core/table"
)

// Source is what the page shows. It is safe for concurrent use.
type Source interface {
	// Status is asked about once a second for each open page.
	Status(ctx context.Context) (Status, error)
	// Table returns the results of the sweep with this id. They need no closing.
	Table(ctx context.Context, id string) (table.Table, error)
}

// Status is a coordinator's sweeps, oldest first, and its workers.
type Status struct {
	Sweeps  []Sweep  `json:"sweeps"`
	Workers []Worker `json:"workers"`
}

// Sweep is the progress of one sweep.
type Sweep struct {
	ID     string `json:"id"`
	Kernel string `json:"kernel"`
	// State is a word such as "running", "refining" or "done". Note says why a sweep waits or has stopped.
	State string `json:"state"`
	Note  string `json:"note"`
	// Done counts the grid's points that have a result, Outside and Failed ones among them.
	Points  int64 `json:"points"`
	Done    int64 `json:"done"`
	Outside int64 `json:"outside"`
	Failed  int64 `json:"failed"`
	// Rate is in points a second. Both are finite, and 0 if unknown.
	Rate        float64   `json:"rate"`
	SecondsLeft float64   `json:"secondsLeft"`
	Failures    []Failure `json:"failures"`
}

// Failure is a failed point, such as "alpha=0.1 T=0.3", and its cause.
type Failure struct {
	Point   string `json:"point"`
	Message string `json:"message"`
}

// Worker is one connected worker.
type Worker struct {
	Host    string  `json:"host"`
	Threads int     `json:"threads"`
	Points  int64   `json:"points"`
	Rate    float64 `json:"rate"`
}
