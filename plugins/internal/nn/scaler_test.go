package nn_test

import (
	"math"
	"testing"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/internal/nn"
	"github.com/fraudd/fraudd/plugins/internal/nn/kernel"
)

func column(value func(i int) float32) fraud.Rows {
	rows := fraud.NewRows(20_000, 1, 0)
	for i := range rows.Numbers {
		rows.Numbers[i] = value(i)
	}
	return rows
}

func scaled(s nn.Scaler, x float32) float64 {
	y := kernel.NewMatrix(1, 1)
	s.Apply(y, []float32{x})
	return float64(y.Row(0)[0])
}

func either(first bool, a, b float32) float32 {
	if first {
		return a
	}
	return b
}

func TestScalerKeepsUsualValuesApart(t *testing.T) {
	const huge = math.MaxFloat32
	for name, c := range map[string]struct {
		value     func(i int) float32
		low, high float32
	}{
		"even":             {func(i int) float32 { return float32(i % 101) }, 25, 75},
		"tiny":             {func(i int) float32 { return float32(i%101) * 1e-30 }, 25e-30, 75e-30},
		"far from 0":       {func(i int) float32 { return 1e9 + 64*float32(i%101) }, 1e9 + 64*25, 1e9 + 64*75},
		"huge outliers":    {func(i int) float32 { return either(i%23 == 0, huge, float32(i%101)) }, 25, 75},
		"huge throughout":  {func(i int) float32 { return (float32(i%101)/50 - 1) * huge }, -huge / 2, huge / 2},
		"flag":             {func(i int) float32 { return float32(i % 2) }, 0, 1},
		"flag raised once": {func(i int) float32 { return either(i == 4321, 1, 0) }, 0, 1},
		"mostly zero":      {func(i int) float32 { return either(i%37 < 10, float32(i%101*(i%101)), 0) }, 0, 2500},
		"mostly missing":   {func(i int) float32 { return either(i%100 == 1, float32(i%101), fraud.Missing()) }, 25, 75},
	} {
		t.Run(name, func(t *testing.T) {
			s := nn.FitScaler(column(c.value))
			if apart := scaled(s, c.high) - scaled(s, c.low); !(apart > 0.3 && apart < 0.7) {
				t.Errorf("%v and %v end up %v apart, want about 0.5", c.low, c.high, apart)
			}
			for _, x := range []float32{-huge, huge, 0, fraud.Missing()} {
				if y := scaled(s, x); !(math.Abs(y) <= kernel.SquashLimit) {
					t.Errorf("%v becomes %v", x, y)
				}
			}
		})
	}
}

func TestScalerSilencesColumnsThatNeverVaried(t *testing.T) {
	probes := []float32{7, -math.MaxFloat32, math.MaxFloat32, fraud.Missing()}
	for _, always := range probes {
		s := nn.FitScaler(column(func(int) float32 { return always }))
		for _, x := range probes {
			if y := scaled(s, x); y != 0 {
				t.Errorf("in a column that was always %v, %v becomes %v", always, x, y)
			}
		}
	}
}

func TestOnlyTellingGapsStandOut(t *testing.T) {
	for name, c := range map[string]struct {
		missing   func(i int) bool
		standsOut bool
	}{
		"never":           {func(int) bool { return false }, false},
		"always":          {func(int) bool { return true }, false},
		"in both classes": {func(i int) bool { return i%7 == 0 }, false},
		"more in frauds":  {func(i int) bool { return i%7 == 0 || i%200 == 0 }, true},
	} {
		rows := column(func(i int) float32 { return either(c.missing(i), fraud.Missing(), float32(i%13)) })
		labels := make([]int32, rows.N)
		for i := 0; i < rows.N; i += 100 {
			labels[i] = 1
		}
		s := nn.FitScaler(rows)
		s.ShowTellingGaps(fraud.Examples{Rows: rows, Labels: labels}, 2)
		if got := scaled(s, fraud.Missing()); (got < scaled(s, 0)) != c.standsOut {
			t.Errorf("missing %s: a gap becomes %v, and the lowest value %v", name, got, scaled(s, 0))
		}
	}
}
