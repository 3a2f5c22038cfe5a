// Package classifiertest has the data and the checks that the tests of every network use.
package classifiertest

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/fraudd/fraudd/core/fraud"
)

// NewJob returns n training rows and half as many for validation. Draw fills in
// row i and returns its class.
func NewJob(n, inputs, classes int, draw func(random *rand.Rand, i int, row []float32) int) fraud.Job {
	random := rand.New(rand.NewPCG(7, 7))
	examples := func(n int) fraud.Examples {
		e := fraud.Examples{Rows: fraud.NewRows(n, inputs, 0), Labels: make([]int32, n)}
		for i := range n {
			e.Labels[i] = int32(draw(random, i, e.Rows.Row(i)))
		}
		return e
	}
	return fraud.Job{
		Layout:      fraud.Layout{Numbers: names("x", inputs), Classes: names("class", classes)},
		Train:       examples(n),
		Validation:  examples(n / 2),
		Seed:        1,
		LegitWeight: 1,
	}
}

func names(prefix string, n int) []string {
	all := make([]string, n)
	for i := range all {
		all[i] = fmt.Sprint(prefix, i)
	}
	return all
}

// Clusters returns a job in which each class raises its own share of the inputs.
func Clusters(n, inputs, classes int) fraud.Job {
	return NewJob(n, inputs, classes, func(random *rand.Rand, i int, row []float32) int {
		class := i % classes
		for j := range row {
			row[j] = float32(random.NormFloat64())
			if j%classes == class {
				row[j] += 4
			}
		}
		return class
	})
}

// WithCopies returns the job with so many made rows, which copy its frauds in turn.
func WithCopies(job fraud.Job, made int) fraud.Job {
	var picks, frauds []int
	for i, label := range job.Train.Labels {
		if picks = append(picks, i); int(label) == len(job.Layout.Classes)-1 {
			frauds = append(frauds, i)
		}
	}
	labels := slices.Clone(job.Train.Labels)
	for i := range made {
		row := frauds[i%len(frauds)]
		picks, labels = append(picks, row), append(labels, labels[row])
	}
	job.Train, job.MadeRows = fraud.Examples{Rows: job.Train.Rows.Pick(picks), Labels: labels}, made
	return job
}

// Model is a plugin that is built on a network.
type Model interface {
	Train(ctx context.Context, job fraud.Job, report func(fraud.Progress)) (fraud.Fit, error)
	Load(fit fraud.Fit) error
	Score(ctx context.Context, rows fraud.Rows, out fraud.Scores) error
}

// Train fails the test unless m gives a fit.
func Train(tb testing.TB, m Model, job fraud.Job) fraud.Fit {
	tb.Helper()
	fit, err := m.Train(tb.Context(), job, func(fraud.Progress) {})
	if err != nil {
		tb.Fatal(err)
	}
	return fit
}

// Score loads the fit into m, and fails the test unless the scores are probabilities.
func Score(tb testing.TB, m Model, fit fraud.Fit, rows fraud.Rows) fraud.Scores {
	tb.Helper()
	out := fraud.NewScores(rows.N, len(fit.Layout.Classes))
	if err := cmp.Or(m.Load(fit), m.Score(tb.Context(), rows, out), out.Check()); err != nil {
		tb.Fatal(err)
	}
	return out
}

// Accuracy returns the share of the examples whose own class the fit finds likeliest.
func Accuracy(tb testing.TB, m Model, fit fraud.Fit, examples fraud.Examples) float64 {
	tb.Helper()
	scores, right := Score(tb, m, fit, examples.Rows), 0.0
	for i, label := range examples.Labels {
		if scores.Row(i)[label] == slices.Max(scores.Row(i)) {
			right++
		}
	}
	return right / float64(examples.Rows.N)
}
