package store

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"math"

	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
	pb "github.com/phasescan/phasescan/proto/phasescan/v1"
)

// Digest names a point by its values.
type Digest [16]byte

// DigestOf returns the digest of a point.
func DigestOf(p kernel.Point) Digest {
	sum := sha256.Sum256(appendPoint(nil, p))
	return Digest(sum[:])
}

func appendPoint(b []byte, p kernel.Point) []byte {
	for _, v := range p {
		b = binary.LittleEndian.AppendUint64(b, math.Float64bits(v.Number))
		b = append(append(b, v.Word...), 0)
		if b = binary.AppendUvarint(b, uint64(len(v.List))); v.Set {
			b = append(b, 1)
		} else {
			b = append(b, 0)
		}
		for _, x := range v.List {
			b = binary.LittleEndian.AppendUint64(b, math.Float64bits(x))
		}
	}
	return b
}

// Digests returns the content of Shard.Digests for these points.
func Digests(points []kernel.Point) []byte {
	all := make([]byte, 0, len(points)*len(Digest{}))
	for _, p := range points {
		d := DigestOf(p)
		all = append(all, d[:]...)
	}
	return all
}

// RefinementPoints yields each stored point that refined a line, if it was stored with its digest. The caller may keep the rows.
func (s *Sweep) RefinementPoints(ctx context.Context, yield func(d Digest, rows *grid.Rows, row int)) error {
	segments, err := s.segments()
	for i := 0; i < len(segments) && err == nil; i++ {
		err = readRecords(s.segmentPath(segments[i]), 0, math.MaxInt64, func(_ int64, r *pb.StoreRecord) bool {
			if len(r.GetShard().GetDigests()) == 0 {
				return ctx.Err() == nil
			}
			const size = len(Digest{})
			if sh := decodeShard(s.grid, r); sh != nil && len(sh.Digests) == size*sh.Rows.Len {
				rows := sh.Rows.Unpack()
				for row := range rows.Len() {
					yield(Digest(sh.Digests[row*size:]), rows, row)
				}
			}
			return ctx.Err() == nil
		})
	}
	return cmp.Or(err, ctx.Err())
}
