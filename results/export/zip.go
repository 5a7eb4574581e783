package export

import (
	"archive/zip"
	"fmt"
	"hash/crc32"
	"io"
)

// member is a file of known size in an uncompressed zip archive. All members can be
// written side by side, each straight to its place.
type member struct {
	name string
	size int64

	archive        io.WriterAt
	start, written int64
	crc            uint32
}

func (m *member) Write(p []byte) (int, error) {
	n, err := m.archive.WriteAt(p, m.start+m.written)
	m.written, m.crc = m.written+int64(n), crc32.Update(m.crc, crc32.IEEETable, p[:n])
	return n, err
}

// writeZip gives each member its place, calls fill to write them whole, and completes the archive.
func writeZip(archive io.WriterAt, members []*member, fill func() error) error {
	if err := frame(archive, members); err != nil {
		return err
	}
	if err := fill(); err != nil {
		return err
	}
	for _, m := range members {
		if m.written != m.size {
			return fmt.Errorf("%s has %d bytes, not %d", m.name, m.written, m.size)
		}
	}
	return frame(archive, members) // now with the checksums
}

// frame writes all of the archive but the members' content, and notes where each starts.
func frame(archive io.WriterAt, members []*member) error {
	const (
		epoch   = 1<<5 | 1 // 1 January 1980, so that equal results give equal files
		version = 45       // the first with members over 4 GiB
	)
	out := &skipper{file: archive}
	z, blank := zip.NewWriter(out), make([]byte, writeBuffer)
	for _, m := range members {
		content, err := z.CreateRaw(&zip.FileHeader{
			Name: m.name, Method: zip.Store, ModifiedDate: epoch, CreatorVersion: version, ReaderVersion: version,
			CRC32: m.crc, CompressedSize64: uint64(m.size), UncompressedSize64: uint64(m.size),
		})
		if err == nil {
			err = z.Flush()
		}
		m.archive, m.start, out.skip = archive, out.at, m.size
		for left := m.size; left > 0 && err == nil; left -= writeBuffer {
			_, err = content.Write(blank[:min(left, writeBuffer)])
		}
		if err != nil {
			return err
		}
	}
	return z.Close()
}

// skipper writes to a file in order, but leaves it as it is for the next skip bytes.
type skipper struct {
	file     io.WriterAt
	at, skip int64
}

func (s *skipper) Write(p []byte) (int, error) {
	skipped := min(s.skip, int64(len(p)))
	n, err := s.file.WriteAt(p[skipped:], s.at+skipped)
	s.at, s.skip = s.at+skipped+int64(n), s.skip-skipped
	return int(skipped) + n, err
}
