package report_test

import (
	"strings"
	"testing"

	"github.com/fraudd/fraudd/adapters/report"
	"github.com/fraudd/fraudd/core/deciding"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/metric"
)

func TestBacktest(t *testing.T) {
	b := &deciding.Backtest{Payments: 90, Days: 2, TopK: 5, Frauds: metric.Tally{Payments: 3}, New: &deciding.Side{
		FraudsStopped: metric.Tally{Payments: 2, Money: map[string]float64{"EUR": 12.5}}, Reviews: 3, Rules: []deciding.RuleHits{{Rule: "large", Hits: 4, Frauds: 1}},
	}}
	wantLines := func(lines ...string) {
		t.Helper()
		var out strings.Builder
		if err := report.Backtest(&out, b); err != nil {
			t.Fatal(err)
		}
		got := strings.Join(strings.Fields(strings.ReplaceAll(out.String(), "\n", " | ")), " ")
		for _, line := range lines {
			if !strings.Contains(got, line+" |") {
				t.Errorf("there is no %q in\n%s", line, &out)
			}
		}
	}
	wantLines("on 90 payments with 3 frauds over 2 days:", "frauds stopped 2 | money EUR 12.50", "reviews a day 1.5", "large 4 1")
	b.Old = &deciding.Side{FraudsStopped: metric.Tally{Payments: 3, Money: map[string]float64{"\x1b[2J": 7}}}
	wantLines("frauds stopped 2 3 -1", `money \x1b[2J 0.00 7.00 -7.00 | money EUR 12.50 0.00 +12.50`, "No decision would change.")
	b.Changes = []deciding.Change{{From: fraud.Fraudulent, To: fraud.Review, Frauds: 1, Good: 2}}
	wantLines("was becomes frauds good payments | fraudulent review 1 2")
}
