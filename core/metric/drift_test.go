package metric_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/metric"
)

func TestDriftIsTheStabilityIndexLessItsNoise(t *testing.T) {
	d := metric.Distribution{Cuts: []float32{0}, Shares: []float32{0.5, 0.5, 0}, Rows: 500}
	want := 0.3*math.Log(0.8/0.5) - 0.3*math.Log(0.2/0.5) - (1.0/1000 + 1.0/500)
	if got := d.Drift([]float64{80, 20, 0}, 1000); math.Abs(got-want) > 1e-9 {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSmallSamplesOfOnePopulationHardlyDrift(t *testing.T) {
	const bins, rows, trials = 50, 1000, 200
	rng := rand.New(rand.NewPCG(1, 2))
	d := metric.Distribution{Shares: slices.Repeat([]float32{1.0 / bins}, bins), Rows: math.MaxInt32}
	var mean float64
	for range trials {
		counts := make([]float64, bins)
		for range rows {
			counts[rng.IntN(bins)]++
		}
		mean += d.Drift(counts, rows) / trials
	}
	if mean > 0.01 {
		t.Errorf("the mean drift is %v; uncorrected it would be 0.049", mean)
	}
}

func TestAFlagsValuesHaveBinsOfTheirOwn(t *testing.T) {
	for _, common := range []float32{0, 1} {
		values := append(slices.Repeat([]float32{common}, 98), 1-common, fraud.Missing())
		d := metric.Distribution{Cuts: metric.Cuts(values, []float64{0.25, 0.5, 0.75})}
		if bins := []int{d.OfNumber(0), d.OfNumber(1), d.OfNumber(fraud.Missing())}; bins[0] >= bins[1] || bins[1] >= bins[2] {
			t.Errorf("mostly %v: the cuts %v give the bins %v", common, d.Cuts, bins)
		}
	}
	if cuts := metric.Cuts([]float32{math.MaxFloat32}, []float64{0.25, 0.5}); !slices.Equal(cuts, []float32{math.MaxFloat32}) {
		t.Errorf("the largest number gives the cuts %v", cuts)
	}
}
