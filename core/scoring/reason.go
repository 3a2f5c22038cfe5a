package scoring

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/metric"
)

const mostReasons = 3

// Explain returns the score and the reasons of a table's one row, and tells no watcher. It fails
// if the row loses any scorer.
func (s *Scorer) Explain(ctx context.Context, table *fraud.Table) (score float32, reasons []fraud.Reason, err error) {
	rows, err := s.Encode(table)
	if err != nil {
		return 0, nil, err
	}
	scores, routes, err := s.Probabilities(Unwatched(ctx), rows)
	if err != nil {
		return 0, nil, err
	}
	all, err := s.explain(ctx, rows, scores, routes)
	if err != nil {
		return 0, nil, err
	}
	return scores.Fraud(0), all[0], whole(routes)
}

// explain scores each row again with one input at a time left out, and adds what the
// scorer itself has to say.
func (s *Scorer) explain(ctx context.Context, rows fraud.Rows, scores fraud.Scores, routes []*Route) ([][]fraud.Reason, error) {
	const valuesAtOnce = 1 << 20
	ctx, each := Unwatched(ctx), len(s.slots)+1
	step := max(valuesAtOnce/max(each*(rows.Width+rows.TextWidth), 1), 1)
	reasons := make([][]fraud.Reason, 0, rows.N)
	for from := 0; from < rows.N; from += step {
		to := min(from+step, rows.N)
		variants := s.leaveOneOut(rows.Slice(from, to))
		without, ways := fraud.NewScores(variants.N, scores.Classes), make([]*Route, variants.N)
		if err := s.forReasons.score(ctx, variants, without, ways); err != nil {
			return nil, err
		}
		for i := range to - from {
			row, scored := from+i, len(routes[from+i].Lost)
			for _, way := range ways[i*each:][:each] {
				routes[row] = routes[row].losing(way.Err, way.Lost...)
			}
			var moved []fraud.Reason
			if len(routes[row].Lost) == scored { // else the effects would be those of the loss
				moved = s.reasons(rows, row, s.leading(scores.Row(row)), without.Slice(i*each, (i+1)*each))
			}
			reasons = append(reasons, moved)
		}
		remarks, err := s.remarks(ctx, rows.Slice(from, to), routes[from:to])
		if err != nil {
			return nil, err
		}
		for i, said := range remarks {
			reasons[from+i] = append(reasons[from+i], said...)
		}
	}
	return reasons, nil
}

// leaveOneOut repeats each row once for each input, with that input erased, and once more whole.
func (s *Scorer) leaveOneOut(rows fraud.Rows) fraud.Rows {
	each := len(s.slots) + 1
	repeated := make([]int, rows.N*each)
	for i := range repeated {
		repeated[i] = i / each
	}
	variants := rows.Pick(repeated)
	for i := range variants.N {
		if input := i % each; input < len(s.slots) {
			s.slots[input].erase(variants, i)
		}
	}
	return variants
}

// reasons returns the inputs whose absence moves the odds of a class the most, from the
// scores of a row's variants.
func (s *Scorer) reasons(rows fraud.Rows, row, class int, without fraud.Scores) []fraud.Reason {
	whole := len(s.slots)
	base := classLogit(without.Row(whole), class)
	var found []fraud.Reason
	for i := range s.slots {
		slot := &s.slots[i]
		effect := float32(base - classLogit(without.Row(i), class))
		if effect == 0 || slot.isMissing(&rows, row) {
			continue
		}
		reason := fraud.Reason{Input: slot.Name, Number: fraud.Missing(), Effect: effect}
		if slot.takesText() {
			reason.Text = slot.text(rows, row)
		} else {
			reason.Number = rows.At(row, slot.at)
		}
		found = append(found, reason)
	}
	slices.SortStableFunc(found, func(a, b fraud.Reason) int {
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
