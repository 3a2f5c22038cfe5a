package synth

import (
	"math"

	"github.com/fraudd/fraudd/core/fraud"
)

// Moments are the mean and standard deviation of each column of some rows.
type Moments struct{ Mean, Deviation []float64 }

// MomentsOf measures rows. A constant column gets a deviation of 1.
func MomentsOf(rows fraud.Rows) Moments {
	m := Moments{Mean: make([]float64, rows.Width), Deviation: make([]float64, rows.Width)}
	for j := range rows.Width {
		var sum, squares float64
		for i := range rows.N {
			sum += float64(rows.At(i, j))
		}
		m.Mean[j] = sum / float64(rows.N)
		for i := range rows.N {
			d := float64(rows.At(i, j)) - m.Mean[j]
			squares += d * d
		}
		if m.Deviation[j] = math.Sqrt(squares / float64(rows.N)); squares == 0 {
			m.Deviation[j] = 1
		}
	}
	return m
}

// Standardise returns rows in deviations from the mean.
func (m Moments) Standardise(rows fraud.Rows) fraud.Rows {
	standard := fraud.NewRows(rows.N, rows.Width, 0)
	for at, x := range rows.Numbers {
		j := at % rows.Width
		standard.Numbers[at] = fraud.Narrow((float64(x) - m.Mean[j]) / m.Deviation[j])
	}
	return standard
}

// SquaredDistance is the square of the Euclidean distance between two rows.
func SquaredDistance(a, b []float32) (sum float64) {
	for j, x := range a {
		d := float64(x) - float64(b[j])
		sum += d * d
	}
	return sum
}
