package porttest

import (
	"fmt"
	"math/rand/v2"

	"github.com/fraudd/fraudd/core/fraud"
)

// stages are the samples of an ensemble, whose numbers are its stages' probabilities.
type stages struct{ fraud.Chain }

func (s stages) checkLayout(layout fraud.Layout) error {
	if want := s.Layout(layout.Classes); !layout.Equal(want) {
		return fmt.Errorf("its inputs are %q, but an ensemble's are the stages of its chain, %q", append(layout.Numbers, layout.Texts...), want.Numbers)
	}
	return layout.Check()
}

func (stages) rows(n int, layout fraud.Layout) fraud.Rows {
	random := rand.New(rand.NewPCG(1, 1))
	rows := fraud.NewRows(n, len(layout.Numbers), 0)
	for i := range rows.Numbers {
		rows.Numbers[i] = random.Float32()
	}
	return rows
}

func (stages) extremes() []float32 { return []float32{0, 1} }

// job has stages that are each mostly right.
func (s stages) job(classes fraud.Classes) fraud.Job {
	layout, n := s.Layout(classes), len(s.Stages())
	return newJob(layout, func(row []float32, class int, random *rand.Rand) {
		for j := range row {
			row[j] = 0.2 * random.Float32()
			// The first n numbers are for the last class, and any others for review.
			if class == len(classes)-1-j/n {
				row[j] += 0.6
			}
		}
	})
}
