package training

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/metric"
	"github.com/fraudd/fraudd/core/rule"
	"github.com/fraudd/fraudd/ports"
)

// book names the rules of a run's fit, and measures them with the scorer that serves it.
func (p *Plan) book(ctx context.Context, r *run, scorer ports.Scorer) (*rule.Book, error) {
	set := r.fit.Rules
	book := &rule.Book{Alpha: set.Alpha, Rules: make([]rule.Rule, len(set.Rules))}
	for i, learned := range set.Rules {
		book.Rules[i] = rule.Rule{Name: fmt.Sprint("learned_", i+1), Confidence: learned.Confidence}
		for _, c := range learned.When {
			book.Rules[i].Conditions = append(book.Rules[i].Conditions, p.named(c, r.train))
		}
		book.Quality.Simplicity += float64(len(book.Rules[i].Inputs())) / float64(len(set.Rules))
	}

	var rows []int
	book.Quality.MeasuredOn, rows = p.rowsToJudge(r)
	return book, p.measure(ctx, book, scorer, rows)
}

// rowsToJudge returns the rows, with frauds among them, that a run knows least of.
func (p *Plan) rowsToJudge(r *run) (part string, rows []int) {
	hasFrauds := func(rows []int) bool { return countClasses(rows, p.Labels)[len(p.Labels.Classes)-1] > 0 }
	switch {
	case len(r.heldOut) > 0 && hasFrauds(p.Split.Test):
		return "test", p.Split.Test
	case hasFrauds(r.validation):
		return "validation", r.validation
	}
	return "training", r.train
}

// named gives a condition its input's name, and places its cut among the given rows.
func (p *Plan) named(c fraud.Condition, rows []int) rule.Condition {
	named := rule.Condition{Above: c.Above, Cut: c.Cut}
	in, word := p.Schema.InputAt(c.Column)
	if named.Input = in.Name; len(in.Vocabulary) > 0 {
		named.Word = &rule.Word{Text: in.Vocabulary[word], ZeroIfMissing: slices.Contains(in.Vocabulary, "")}
		return named
	}
	var known []float64
	for _, row := range rows {
		if x := p.Rows.At(row, c.Column); !fraud.IsMissing(x) {
			known = append(known, float64(x))
		}
	}
	if mean, deviation := stat.PopMeanStdDev(known, nil); deviation > 0 {
		named.Sigma = stat.StdScore(float64(c.Cut), mean, deviation)
	}
	return named
}

// measure fills in a book's figures. It fails if the scorer does not fire exactly the
// rules that the book would print.
func (p *Plan) measure(ctx context.Context, book *rule.Book, scorer ports.Scorer, rows []int) error {
	const atOnce = 1 << 14
	set := book.Set(p.Schema.Layout())
	each := make([]metric.Confusion, len(book.Rules))
	var together, agreement metric.Confusion
	for some := range slices.Chunk(rows, atOnce) {
		picked, remarks := p.Rows.Pick(some), make([]fraud.Remarks, len(some))
		if err := scorer.Explain(ctx, picked, remarks); err != nil {
			return err
		}
		truth := p.scored(some, fraud.Scores{})
		for i, said := range remarks {
			if err := set.Verify(picked.Row(i), said); err != nil {
				return err
			}
			isFraud, weight := int(truth.labels[i]) == len(truth.classes)-1, truth.weight(i)
			for k := range each {
				each[k].Add(slices.Contains(said.Fired, k), isFraud, weight)
			}
			together.Add(len(said.Fired) > 0, isFraud, weight)
			agreement.Add(len(said.Fired) > 0, said.Branch(fraud.NetworkBranch) >= 0.5, weight)
		}
	}

	for k, c := range each {
		book.Rules[k].Precision, book.Rules[k].Recall = c.Precision(), c.Recall()
	}
	q := &book.Quality
	q.Rows, q.Frauds, q.LegitWeight = len(rows), int(together.Caught+together.Missed), p.origin.LegitWeight
	q.Precision, q.Coverage, q.F1 = together.Precision(), together.Recall(), together.F(1)
	q.Fidelity = agreement.Accuracy()
	agreement.Cleared = 0
	q.FlaggedFidelity = agreement.Accuracy()
	return nil
}
