package export

import (
	"archive/zip"
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"io"
	"os"
)

// member is a file of known size in a zip archive. One pass over a table fills all members side by side,
// but an archive takes them one after another, so each waits in its own part of a scratch file.
type member struct {
	name    string
	size    int64
	content *io.OffsetWriter
	written int64
	crc     uint32
}

func (m *member) Write(p []byte) (int, error) {
	n, err := m.content.Write(p)
	m.written, m.crc = m.written+int64(n), crc32.Update(m.crc, crc32.IEEETable, p[:n])
	return n, err
}

// writeZip calls fill to write the members whole, and then stores them in an uncompressed archive.
func writeZip(ctx context.Context, w io.Writer, scratch *os.File, members []*member, fill func() error) error {
	const (
		epoch   = 1<<5 | 1 // 1 January 1980, so that equal results give equal files
		version = 45       // the first with members over 4 GiB
	)
	offset := int64(0)
	for _, m := range members {
		m.content, offset = io.NewOffsetWriter(scratch, offset), offset+m.size
	}
	if err := fill(); err != nil {
		return err
	}
	z, buffer := zip.NewWriter(w), make([]byte, writeBuffer)
	for _, m := range members {
		if m.written != m.size {
			return fmt.Errorf("%s has %d bytes, not %d", m.name, m.written, m.size)
		}
		content, err := z.CreateRaw(&zip.FileHeader{
			Name: m.name, Method: zip.Store, ModifiedDate: epoch, CreatorVersion: version, ReaderVersion: version, //nolint:staticcheck // CreateRaw ignores Modified.
			CRC32: m.crc, CompressedSize64: uint64(m.size), UncompressedSize64: uint64(m.size),
		})
		for left := m.size; left > 0 && err == nil; left -= writeBuffer {
			part := buffer[:min(left, writeBuffer)]
			if _, err = io.ReadFull(scratch, part); err == nil {
				_, err = content.Write(part)
			}
			err = cmp.Or(err, ctx.Err())
		}
		if err != nil {
			return err
		}
	}
	return z.Close()
}
