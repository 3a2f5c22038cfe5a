package rulelearner

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/internal/classifier/classifiertest"
)

func TestRefitAddsWhatADraftLacks(t *testing.T) {
	// Columns 1 to 3 are the words of a category, and fraud is a large column 0 with the first word.
	job := classifiertest.NewJob(2000, 4, 2, func(random *rand.Rand, i int, row []float32) int {
		if row[0], row[1+i%3] = float32(random.IntN(10)), 1; row[0] > 7 && row[1] == 1 {
			return 1
		}
		return 0
	})
	large := fraud.Condition{Above: true, Cut: 7.5}
	want := []fraud.Condition{large, {Column: 1, Above: true, Cut: 0.5}}
	for name, d := range map[string]draft{
		"no word":         {large},
		"two other words": {large, {Column: 2, Cut: 0.5}, {Column: 3, Cut: 0.5}},
	} {
		e := newEvidence(job, fraud.NewScores(job.Train.Rows.N, 2), rand.New(rand.NewPCG(1, 1)))
		rules, err := refit(t.Context(), []draft{d}, e, defaultLogic())
		if err != nil || len(rules) != 1 || !slices.Equal(rules[0].When, want) {
			t.Errorf("from %s: got %v and %v, want %v", name, rules, err, want)
		}
	}
}
