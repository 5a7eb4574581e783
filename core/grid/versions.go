package grid

import (
	"fmt"
	"slices"

	"github.com/phasescan/phasescan/core/kernel"
)

// A mixed sweep keeps results of earlier versions of its kernel, which Spec.Earlier lists. It is the
// ordinary sweep with another ID and one more column, the last, which says what version made each row.

// VersionName is the name of that column.
const VersionName = "kernel_version"

// maxEarlier bounds Spec.Earlier.
const maxEarlier = 1000

// Mixed reports whether the sweep keeps results of earlier versions of its kernel.
func (s *Sweep) Mixed() bool { return len(s.Spec.Earlier) > 0 }

// VersionColumn returns the position in Columns of the versions, or -1 unless the sweep is Mixed.
// Unlike any other column, it also has a value in the rows that are outside or failed.
func (s *Sweep) VersionColumn() int {
	if !s.Mixed() {
		return -1
	}
	return s.Column(VersionName)
}

// Versions returns the versions of the kernel that the sweep's rows may have, in the order of their first use.
func (s *Sweep) Versions() (versions []string) {
	for _, v := range append(slices.Clip(s.Spec.Earlier), s.Kernel.Version) {
		if !slices.Contains(versions, v) {
			versions = append(versions, v)
		}
	}
	return versions
}

// CurrentVersion returns the cell of VersionColumn that stands for Kernel.Version.
func (s *Sweep) CurrentVersion() float64 {
	return float64(slices.Index(s.Versions(), s.Kernel.Version))
}

// addVersionColumn gives a mixed sweep a description with that column. One that has it already stays the same.
func (s *Sweep) addVersionColumn() error {
	if !s.Mixed() {
		return nil
	}
	if len(s.Spec.Earlier) > maxEarlier {
		return fmt.Errorf("a sweep keeps results of at most %d earlier versions", maxEarlier)
	}
	d := *s.Kernel
	column := kernel.Column{Name: VersionName, Help: "the version of the kernel that made the row", Type: kernel.Category, Levels: s.Versions()}
	if last := d.Columns[len(d.Columns)-1]; last.Name == column.Name && last.Help == column.Help {
		d.Columns = d.Columns[:len(d.Columns)-1]
	}
	if d.Param(VersionName) >= 0 || d.Column(VersionName) >= 0 {
		return fmt.Errorf("%s has a %s of its own, which is the name of the column that tells versions apart", d.Name, VersionName)
	}
	d.Columns = append(slices.Clip(d.Columns), column)
	s.Kernel = &d
	return nil
}

// Unmixed returns the sweep of the kernel's current version alone. It is what workers solve.
func (s *Sweep) Unmixed() (*Sweep, error) {
	if !s.Mixed() {
		return s, nil
	}
	d, spec := *s.Plain().Kernel, s.Spec
	d.Columns, spec.Earlier = d.Columns[:len(d.Columns)-1], nil
	return New(&d, spec)
}
