package rulelearner

import (
	"math"
	"testing"

	"github.com/fraudd/fraudd/core/fraud"
)

func TestCutsHaveFewDigitsAndAreNoValue(t *testing.T) {
	next := math.Nextafter32(1, 2)
	for _, c := range []struct {
		column                []float32
		inside, outside, want float32
		legitWeight           float64
	}{
		{[]float32{0, 1}, 1, 0, 0.5, 12},
		{[]float32{-3.2871, -3.1122}, -3.2871, -3.1122, -3.2, 1},
		{[]float32{1100, 1500, 1900}, 1100, 1900, 1300, 1},
		{[]float32{10, 17, 20}, 20, 10, 19, 9},
		{[]float32{-1, 0.9}, -1, 0.9, 0, 1},
		{[]float32{1, next}, next, 1, 1, 1},
	} {
		rows := fraud.Rows{N: len(c.column), Width: 1, Numbers: c.column}
		e := &evidence{rows: rows, legitWeight: c.legitWeight, sorted: map[fraud.Condition][]entry{}}
		if got := e.between(0, c.inside, c.outside); math.Float32bits(got) != math.Float32bits(c.want) {
			t.Errorf("between %v and %v: got %v, want %v", c.inside, c.outside, got, c.want)
		}
	}
}
