package fraud

import (
	"cmp"
	"math"
)

// IsOpenReview reports whether the payment waits for a person: fraudd sent it to review, and no
// label has settled it. An imported decision is history, and waits for nobody.
func (r *Record) IsOpenReview() bool {
	if r.Outcome == nil || r.Outcome.Decision != Review || r.Outcome.isImported() {
		return false
	}
	return len(r.Labels) == 0 || r.Labels[len(r.Labels)-1].Class == Review
}

// isImported does not go by the evidence, which is often left out. fraudd's own decisions have
// a score, or say why they do not.
func (o *Outcome) isImported() bool {
	return len(o.Probabilities) == 0 && len(o.Degraded) == 0 && o.Rule == ""
}

// ExpectedLoss is score × |amount|. With no score, all of the amount is at stake.
func (r *Record) ExpectedLoss() float64 {
	score := float32(1)
	if o := r.Outcome; o != nil && len(o.Probabilities) > 0 {
		if p := o.Probabilities[len(o.Probabilities)-1]; !IsMissing(p) {
			score = p
		}
	}
	return math.Abs(float64(score) * r.Amount)
}

// Rank is a payment's place in the review queue.
type Rank struct {
	Loss float64
	Position
}

// Rank returns the place that the record has while it is an open review.
func (r *Record) Rank() Rank { return Rank{r.ExpectedLoss(), r.Position()} }

// Compare puts the highest loss first, and of equal ones the oldest payment.
func (r Rank) Compare(other Rank) int {
	return cmp.Or(cmp.Compare(other.Loss, r.Loss), cmp.Compare(r.Time, other.Time), cmp.Compare(r.Received, other.Received))
}
