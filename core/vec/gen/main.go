// Command gen writes one group of the assembly of package vec, which it names in its files.
package main

import (
	"flag"
	"log"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// groups holds the functions that emit one routine each. Every file adds its own.
var groups = map[string][]func(*emitter){}

func main() {
	flag.Parse()
	group := flag.Arg(0)
	stem := "../" + group + "_generated"
	if err := flag.CommandLine.Parse([]string{"-pkg", "vec", "-out", stem + "_amd64.s", "-stubs", stem + "_amd64.go"}); err != nil {
		log.Fatal(err)
	}
	constants := map[uint64]operand.Mem{}
	for _, emit := range groups[group] {
		emit(&emitter{"AVX2", 4, constants})
		emit(&emitter{"AVX512", 8, constants})
	}
	build.Generate()
	if err := writeAbsent(stem + "_other.go"); err != nil {
		log.Fatal(err)
	}
}
