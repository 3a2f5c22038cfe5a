package scoring

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/metric"
)

// Reason is an input that moved a row's score, a rule that fired, or a branch of the
// scorer. Only one of those three names is set.
type Reason struct {
	Input, Rule, Branch string
	// Number is the value of the branch or input. It is missing for an input of text,
	// whose value is Text. That is "" for a word outside the vocabulary. For a rule,
	// Text is its conditions.
	Number float32
	Text   string
	// Effect is how much higher the score is, in log-odds, than without the input.
	Effect float32
}

const mostReasons = 3

// explain scores each row again with one input at a time left out, and adds what the
// scorer itself has to say.
func (s *Scorer) explain(ctx context.Context, rows fraud.Rows, scores fraud.Scores, routes []*Route) ([][]Reason, error) {
	const valuesAtOnce = 1 << 20
	inputs := len(s.slots)
	step := max(valuesAtOnce/max(inputs*(rows.Width+rows.TextWidth), 1), 1)
	reasons := make([][]Reason, 0, rows.N)
	for from := 0; from < rows.N; from += step {
		to := min(from+step, rows.N)
		variants := s.leaveOneOut(rows.Slice(from, to))
		without := fraud.NewScores(variants.N, scores.Classes)
		if err := s.score(ctx, variants, without, make([]*Route, variants.N)); err != nil {
			return nil, err
		}
		remarks, err := s.remarks(ctx, rows.Slice(from, to), routes[from:to])
		if err != nil {
			return nil, err
		}
		for i, said := range remarks {
			moved := s.reasons(rows, from+i, scores.Row(from+i), without.Slice(i*inputs, (i+1)*inputs))
			reasons = append(reasons, append(moved, said...))
		}
	}
	return reasons, nil
}

// leaveOneOut repeats each row once for each input, with that input erased or zeroed.
func (s *Scorer) leaveOneOut(rows fraud.Rows) fraud.Rows {
	inputs := len(s.slots)
	repeated := make([]int, rows.N*inputs)
	for i := range repeated {
		repeated[i] = i / inputs
	}
	variants := rows.Pick(repeated)
	zeroed := make([]bool, inputs)
	for _, input := range s.zeroed {
		zeroed[s.find(input).slots[0]] = true
	}
	for i := range variants.N {
		if slot := &s.slots[i%inputs]; zeroed[i%inputs] {
			variants.Row(i)[slot.at] = 0
		} else {
			slot.erase(variants, i)
		}
	}
	return variants
}

// reasons returns the inputs whose absence would move a row's score the most.
func (s *Scorer) reasons(rows fraud.Rows, row int, with []float32, without fraud.Scores) []Reason {
	class := s.leading(with)
	base := classLogit(with, class)
	var found []Reason
	for i := range s.slots {
		slot := &s.slots[i]
		effect := float32(base - classLogit(without.Row(i), class))
		if effect == 0 || slot.isMissing(rows, row) {
			continue
		}
		reason := Reason{Input: slot.Name, Number: fraud.Missing(), Effect: effect}
		if slot.takesText() {
			reason.Text = slot.text(rows, row)
		} else {
			reason.Number = rows.At(row, slot.at)
		}
		found = append(found, reason)
	}
	slices.SortStableFunc(found, func(a, b Reason) int {
		return cmp.Compare(math.Abs(float64(b.Effect)), math.Abs(float64(a.Effect)))
	})
	return slices.Clone(found[:min(len(found), mostReasons)])
}

// classLogit returns the log-odds of one class against all the others.
func classLogit(p []float32, class int) float64 {
	var others float32
	for other, x := range p {
		if other != class {
			others += x
		}
	}
	return metric.Logit(p[class], others)
}
