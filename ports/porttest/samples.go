package porttest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
)

// samples are the data that suit one kind of scorer.
type samples interface {
	checkLayout(layout fraud.Layout) error
	// rows are ones that any such scorer should accept.
	rows(n int, layout fraud.Layout) fraud.Rows
	// extremes are the oddest numbers that it can meet.
	extremes() []float32
	// job is one that any such trainer should learn.
	job(classes fraud.Classes) fraud.Job
}

// features are the samples of an ordinary scorer.
type features struct{}

func (features) checkLayout(layout fraud.Layout) error { return layout.Check() }

// rows have positive numbers of many sizes, and short texts.
func (features) rows(n int, layout fraud.Layout) fraud.Rows {
	random := rand.New(rand.NewPCG(1, 1))
	rows := fraud.NewRows(n, len(layout.Numbers), len(layout.Texts))
	for i := range rows.Numbers {
		rows.Numbers[i] = float32(math.Exp(2 * random.NormFloat64()))
	}
	for i := range rows.Texts {
		rows.Texts[i] = fmt.Sprint("text", random.IntN(5))
	}
	return rows
}

func (features) extremes() []float32 { return []float32{0, -1, math.MaxFloat32, -math.MaxFloat32} }

// job has the first class around the origin, and each other far out along its own axes.
func (features) job(classes fraud.Classes) fraud.Job {
	layout := fraud.Layout{Numbers: []string{"a", "b", "c", "d", "e"}, Classes: classes}
	return newJob(layout, func(row []float32, class int, random *rand.Rand) {
		for j := range row {
			row[j] = float32(random.NormFloat64())
		}
		if class > 0 {
			row[2*class-2] += 5
			row[2*class-1] += 5
		}
	})
}

// newJob has fill draw each row. Most are of the first class.
func newJob(layout fraud.Layout, fill func(row []float32, class int, random *rand.Rand)) fraud.Job {
	random := rand.New(rand.NewPCG(2, 2))
	examples := func(n int) fraud.Examples {
		e := fraud.Examples{Rows: fraud.NewRows(n, len(layout.Numbers), 0), Labels: make([]int32, n)}
		for i := range n {
			if class := i % 8; class < len(layout.Classes) {
				e.Labels[i] = int32(class)
			}
			fill(e.Rows.Row(i), int(e.Labels[i]), random)
		}
		return e
	}
	return fraud.Job{Layout: layout, Train: examples(800), Validation: examples(240), Seed: 7, LegitWeight: 1}
}

func sameBits(a, b []float32) bool {
	return slices.EqualFunc(a, b, func(x, y float32) bool { return math.Float32bits(x) == math.Float32bits(y) })
}

func sameRows(a, b fraud.Rows) bool {
	return sameBits(a.Numbers, b.Numbers) && slices.Equal(a.Texts, b.Texts)
}
