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

// FitScaler centres each column on its median and scales it by its interquartile range.
func FitScaler(rows fraud.Rows) Scaler {
	s := NewScaler(rows.Width)
	var column []float32
	for j := range rows.Width {
		column = column[:0]
		for i := range rows.N {
			if x := rows.At(i, j); !fraud.IsMissing(x) {
				column = append(column, x)
			}
		}
		if len(column) == 0 {
			continue
		}
		slices.Sort(column)
		n := len(column)
		s.Center.Row(0)[j] = column[n/2]
		for tail := n / 4; ; tail /= 4 {
			if spread := float64(column[n-1-tail]) - float64(column[tail]); spread > 0 {
				s.Scale.Row(0)[j] = float32(math.Min(1/spread, math.MaxFloat32))
				break
			}
			if tail == 0 {
				break
			}
		}
	}
	return s
}
