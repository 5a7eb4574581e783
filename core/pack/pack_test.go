package pack

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func same(x, y float64) bool { return math.Float64bits(x) == math.Float64bits(y) }

func sameBits(a, b []float64) bool { return slices.EqualFunc(a, b, same) }

// stretches draws a column of smooth, constant and random stretches, with every width and every kind of NaN.
func stretches(t *rapid.T) (values []float64) {
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	for range rapid.IntRange(1, 6).Draw(t, "stretches") {
		at, step, noise := rapid.Uint64().Draw(t, "start"), rapid.Uint64().Draw(t, "step"), rapid.IntRange(0, 64).Draw(t, "noisy bits")
		step *= rapid.Uint64Range(0, 1).Draw(t, "moving")
		for range 1 + random.IntN(rapid.SampledFrom([]int{3, 20, 2 * frame}).Draw(t, "longest")) {
			at += step
			values = append(values, math.Float64frombits(at^random.Uint64()>>(64-noise)))
		}
	}
	return values
}

func TestAnyPartComesBackBitForBit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := stretches(t)
		c, n := Encode(values), len(values)
		if !c.Holds(n) || c[:len(c)-1].Holds(n) || append(c, 0).Holds(n) || c.Holds(0) || c.Holds(-1) || c.Holds(math.MaxInt) {
			t.Fatalf("the length of %d bytes is misjudged", len(c))
		}
		if want := slices.CompactFunc(slices.Clone(values), same); !sameBits(slices.Collect(c.Changes(n)), want) {
			t.Fatal("the changes differ")
		}
		first := rapid.IntRange(0, n-1).Draw(t, "first")
		for _, r := range [][2]int{{0, n}, {first, n}, {first, rapid.IntRange(first, n).Draw(t, "end")}} {
			got := make([]float64, r[1]-r[0])
			if c.Decode(got, r[0], n); !sameBits(got, values[r[0]:r[1]]) {
				t.Fatalf("values %v differ", r)
			}
		}
	})
}

// Stores hold this format. The bytes are worked out from the package's comment.
func TestTheFormatIsFixed(t *testing.T) {
	var values []float64
	for _, b := range []uint64{1, 4, 9, 16, 25, 36, 49, 63, 81 + 0x100} {
		values = append(values, math.Float64frombits(b))
	}
	// The third differences are 1, 1, 0, 0, 0, 0, 0, −1 and 0x103.
	if got, want := Encode(values), []byte{1, 3, 0x22, 0, 0, 0x10, 0x06, 0x02}; !bytes.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	// Each frame starts afresh, with 1, −2 and 1.
	got := Encode(slices.Repeat([]float64{math.Float64frombits(1)}, frame+3))
	if want := slices.Concat([]byte{1}, make([]byte, 127), []byte{1, 0x32, 2, 0, 0, 0x32, 2}); !bytes.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// The digest is from the first release that stored packed columns. They have every width, and every length of a last group.
func TestLongColumnsKeepTheirBytes(t *testing.T) {
	digest, random := sha256.New(), rand.NewPCG(1, 2)
	for n := 3 * frame; n < 3*frame+group; n++ {
		values := make([]float64, n)
		for i := range values {
			values[i] = math.Float64frombits(random.Uint64() >> (i / 24 % 65))
		}
		c, got := Encode(values), make([]float64, n)
		digest.Write(c)
		if c.Decode(got, 0, n); !sameBits(got, values) {
			t.Errorf("%d values come back changed", n)
		}
	}
	if got := fmt.Sprintf("%x", digest.Sum(nil)); got != "f25f74b759044078c69e46fce8133edf64556a72bf9f6502e1ff53833e843ffe" {
		t.Errorf("the digest is %s", got)
	}
}

func TestAWidthOverSixteenIsRefused(t *testing.T) {
	for w := range 256 {
		for at := range 9 {
			c := make(Column, 9+4*w)
			if c[at] = byte(w); c.Holds(9*group) != (w <= 16) {
				t.Errorf("the width %d of group %d is misjudged", w, at)
			}
		}
	}
}

func BenchmarkPack(b *testing.B) {
	for name, f := range map[string]func(float64) float64{
		"constant": func(float64) float64 { return 1 }, "smooth": math.Sin, "random": func(float64) float64 { return rand.Float64() },
	} {
		values := make([]float64, 1<<16)
		for i := range values {
			values[i] = f(1 + float64(i)/1e4)
		}
		c := Encode(values)
		for verb, do := range map[string]func(){"encode": func() { Encode(values) }, "decode": func() { c.Decode(values, 0, len(values)) }} {
			b.Run(verb+" "+name, func(b *testing.B) {
				for b.Loop() {
					do()
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(values)), "ns/value")
				b.ReportMetric(float64(len(c))/float64(len(values)), "B/value")
			})
		}
	}
}
