package metric_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/metric"
)

// cloud returns standard normal pairs with the correlation r, moved along the first axis.
func cloud(n int, seed uint64, r, shift float64) fraud.Rows {
	random, rows := rand.New(rand.NewPCG(seed, 5)), fraud.NewRows(n, 2, 0)
	for i := range n {
		x := random.NormFloat64()
		rows.Row(i)[0], rows.Row(i)[1] = float32(x+shift), float32(r*x+math.Sqrt(1-r*r)*random.NormFloat64())
	}
	return rows
}

func TestLikenessOfKnownDistributions(t *testing.T) {
	train, heldOut := cloud(2000, 1, 0.8, 0), cloud(200, 2, 0.8, 0)
	measure := func(made fraud.Rows) metric.Likeness { return metric.MeasureLikeness(made, train, heldOut) }
	same, copies, moved, mirrored := measure(cloud(600, 3, 0.8, 0)), measure(train), measure(cloud(600, 3, 0.8, 20)), measure(cloud(600, 3, -0.8, 0))
	for name, c := range map[string]struct{ got, want, within float64 }{
		"shape of the same":       {same.Shape, 1, 0.06},
		"correlation of the same": {same.Correlation, 1, 0.02},
		"detection of the same":   {same.Detection, 0.5, 0.06},
		"novelty of the same":     {same.Novelty, 1, 0.2},
		"shape of copies":         {copies.Shape, 1, 0},
		"novelty of copies":       {copies.Novelty, 0, 0},
		"shape with one moved":    {moved.Shape, 0.5, 0.03},
		"detection of the moved":  {moved.Detection, 1, 0.001},
		"correlation of mirrored": {mirrored.Correlation, 0.2, 0.04},
		"detection of mirrored":   {mirrored.Detection, 0.85, 0.05},
	} {
		if !(math.Abs(c.got-c.want) <= c.within) {
			t.Errorf("%s is %v, want %v ± %v", name, c.got, c.want, c.within)
		}
	}
}

func TestLikenessOfRowsThatAllRepeat(t *testing.T) {
	flags := fraud.Rows{N: 10, Width: 1, Numbers: []float32{0, 1, 0, 1, 0, 1, 0, 1, 0, 1}}
	got := metric.MeasureLikeness(fraud.NewRows(10, 1, 0), flags, flags)
	if got.Shape != 0.5 || got.Correlation != 1 || !math.IsNaN(got.Novelty) {
		t.Errorf("got %+v", got)
	}
}
