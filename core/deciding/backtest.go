package deciding

import (
	"slices"
	"strings"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/metric"
	"github.com/fraudd/fraudd/core/scoring"
	"github.com/fraudd/fraudd/core/training"
)

// Backtest is what one or two configurations would have made of a log's labelled payments.
type Backtest struct {
	Payments int `json:"payments"`
	// Days counts those with a payment.
	Days   int   `json:"days"`
	Frauds Tally `json:"frauds"`
	// TopK is how many cards are looked into each day.
	TopK int   `json:"top_k"`
	New  *Side `json:"new"`
	// Old is nil, and Changes too, if there is nothing to compare with.
	Old     *Side    `json:"old,omitempty"`
	Changes []Change `json:"changes,omitempty"`
}

// Tally counts payments, and their money by currency, which is "" where they name none. A
// refund counts by its size.
type Tally struct {
	Payments int                `json:"payments"`
	Money    map[string]float64 `json:"money"`
}

func (t *Tally) add(tx *fraud.Transaction) {
	t.Payments++
	t.Money[strings.ToUpper(tx.Currency)] += max(tx.Amount, -tx.Amount)
}

// Side is how one configuration did, rules included. Any payment but a fraud is good.
type Side struct {
	FraudsStopped  Tally `json:"frauds_stopped"`
	FraudsReviewed Tally `json:"frauds_reviewed"`
	FraudsMissed   Tally `json:"frauds_missed"`
	GoodStopped    Tally `json:"good_stopped"`
	// GoodCustomersStopped counts the accounts behind GoodStopped.
	GoodCustomersStopped int `json:"good_customers_stopped"`
	Reviews              int `json:"reviews"`
	// PRAUC is 0 if there is no fraud.
	PRAUC         float64    `json:"pr_auc"`
	CardPrecision float64    `json:"card_precision"`
	Rules         []RuleHits `json:"rules"`

	decisions []fraud.Decision
}

// RuleHits counts the payments that a rule settled.
type RuleHits struct {
	Rule   string `json:"rule"`
	Hits   int    `json:"hits"`
	Frauds int    `json:"frauds"`
}

// Change counts the payments that the old configuration decides one way, and the new another.
type Change struct {
	From   fraud.Decision `json:"from"`
	To     fraud.Decision `json:"to"`
	Frauds int            `json:"frauds"`
	Good   int            `json:"good"`
}

// Conduct is what one configuration made of a log.
type Conduct struct {
	// Rules are listed even if they settled nothing.
	Rules []string
	Of    func(row int) fraud.Shadow
}

// Conduct is that of the judge which scored a whole log.
func (j *Judge) Conduct(scored *scoring.Batch) *Conduct {
	return &Conduct{j.Rules.Names(), func(row int) fraud.Shadow { return shadowOf(j.name, scored.Result(row)) }}
}

// NewBacktest judges the given rows of a log, which have labels. old may be nil.
func NewBacktest(log fraud.Log, data training.Data, rows []int, topK int, fresh, old *Conduct) *Backtest {
	b := &Backtest{Payments: len(rows), TopK: topK, Frauds: newTally()}
	labels, alerts, days := data.Table.Labels, make([]metric.Alert, len(rows)), make(map[int]bool)
	for i, row := range rows {
		t, isFraud := data.History.Times[row], int(labels.Of[row]) == len(labels.Classes)-1
		alerts[i] = metric.Alert{Day: 366*t.Year() + t.YearDay(), Outcome: metric.Outcome{Positive: isFraud, Weight: 1, Group: data.History.Accounts[row]}}
		if days[alerts[i].Day] = true; isFraud {
			entry := log.At(row)
			b.Frauds.add(&entry.Transaction)
		}
	}
	if b.Days, b.New = len(days), fresh.side(log, rows, alerts, topK); old == nil {
		return b
	}
	b.Old = old.side(log, rows, alerts, topK)
	for _, from := range fraud.ThreeClasses() {
		for _, to := range fraud.ThreeClasses() {
			change := Change{From: fraud.Decision(from), To: fraud.Decision(to)}
			for i, alert := range alerts {
				switch {
				case from == to || b.Old.decisions[i] != change.From || b.New.decisions[i] != change.To:
				case alert.Positive:
					change.Frauds++
				default:
					change.Good++
				}
			}
			if change.Frauds+change.Good > 0 {
				b.Changes = append(b.Changes, change)
			}
		}
	}
	return b
}

func newTally() Tally { return Tally{Money: make(map[string]float64)} }

// ruledRank lifts or sinks a payment that a rule settles past all that only have a score.
var ruledRank = map[fraud.Decision]float32{fraud.Legitimate: -2, fraud.Review: 2, fraud.Fraudulent: 4}

// side gives the alerts its scores.
func (c *Conduct) side(log fraud.Log, rows []int, alerts []metric.Alert, topK int) *Side {
	s := &Side{FraudsStopped: newTally(), FraudsReviewed: newTally(), FraudsMissed: newTally(), GoodStopped: newTally(), Rules: []RuleHits{}}
	rules, stopped, outcomes := slices.Clone(c.Rules), make(map[int]bool), make([]metric.Outcome, len(rows))
	for _, rule := range rules {
		s.Rules = append(s.Rules, RuleHits{Rule: rule})
	}
	ofFrauds := map[fraud.Decision]*Tally{fraud.Fraudulent: &s.FraudsStopped, fraud.Review: &s.FraudsReviewed, fraud.Legitimate: &s.FraudsMissed}
	for i, row := range rows {
		r, alert := c.Of(row), &alerts[i]
		if alert.Score = r.Score; fraud.IsMissing(r.Score) {
			alert.Score = 0
		}
		outcomes[i], s.decisions = alert.Outcome, append(s.decisions, r.Decision)
		if r.Rule != "" {
			if !slices.Contains(rules, r.Rule) {
				rules, s.Rules = append(rules, r.Rule), append(s.Rules, RuleHits{Rule: r.Rule})
			}
			hits := &s.Rules[slices.Index(rules, r.Rule)]
			if hits.Hits++; alert.Positive {
				hits.Frauds++
			}
			alert.Score += ruledRank[r.Decision]
		}
		if r.Decision == fraud.Review {
			s.Reviews++
		}
		if alert.Positive {
			entry := log.At(row)
			ofFrauds[r.Decision].add(&entry.Transaction)
		} else if r.Decision == fraud.Fraudulent {
			entry := log.At(row)
			s.GoodStopped.add(&entry.Transaction)
			stopped[alert.Group] = true
		}
	}
	s.GoodCustomersStopped, s.CardPrecision = len(stopped), metric.CardPrecision(alerts, topK)
	if slices.ContainsFunc(outcomes, func(o metric.Outcome) bool { return o.Positive }) {
		s.PRAUC = metric.Rank(outcomes).PRAUC()
	}
	return s
}
