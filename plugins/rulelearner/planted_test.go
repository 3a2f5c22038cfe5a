package rulelearner_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/internal/classifier/classifiertest"
	"github.com/fraudd/fraudd/plugins/rulelearner"
	"github.com/fraudd/fraudd/plugins/sdk"
)

// plant returns a job whose frauds are the rows on which a rule fires, but for one in 20
// of those and one in 300 of the others. Column 0 is an amount, 1 is a flag, 2 is often
// missing, 3 is constant, and the rest are normal.
func plant(rows, inputs int, rules []fraud.Rule) sdk.Job {
	return aboutFraud(classifiertest.NewJob(rows, inputs, 2, func(random *rand.Rand, i int, row []float32) int {
		for j := range row {
			row[j] = float32(random.NormFloat64())
		}
		row[0], row[1], row[3] = float32(50*math.Exp(float64(row[0]))), float32(random.IntN(4)/3), 7
		if i%7 == 0 {
			row[2] = fraud.Missing()
		}
		fires := slices.ContainsFunc(rules, func(r fraud.Rule) bool { return r.Fires(row) })
		if fires && random.IntN(20) > 0 || !fires && random.IntN(300) == 0 {
			return 1
		}
		return 0
	}))
}

func above(column int, cut float32) fraud.Condition {
	return fraud.Condition{Column: column, Above: true, Cut: cut}
}
func below(column int, cut float32) fraud.Condition { return fraud.Condition{Column: column, Cut: cut} }
func when(conditions ...fraud.Condition) fraud.Rule { return fraud.Rule{When: conditions} }

// alike reports whether two rules have the same conditions, with cuts within a tenth.
func alike(got, want fraud.Rule) bool {
	return len(got.When) == len(want.When) && !slices.ContainsFunc(want.When, func(w fraud.Condition) bool {
		return !slices.ContainsFunc(got.When, func(g fraud.Condition) bool {
			return g.Column == w.Column && g.Above == w.Above && math.Abs(float64(g.Cut/w.Cut-1)) < 0.1
		})
	})
}

func TestRecoversPlantedRules(t *testing.T) {
	for name, c := range map[string]struct {
		rows, inputs, epochs int
		rules                []fraud.Rule
	}{
		"an amount, a flag and gaps": {6000, 20, 60, []fraud.Rule{when(above(0, 80), above(1, 0.5), below(2, 0.7))}},
		"a band":                     {6000, 20, 60, []fraud.Rule{when(above(4, 0.5), below(4, 1.2), below(9, -0.6))}},
		"two rules":                  {6000, 20, 60, []fraud.Rule{when(above(5, 1), below(6, -1)), when(above(0, 150), above(1, 0.5))}},
		"2,548 inputs":               {600, 2548, 20, []fraud.Rule{when(above(2000, 0.8), below(70, 0.6))}},
	} {
		t.Run(name, func(t *testing.T) {
			h := rulelearner.New()
			h.Hidden, h.Epochs, h.BatchSize, h.Annealing = []int{16}, c.epochs, min(c.rows/20, 128), 1
			got := classifiertest.Train(t, h, plant(c.rows, c.inputs, c.rules)).Rules.Rules
			for _, want := range c.rules {
				if len(got) != len(c.rules) || !slices.ContainsFunc(got, func(r fraud.Rule) bool { return alike(r, want) }) {
					t.Errorf("got %v, want %v", got, c.rules)
				}
			}
		})
	}
}
