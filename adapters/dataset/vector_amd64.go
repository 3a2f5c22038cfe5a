//go:build !purego

package dataset

import (
	"slices"

	"golang.org/x/sys/cpu"
)

// The two loops that touch every byte of a CSV file have twins in AVX2. The plain
// Go versions define them, and take over at the edges of a block.

var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 && cpu.X86.HasPOPCNT

func appendFields(cells []span, text []byte, from, end int, separator byte) []span {
	const overread, overwrite = 64, 5
	if !hasAVX2 || end+overread > len(text) {
		return appendFieldsGo(cells, text, from, end, separator)
	}
	cells = slices.Grow(cells, end-from+1+overwrite)
	return cells[:len(cells)+findFieldsAVX2(cells[len(cells):cap(cells)], text, from, end, separator)]
}

func scanDecimals(out []float32, text []byte, cells []span, step int, mark byte) int {
	if !hasAVX2 || len(out) == 0 {
		return scanDecimalsGo(out, text, cells, step, mark)
	}
	_ = cells[(len(out)-1)*step]
	return scanDecimalsAVX2(out, text, cells, step, mark, &tenths)
}

//go:noescape
func findFieldsAVX2(room []span, text []byte, from, end int, separator byte) int

//go:noescape
func scanDecimalsAVX2(out []float32, text []byte, cells []span, step int, mark byte, tenths *[longestDecimal]float64) int
