package kestrel_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/kestrel"
	"github.com/fraudd/fraudd/plugins/sdk"
)

func TestLearnsInAnyShape(t *testing.T) {
	for _, c := range []struct {
		rows, inputs, classes int
		hidden                []int
	}{
		{200, 1, 2, []int{8}},
		{200, 3, 3, nil},
		{200, 187, 5, []int{65, 33, 17}},
		{120, 2548, 6, []int{32, 16}},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			net, job := brief(), clusters(c.rows, c.inputs, c.classes)
			net.Hidden = c.hidden
			if got := accuracy(t, train(t, net, job), job.Validation); got < 0.9 {
				t.Errorf("the accuracy is %v", got)
			}
		})
	}
}

func TestLearnsFromThirtyRows(t *testing.T) {
	job, unseen := clusters(30, 6, 2), clusters(400, 6, 2).Validation
	for name, validation := range map[string]sdk.Examples{
		"with validation rows": job.Validation,
		"with none":            {},
		"with one class":       {Rows: job.Validation.Rows.Slice(0, 1), Labels: job.Validation.Labels[:1]},
	} {
		job.Validation = validation
		if got := accuracy(t, train(t, kestrel.New(), job), unseen); got < 0.95 {
			t.Errorf("%s: the accuracy is %v", name, got)
		}
	}
}

// The class is whether two inputs have the same sign, which no line separates.
func TestLearnsAmongAwkwardColumns(t *testing.T) {
	extremes := []float32{math.MaxFloat32, -math.MaxFloat32, fraud.Missing()}
	job := newJob(1500, 6, 2, func(random *rand.Rand, i int, row []float32) int {
		a, b := float32(random.NormFloat64()), float32(random.NormFloat64())
		copy(row, []float32{1e6 + 1e3*a, 1e-9 * b, 42, fraud.Missing(), 0, extremes[i%3]})
		if i%50 == 0 {
			row[0], row[4] = extremes[i%3], 1
		}
		if a*b > 0 {
			return 1
		}
		return 0
	})
	fit := train(t, brief(), job)
	if got := accuracy(t, fit, job.Validation); got < 0.9 {
		t.Errorf("the accuracy is %v", got)
	}
	for _, x := range extremes {
		score(t, fit, sdk.Rows{N: 1, Width: 6, Numbers: slices.Repeat([]float32{x}, 6)})
	}
}

// guesswork is a job with nothing to learn but its rows by heart.
func guesswork() sdk.Job {
	return newJob(200, 10, 2, func(random *rand.Rand, i int, row []float32) int {
		for j := range row {
			row[j] = random.Float32()
		}
		return i % 2
	})
}

func meanLoss(t *testing.T, fit sdk.Fit, examples sdk.Examples) float64 {
	scores, sum := score(t, fit, examples.Rows), 0.0
	for i, label := range examples.Labels {
		sum -= math.Log(float64(scores.Row(i)[label]))
	}
	return sum / float64(examples.Rows.N)
}

func TestKeepsTheBestEpoch(t *testing.T) {
	for _, epochs := range []int{0, 300} {
		net, job := kestrel.New(), guesswork()
		net.Epochs = epochs
		var losses []float64
		var last sdk.Progress
		fit, err := net.Train(t.Context(), job, func(p sdk.Progress) {
			losses, last = append(losses, p.Figures["validation_loss"]), p
		})
		if err != nil {
			t.Fatal(err)
		}
		if got, want := meanLoss(t, fit, job.Validation), slices.Min(losses); math.Abs(got-want) > 1e-5 {
			t.Errorf("epochs=%d: the fit's validation loss is %v, and the lowest was %v", epochs, got, want)
		}
		if stoppedEarly := last.Step < last.Steps; stoppedEarly != (epochs == 0) || last.Figures["loss"] <= 0 {
			t.Errorf("epochs=%d: it ended with %+v", epochs, last)
		}
	}
}

func TestDoesNotOverfitWithoutValidationRows(t *testing.T) {
	job := guesswork()
	unseen := job.Validation
	job.Validation = sdk.Examples{}
	if got := meanLoss(t, train(t, kestrel.New(), job), unseen); got > 1.1*math.Ln2 {
		t.Errorf("the loss on unseen rows is %v, and a coin's is %v", got, math.Ln2)
	}
}

func TestSeedDecidesTheFit(t *testing.T) {
	weights := func(seed uint64) []float32 {
		job := clusters(100, 5, 2)
		job.Seed = seed
		return train(t, brief(), job).Tensors[3].Floats
	}
	if first := weights(1); !slices.Equal(first, weights(1)) || slices.Equal(first, weights(2)) {
		t.Error("the weights should be the same for one seed, and differ for two")
	}
}

func TestDivergenceNamesTheRemedy(t *testing.T) {
	net := brief()
	net.LearningRate = 1e4
	_, err := net.Train(t.Context(), clusters(300, 5, 2), func(sdk.Progress) {})
	if err == nil || !strings.Contains(err.Error(), "diverged") || !strings.Contains(err.Error(), "lower learning_rate") {
		t.Errorf("got %v", err)
	}
}
