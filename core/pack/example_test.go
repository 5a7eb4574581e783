package pack_test

import (
	"fmt"

	"github.com/phasescan/phasescan/core/pack"
)

func Example() {
	values := make([]float64, 1000)
	for i := range values {
		values[i] = 1 + float64(i)/1024
	}
	column := pack.Encode(values)

	part := make([]float64, 2)
	column.Decode(part, 512, len(values))
	fmt.Println(len(column), "bytes;", part)
	// Output: 189 bytes; [1.5 1.5009765625]
}
