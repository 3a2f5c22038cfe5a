package porttest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
)

// sampleRows returns rows that any scorer should accept: positive numbers of many
// sizes, and short texts.
func sampleRows(n int, layout fraud.Layout) fraud.Rows {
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

// sampleJob returns a job that any trainer should learn. Most rows are of the first
// class, around the origin, and each other class lies far out along its own axes.
func sampleJob(classes fraud.Classes) fraud.Job {
	layout := fraud.Layout{Numbers: []string{"a", "b", "c", "d", "e"}, Classes: classes}
	random := rand.New(rand.NewPCG(2, 2))
	examples := func(n int) fraud.Examples {
		e := fraud.Examples{Rows: fraud.NewRows(n, len(layout.Numbers), 0), Labels: make([]int32, n)}
		for i := range n {
			row := e.Rows.Row(i)
			for j := range row {
				row[j] = float32(random.NormFloat64())
			}
			if class := i % 8; class > 0 && class < len(classes) {
				e.Labels[i] = int32(class)
				row[2*class-2] += 5
				row[2*class-1] += 5
			}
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
