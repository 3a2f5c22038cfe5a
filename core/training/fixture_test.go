package training_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/scoring"
	"github.com/fraudd/fraudd/core/training"
	"github.com/fraudd/fraudd/ports/porttest"
)

const day = 24 * time.Hour

var (
	defaults = training.Options{Shares: training.Shares{0.7, 0.15, 0.15}, Seed: 1, LegitWeight: 1}
	newYear  = time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)
)

// table returns n rows, of which about one in ten is a fraud, with the probability
// σ(2·signal − 3.5).
func table(n int, seed uint64) *fraud.Table {
	rng := rand.New(rand.NewPCG(seed, 9))
	t := &fraud.Table{N: n, Labels: &fraud.Labels{Column: "label", Classes: fraud.TwoClasses(), Of: make([]int32, n)}}
	addNumbers(t, "signal", func(i int) float32 {
		x := rng.NormFloat64()
		if rng.Float64() < 1/(1+math.Exp(3.5-2*x)) {
			t.Labels.Of[i] = 1
		}
		return float32(x)
	})
	addNumbers(t, "noise", func(int) float32 { return rng.Float32() })
	return t
}

func addNumbers(t *fraud.Table, name string, value func(row int) float32) {
	column := fraud.Column{Name: name}
	for i := range t.N {
		column.Numbers = append(column.Numbers, value(i))
	}
	t.Columns = append(t.Columns, column)
}

func addText(t *fraud.Table, name string, value func(row int) string) {
	text := &fraud.Text{}
	for i := range t.N {
		if !slices.Contains(text.Values, value(i)) {
			text.Values = append(text.Values, value(i))
		}
		text.Codes = append(text.Codes, int32(slices.Index(text.Values, value(i))))
	}
	t.Columns = append(t.Columns, fraud.Column{Name: name, Text: text})
}

// timed makes a table a log's features, with its rows spread over some days, the
// latest first.
func timed(t *fraud.Table, days int) training.Data {
	history := &training.History{LabelDelay: 7 * day}
	for i := range t.N {
		history.Times = append(history.Times, newYear.Add(time.Duration(days)*day/time.Duration(t.N)*time.Duration(t.N-1-i)))
		history.Accounts = append(history.Accounts, i%50)
	}
	return training.Data{Table: t, History: history}
}

func prepare(t *testing.T, data training.Data, opts training.Options) *training.Plan {
	t.Helper()
	plan, err := training.Prepare(data, opts)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func fit(t *testing.T, data training.Data, opts training.Options) *training.Outcome {
	t.Helper()
	outcome, err := prepare(t, data, opts).Fit(t.Context(), porttest.Linear{}, func(float64) {})
	if err != nil {
		t.Fatal(err)
	}
	return outcome
}

func serve(t *testing.T, model *scoring.Model) *scoring.Scorer {
	t.Helper()
	port, err := porttest.Linear{}.Load(t.Context(), model.Fit())
	if err != nil {
		t.Fatal(err)
	}
	return scoring.NewScorer("linear", port, model)
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want %s", err, want)
	}
}
