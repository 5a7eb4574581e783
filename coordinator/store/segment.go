package store

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"google.golang.org/protobuf/proto"

	pb "github.com/phasescan/phasescan/proto/phasescan/v1"
)

// segment is a file that one Sweep appends to. Nothing is appended after a failed write.
type segment struct {
	number  int
	file    *os.File
	records *recordWriter
	synced  int64 // the size of what has been acknowledged
}

func (s *Sweep) segmentPath(n int) string { return s.file(fmt.Sprintf("%06d.log", n)) }

// segments returns the numbers of the sweep's segments, ascending.
func (s *Sweep) segments() ([]int, error) {
	entries, err := os.ReadDir(s.path)
	var numbers []int
	for _, e := range entries {
		if n, err := strconv.Atoi(strings.TrimSuffix(e.Name(), ".log")); err == nil && s.file(e.Name()) == s.segmentPath(n) {
			numbers = append(numbers, n)
		}
	}
	slices.Sort(numbers)
	return numbers, err
}

func (s *Sweep) newSegment() (*segment, error) {
	if err := s.raiseFormat(); err != nil {
		return nil, err
	}
	numbers, err := s.segments()
	if err != nil {
		return nil, err
	}
	for n := slices.Max(append(numbers, 0)) + 1; ; n++ {
		f, err := os.OpenFile(s.segmentPath(n), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if errors.Is(err, fs.ErrExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		return &segment{number: n, file: f, records: newRecordWriter(nil)}, nil
	}
}

// raiseFormat marks a sweep from an earlier release as of this one's format, before it gets records that only this one reads.
func (s *Sweep) raiseFormat() error {
	if s.header.GetFormat() == format {
		return nil
	}
	raised := proto.CloneOf(s.header)
	raised.Format = format
	if err := replace(s.file("sweep"), &pb.StoreRecord{Kind: &pb.StoreRecord_Header_{Header: raised}}); err != nil {
		return err
	}
	s.header.Format = format // only the writer reads this field
	return nil
}

// Append stores shards with one fsync, and only then counts them. After an error, it may be called again with the same shards.
func (s *Sweep) Append(shards []Shard) error {
	if s.tail == nil {
		var err error
		if s.tail, err = s.newSegment(); err != nil {
			return err
		}
	}
	attempt := s.Plan().GetAttempt()
	pages, err := s.write(shards, attempt)
	if err != nil {
		s.abandon()
		return err
	}
	s.tail.synced = s.tail.records.written
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := range shards {
		shards[i].attempt = attempt
		s.index.add(&shards[i], s.tail.number, pages[i])
	}
	return nil
}

// writeBuffers are held for one write, since thousands of sweeps may be active.
var writeBuffers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, 8*page) }}

func (s *Sweep) write(shards []Shard, attempt uint32) (pages []int64, err error) {
	t, buffer := s.tail, writeBuffers.Get().(*bufio.Writer)
	defer writeBuffers.Put(buffer)
	buffer.Reset(t.file)
	t.records.to = buffer
	defer func() { t.records.to = nil }()
	if t.synced == 0 {
		if _, err := t.records.add(&pb.StoreRecord{Kind: &pb.StoreRecord_Header_{Header: s.header}}); err != nil {
			return nil, err
		}
	}
	pages = make([]int64, len(shards))
	for i := range shards {
		if pages[i], err = t.records.add(shards[i].encode(attempt)); err != nil {
			return nil, err
		}
	}
	for _, step := range []func() error{t.records.journal.Flush, buffer.Flush, t.file.Sync} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	if t.synced == 0 {
		return pages, syncDir(s.path)
	}
	return pages, nil
}

// abandon gives back the space of a failed write. If it cannot, readers skip the remains.
func (s *Sweep) abandon() {
	if t := s.tail; t.synced == 0 {
		_ = os.Remove(t.file.Name())
	} else {
		_ = t.file.Truncate(t.synced)
	}
	s.CloseSegment()
}

// CloseSegment closes the segment that is being appended to. The next Append starts another.
func (s *Sweep) CloseSegment() {
	if s.tail != nil {
		_ = s.tail.file.Close() // all that counts is synced
		s.tail = nil
	}
}
