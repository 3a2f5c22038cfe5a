package boost

import (
	"math"
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
)

const (
	// bins is how many values a byte has. Bin 0 is for missing numbers.
	bins = 256
	// sampledPerClass rows of each class are enough to place the cuts.
	sampledPerClass = 8192
)

// column is one input of every row, with each number replaced by its bin.
type column struct {
	// floors[b] is the least number of bin b+1.
	floors []float32
	// median is the bin of the first class's median.
	median int
	bins   []uint8
}

// newColumns cuts each input at quantiles of the training rows, and bins those rows and
// then the others.
func newColumns(train fraud.Examples, classes int, others fraud.Rows) []column {
	samples := sampleClasses(train, classes)
	columns := make([]column, train.Rows.Width)
	for j := range columns {
		sorted := make([][]float32, classes)
		for k, rows := range samples {
			sorted[k] = slices.DeleteFunc(rows.SortedColumn(j), fraud.IsMissing)
		}
		c := column{floors: floorsOf(sorted), median: 1, bins: make([]uint8, train.Rows.N+others.N)}
		s := newSearch(c.floors)
		if first := sorted[0]; len(first) > 0 {
			c.median = int(s.bin(first[len(first)/2]))
		}
		s.fill(c.bins, train.Rows, j)
		s.fill(c.bins[train.Rows.N:], others, j)
		columns[j] = c
	}
	return columns
}

// sampleClasses returns evenly spaced rows of each class.
func sampleClasses(e fraud.Examples, classes int) []fraud.Rows {
	members := make([][]int, classes)
	for row, class := range e.Labels {
		members[class] = append(members[class], row)
	}
	samples := make([]fraud.Rows, classes)
	for k, rows := range members {
		n := min(len(rows), sampledPerClass)
		for i := range n {
			rows[i] = rows[i*len(rows)/n]
		}
		samples[k] = e.Rows.Pick(rows[:n])
	}
	return samples
}

// floorsOf gives each class an equal share of the bins. Quantiles of all rows together
// would put most frauds in the outermost bin, where no cut could part them from the
// legitimate rows around them.
func floorsOf(sorted [][]float32) []float32 {
	distinct := slices.Concat(sorted...)
	slices.Sort(distinct)
	distinct = slices.Compact(distinct)

	floors := []float32{-math.MaxFloat32}
	passed, filled := make([]int, len(sorted)), 0
	for i := 1; i < len(distinct) && len(floors) < bins-1; i++ {
		var share float64
		for k, values := range sorted {
			for passed[k] < len(values) && values[passed[k]] < distinct[i] {
				passed[k]++
			}
			share += float64(passed[k]) / float64(max(len(values), 1)*len(sorted))
		}
		if due := int(share * (bins - 1)); due > filled || len(distinct) < bins {
			floors, filled = append(floors, between(distinct[i-1], distinct[i])), due
		}
	}
	return floors
}

// between returns a number above low and at most high.
func between(low, high float32) float32 {
	if middle := low/2 + high/2; middle > low {
		return middle
	}
	return high
}

// search is a column's floors by bin. No number is at or above the NaNs that fill it.
type search [bins]float32

func newSearch(floors []float32) *search {
	var s search
	for b := range s {
		s[b] = fraud.Missing()
	}
	copy(s[1:], floors)
	return &s
}

func (s *search) bin(x float32) (b uint8) {
	for shift := 7; shift >= 0; shift-- {
		b |= oneIf(x >= s[b|1<<shift]) << shift
	}
	return b
}

func (s *search) fill(out []uint8, rows fraud.Rows, j int) {
	for i := range rows.N {
		out[i] = s.bin(rows.Numbers[i*rows.Width+j])
	}
}

// oneIf compiles to no branch.
func oneIf(b bool) uint8 {
	if b {
		return 1
	}
	return 0
}
