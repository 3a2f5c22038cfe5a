package scoring

import (
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/policy"
)

// Result is the answer for one row. It is valid until its batch is used again.
type Result struct {
	// Score is the probability of fraud, or for a plain classifier of Decision. It is
	// missing, and Probabilities is nil, for a payment that could not be scored.
	Score         float32
	Probabilities []float32
	// Decision is the likeliest class for a plain classifier.
	Decision fraud.Decision
	// Stage names the scorer that settled the row, and Rule any rule that overruled it.
	Stage, Rule string
	// Reasons has that rule, and the others if the request asked for them.
	Reasons []fraud.Reason
	// Degraded names the scorers that the row had to do without.
	Degraded []string
}

// ResultOf returns the result that an outcome was made from, and the classes of its probabilities.
func ResultOf(o *fraud.Outcome) (Result, fraud.Classes) {
	r := Result{Score: fraud.Missing(), Probabilities: o.Probabilities, Decision: o.Decision, Stage: o.Stage, Rule: o.Rule, Reasons: o.Reasons, Degraded: o.Degraded}
	switch len(o.Probabilities) {
	case len(twoClasses):
		r.Score = o.Probabilities[1]
		return r, twoClasses
	case len(threeClasses):
		r.Score = o.Probabilities[2]
		return r, threeClasses
	}
	return r, nil
}

var twoClasses, threeClasses = fraud.TwoClasses(), fraud.ThreeClasses()

// Result returns the answer for row i of a scored batch.
func (b *Batch) Result(i int) Result {
	r := b.modelResult(i)
	if b.book != nil {
		b.overrule(i, &r)
	}
	return r
}

func (b *Batch) modelResult(i int) Result {
	p, route := b.scores.Row(i), b.routes[i]
	if fraud.IsMissing(p[0]) {
		return Result{Score: p[0], Decision: b.onFailure, Degraded: route.Lost}
	}
	leading := b.scorer.leading(p)
	r := Result{Score: p[leading], Probabilities: p, Decision: fraud.Decision(b.scorer.Classes[leading]), Stage: route.Stage, Degraded: route.Lost}
	if b.scorer.Thresholds != nil {
		r.Decision = b.thresholds.Decide(p)
	}
	if route.Doubtful {
		r.Decision = policy.Stricter(r.Decision, b.onFailure)
	}
	if b.reasons != nil {
		r.Reasons = b.reasons[i]
	}
	return r
}

// Missing names the inputs that training always had and row i lacks.
func (b *Batch) Missing(i int) []string { return b.MissingIn(i, i+1) }

// MissingIn is Missing for any of a range of rows.
func (b *Batch) MissingIn(from, to int) (names []string) {
	for s := range b.scorer.slots {
		slot := &b.scorer.slots[s]
		for i := from; i < to && !slot.Optional; i++ {
			if slot.isMissing(&b.rows, i) {
				names = append(names, slot.Name)
				break
			}
		}
	}
	return names
}
