package kestrel_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/kestrel"
	"github.com/fraudd/fraudd/plugins/sdk"
)

// newJob returns n training rows and half as many for validation. Draw fills in
// row i and returns its class.
func newJob(n, inputs, classes int, draw func(random *rand.Rand, i int, row []float32) int) sdk.Job {
	random := rand.New(rand.NewPCG(7, 7))
	examples := func(n int) sdk.Examples {
		e := sdk.Examples{Rows: fraud.NewRows(n, inputs, 0), Labels: make([]int32, n)}
		for i := range n {
			e.Labels[i] = int32(draw(random, i, e.Rows.Row(i)))
		}
		return e
	}
	return sdk.Job{
		Layout:      sdk.Layout{Numbers: names("x", inputs), Classes: names("class", classes)},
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

// clusters returns a job in which each class raises its own share of the inputs.
func clusters(n, inputs, classes int) sdk.Job {
	return newJob(n, inputs, classes, func(random *rand.Rand, i int, row []float32) int {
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

func train(tb testing.TB, net *kestrel.Net, job sdk.Job) sdk.Fit {
	tb.Helper()
	fit, err := net.Train(tb.Context(), job, func(sdk.Progress) {})
	if err != nil {
		tb.Fatal(err)
	}
	return fit
}

func load(tb testing.TB, fit sdk.Fit) *kestrel.Net {
	tb.Helper()
	net := kestrel.New()
	if err := net.Load(fit); err != nil {
		tb.Fatal(err)
	}
	return net
}

// brief returns the plugin, set to train for a moment.
func brief() *kestrel.Net {
	net := kestrel.New()
	net.Epochs, net.BatchSize = 20, 32
	return net
}

// score fails the test unless the scores are probabilities.
func score(tb testing.TB, fit sdk.Fit, rows sdk.Rows) sdk.Scores {
	tb.Helper()
	out := fraud.NewScores(rows.N, len(fit.Layout.Classes))
	if err := cmp.Or(load(tb, fit).Score(tb.Context(), rows, out), out.Check()); err != nil {
		tb.Fatal(err)
	}
	return out
}

func accuracy(tb testing.TB, fit sdk.Fit, examples sdk.Examples) float64 {
	tb.Helper()
	scores, right := score(tb, fit, examples.Rows), 0.0
	for i, label := range examples.Labels {
		if scores.Row(i)[label] == slices.Max(scores.Row(i)) {
			right++
		}
	}
	return right / float64(examples.Rows.N)
}
