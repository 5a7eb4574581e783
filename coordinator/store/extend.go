package store

import (
	"cmp"
	"os"
	"time"

	"github.com/phasescan/phasescan/core/grid"
	pb "github.com/phasescan/phasescan/proto/phasescan/v1"
)

// Extend turns a stored sweep into g, which Extends it, and keeps its results. The yaml is the content of g's sweep.yaml.
//
// A sweep is defined by the first header that matches its folder's name. So a segment with the new header
// is added first, and renaming the folder then makes the whole change at once.
func (d Dir) Extend(id string, g *grid.Sweep, yaml string) error {
	s := &Sweep{path: d.path(id)}
	if err := s.readHeader(); err != nil {
		return err
	}
	t, err := s.newSegment()
	if err != nil {
		return err
	}
	header := headerOf(g, yaml)
	if err := cmp.Or(writeOnly(t.file, header), t.file.Sync(), t.file.Close(), syncDir(s.path)); err != nil {
		return err
	}
	if err := os.Rename(s.path, d.path(g.ID())); err != nil {
		return err
	}
	return cmp.Or(syncDir(d.path()), replace(d.path(g.ID(), "sweep"), header))
}

func headerOf(g *grid.Sweep, yaml string) *pb.StoreRecord {
	header := &pb.StoreRecord_Header{Format: format, Sweep: pb.EncodeSweep(g), Yaml: yaml, CreatedUnixNanos: time.Now().UnixNano()}
	return &pb.StoreRecord{Kind: &pb.StoreRecord_Header_{Header: header}}
}
