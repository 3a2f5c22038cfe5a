package kestrel_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/fraudd/fraudd/plugins/internal/classifier/classifiertest"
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
			net, job := brief(), classifiertest.Clusters(c.rows, c.inputs, c.classes)
			net.Hidden = c.hidden
			if got := classifiertest.Accuracy(t, kestrel.New(), classifiertest.Train(t, net, job), job.Validation); got < 0.9 {
				t.Errorf("the accuracy is %v", got)
			}
		})
	}
}

func TestLearnsFromThirtyRows(t *testing.T) {
	job, unseen := classifiertest.Clusters(30, 6, 2), classifiertest.Clusters(400, 6, 2).Validation
	for name, validation := range map[string]sdk.Examples{
		"with validation rows": job.Validation,
		"with none":            {},
		"with one class":       {Rows: job.Validation.Rows.Slice(0, 1), Labels: job.Validation.Labels[:1]},
	} {
		job.Validation = validation
		if got := classifiertest.Accuracy(t, kestrel.New(), classifiertest.Train(t, kestrel.New(), job), unseen); got < 0.95 {
			t.Errorf("%s: the accuracy is %v", name, got)
		}
	}
}

// guesswork is a job with nothing to learn but its rows by heart.
func guesswork() sdk.Job {
	return classifiertest.NewJob(200, 10, 2, func(random *rand.Rand, i int, row []float32) int {
		for j := range row {
			row[j] = random.Float32()
		}
		return i % 2
	})
}

func meanLoss(t *testing.T, fit sdk.Fit, examples sdk.Examples) float64 {
	scores, sum := classifiertest.Score(t, kestrel.New(), fit, examples.Rows), 0.0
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
	if got := meanLoss(t, classifiertest.Train(t, kestrel.New(), job), unseen); got > 1.1*math.Ln2 {
		t.Errorf("the loss on unseen rows is %v, and a coin's is %v", got, math.Ln2)
	}
}
