package nn

import (
	"math"
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/internal/nn/kernel"
)

// Scaler brings raw inputs of any size into a small range, keeping their order:
//
//	z = (x − Center)·Scale
//	y = z / (1 + |z|/4), or Missing where x is NaN
//
// Each matrix has one row.
type Scaler struct {
	Center, Scale, Missing Matrix
}

// NewScaler returns a scaler of zeros.
func NewScaler(inputs int) Scaler {
	return Scaler{kernel.NewMatrix(1, inputs), kernel.NewMatrix(1, inputs), kernel.NewMatrix(1, inputs)}
}

// Apply sets y from as many raw rows, which follow each other in x.
func (s Scaler) Apply(y Matrix, x []float32) {
	kernel.Squash(y, x, s.Center, s.Scale, s.Missing)
}

// Raw returns the value of a column that is scaled to y, or the nearest that there is.
func (s Scaler) Raw(column int, y float32) float32 {
	center, scale := s.Center.Row(0)[column], float64(s.Scale.Row(0)[column])
	if scale == 0 {
		return center
	}
	z := float64(y) / max(1-math.Abs(float64(y))/kernel.SquashLimit, 1e-6)
	return fraud.Narrow(float64(center) + z/scale)
}

// FitScaler centres each column on its median, and scales its spread to one half.
// A column with no spread gets the scale 0, since nothing can be learned of what
// other values would mean. A missing value is taken for the median.
func FitScaler(rows fraud.Rows) Scaler {
	const sampleSize, fewest = 4096, 256
	s := NewScaler(rows.Width)
	for j := range rows.Width {
		sample := known(rows, j, max(rows.N/sampleSize, 1))
		center, spread := locate(sample)
		if len(sample) < fewest || spread == 0 { // the sample may have passed over rare values
			center, spread = locate(known(rows, j, 1))
		}
		s.Center.Row(0)[j] = float32(center)
		if spread > 0 {
			s.Scale.Row(0)[j] = fraud.Narrow(0.5 / spread)
		}
	}
	return s
}

// known returns what is not missing in column j of every step-th row.
func known(rows fraud.Rows, j, step int) []float64 {
	values := make([]float64, 0, rows.N/step+1)
	for i := 0; i < rows.N; i += step {
		if x := rows.At(i, j); !fraud.IsMissing(x) {
			values = append(values, float64(x))
		}
	}
	return values
}

// locate returns the median and the interquartile range, and spoils values. Flags
// and mostly zero amounts have no such range, so the spread is at least the median
// distance of the values that differ from the median.
func locate(values []float64) (center, spread float64) {
	n := len(values)
	if n == 0 {
		return 0, 0
	}
	slices.Sort(values)
	center, spread = values[n/2], values[n-1-n/4]-values[n/4]

	distances := values[:0]
	for _, x := range values {
		if x != center {
			distances = append(distances, math.Abs(x-center))
		}
	}
	if len(distances) == 0 {
		return center, 0
	}
	slices.Sort(distances)
	return center, max(spread, distances[(len(distances)-1)/2])
}
