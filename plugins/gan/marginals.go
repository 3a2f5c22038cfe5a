package gan

import (
	"math"
	"slices"

	"github.com/fraudd/fraudd/core/synth"
	"github.com/fraudd/fraudd/plugins/sdk"
)

// tame moves standardised rows halfway to their normal scores Φ⁻¹(rank), so that a few
// outliers do not squeeze all other rows under the instance noise. Going the whole
// way would lose the gaps between clusters. Ranks stay, so [marginals] undoes it.
func tame(rows sdk.Rows) sdk.Rows {
	for j := range rows.Width {
		sorted := rows.SortedColumn(j)
		for i := range rows.N {
			x := &rows.Row(i)[j]
			below, _ := slices.BinarySearch(sorted, *x)
			upTo, _ := slices.BinarySearch(sorted, math.Nextafter32(*x, math.MaxFloat32))
			*x += float32(math.Sqrt2 * math.Erfinv(float64(below+upTo)/float64(rows.N)-1))
		}
	}
	return synth.MomentsOf(rows).Standardise(rows)
}

// marginals holds every column sorted, of made rows and of real ones. A generator is
// smooth, and cannot learn a hard floor or a value that recurs. With this it only
// has to learn how the columns move together.
type marginals struct{ made, genuine [][]float32 }

func sortedColumns(rows sdk.Rows) [][]float32 {
	columns := make([][]float32, rows.Width)
	for j := range columns {
		columns[j] = rows.SortedColumn(j)
	}
	return columns
}

// match returns the value that ranks in real column j as x does in the made one.
func (m marginals) match(j int, x float32) float64 {
	made, genuine := m.made[j], m.genuine[j]
	last := len(genuine) - 1
	if zeros, _ := slices.BinarySearch(genuine, 1); genuine[0] == 0 && genuine[last] == 1 && genuine[zeros-1] == 0 {
		// A flag passes ½ as often as it is set, but is not rounded, since the flags
		// of one category would then tie.
		return 0.5 + float64(x-made[zeros*len(made)/len(genuine)])
	}
	rank, _ := slices.BinarySearch(made, x)
	at := min(max(float64(rank)/float64(len(made))*float64(len(genuine))-0.5, 0), float64(last))
	below := int(at)
	low, high := float64(genuine[below]), float64(genuine[min(below+1, last)])
	return low + (at-float64(below))*(high-low)
}
