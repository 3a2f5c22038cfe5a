package fraud_test

import (
	"testing"

	"github.com/fraudd/fraudd/core/fraud"
)

func TestWhichPaymentsAreOpenReviewsAndTheirLosses(t *testing.T) {
	const good, unsure, bad = fraud.Legitimate, fraud.Review, fraud.Fraudulent
	scored := &fraud.Outcome{Decision: unsure, Probabilities: []float32{0.75, 0.25}}
	for name, c := range map[string]struct {
		outcome *fraud.Outcome
		labels  []fraud.Label
		open    bool
		loss    float64
	}{
		"scored":          {scored, nil, true, 20},
		"three classes":   {&fraud.Outcome{Decision: unsure, Probabilities: []float32{0.125, 0.75, 0.125}}, nil, true, 10},
		"scorer lost":     {&fraud.Outcome{Decision: unsure, Degraded: []string{"a"}}, nil, true, 80},
		"rule alone":      {&fraud.Outcome{Decision: unsure, Rule: "r"}, nil, true, 80},
		"still in doubt":  {scored, []fraud.Label{{Class: unsure}}, true, 20},
		"opened again":    {scored, []fraud.Label{{Class: bad}, {Class: unsure}}, true, 20},
		"settled":         {scored, []fraud.Label{{Class: unsure}, {Class: good}}, false, 20},
		"stopped at once": {&fraud.Outcome{Decision: bad, Probabilities: []float32{0, 1}}, []fraud.Label{{Class: unsure}}, false, 80},
		"imported":        {&fraud.Outcome{Decision: unsure}, nil, false, 80},
		"undecided":       {nil, nil, false, 80},
	} {
		r := fraud.Record{Transaction: fraud.Transaction{Amount: -80}, Outcome: c.outcome, Labels: c.labels}
		if open, loss := r.IsOpenReview(), r.ExpectedLoss(); open != c.open || loss != c.loss {
			t.Errorf("%s: open is %t and the loss %v, want %t and %v", name, open, loss, c.open, c.loss)
		}
	}
}
