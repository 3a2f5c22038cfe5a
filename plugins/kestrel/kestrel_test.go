package kestrel_test

import (
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/kestrel"
	"github.com/fraudd/fraudd/plugins/sdk"
	"github.com/fraudd/fraudd/plugins/sdk/sdktest"
)

func TestContract(t *testing.T) {
	sdktest.Run(t, func() sdk.Scorer { return kestrel.New() })
}

func TestRowScoresTheSameInAnyBatch(t *testing.T) {
	job := clusters(400, 14, 3)
	fit, rows := train(t, brief(), job), job.Train.Rows
	want, net := score(t, fit, rows), load(t, fit)
	var wg sync.WaitGroup
	for _, size := range []int{1, 2, 7, 16, 47, 145} {
		wg.Go(func() {
			got := fraud.NewScores(rows.N, 3)
			for from := 0; from < rows.N; from += size {
				to := min(from+size, rows.N)
				if err := net.Score(t.Context(), rows.Slice(from, to), got.Slice(from, to)); err != nil {
					t.Error(err)
				}
			}
			if !slices.Equal(got.P, want.P) {
				t.Errorf("batches of %d give other scores", size)
			}
		})
	}
	wg.Wait()
}

func TestScoreDoesNotAllocate(t *testing.T) {
	job := clusters(100, 14, 3)
	net, ctx, out := load(t, train(t, brief(), job)), t.Context(), fraud.NewScores(100, 3)
	score := func() {
		if err := net.Score(ctx, job.Train.Rows, out); err != nil {
			t.Fatal(err)
		}
	}
	// The race detector empties pools at random, so the best of several runs counts.
	fewest := math.Inf(1)
	for range 20 {
		fewest = min(fewest, testing.AllocsPerRun(1, score))
	}
	if fewest > 0 {
		t.Errorf("Score allocates %v times", fewest)
	}
}

func TestScoreRefusesWhatItCannotScore(t *testing.T) {
	loaded := load(t, train(t, brief(), clusters(30, 4, 3)))
	for want, err := range map[string]error{
		"no model is loaded": kestrel.New().Score(t.Context(), fraud.NewRows(1, 4, 0), fraud.NewScores(1, 3)),
		"not 5 and 3":        loaded.Score(t.Context(), fraud.NewRows(1, 5, 0), fraud.NewScores(1, 3)),
		"not 4 and 2":        loaded.Score(t.Context(), fraud.NewRows(1, 4, 0), fraud.NewScores(1, 2)),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestValidateNamesEveryBadSetting(t *testing.T) {
	if problems := kestrel.New().Validate(); problems != nil {
		t.Errorf("the defaults: %v", problems)
	}
	bad := kestrel.Settings{Hidden: []int{8, 0, 1 << 20}, Epochs: -1, WeightDecay: -1, InputNoise: -1, InputDropout: 1}
	var got []string
	for _, problem := range bad.Validate() {
		got = append(got, problem.Path)
	}
	want := []string{"hidden.1", "hidden.2", "epochs", "batch_size", "learning_rate", "weight_decay", "input_noise", "input_dropout"}
	if !slices.Equal(got, want) {
		t.Errorf("got objections to %q, want %q", got, want)
	}
}
