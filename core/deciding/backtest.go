package deciding

import (
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/metric"
	"github.com/fraudd/fraudd/core/scoring"
	"github.com/fraudd/fraudd/core/training"
)

// Backtest is what one or two configurations would have made of a log's labelled payments.
type Backtest struct {
	Payments int `json:"payments"`
	// Days counts those with a payment.
	Days   int          `json:"days"`
	Frauds metric.Tally `json:"frauds"`
	// TopK is how many cards are looked into each day.
	TopK int   `json:"top_k"`
	New  *Side `json:"new"`
	// Old is nil, and Changes too, if there is nothing to compare with.
	Old     *Side    `json:"old,omitempty"`
	Changes []Change `json:"changes,omitempty"`
	// BeyondChance says that luck hardly explains how many more frauds one side misses than the other.
	BeyondChance bool `json:"-"`
}

// Side is how one configuration did, rules included. Any payment but a fraud is good.
type Side struct {
	FraudsStopped  metric.Tally `json:"frauds_stopped"`
	FraudsReviewed metric.Tally `json:"frauds_reviewed"`
	FraudsMissed   metric.Tally `json:"frauds_missed"`
	GoodStopped    metric.Tally `json:"good_stopped"`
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
	b := &Backtest{Payments: len(rows), TopK: topK, Frauds: metric.NewTally()}
	labels, alerts := data.Table.Labels, make([]metric.Alert, len(rows))
	for i, row := range rows {
		isFraud := int(labels.Of[row]) == len(labels.Classes)-1
		alerts[i] = metric.Alert{Day: data.History.Day(row), Outcome: metric.Outcome{Positive: isFraud, Weight: 1, Group: data.History.Accounts[row]}}
		if isFraud {
			entry := log.At(row)
			b.Frauds.Add(entry.Amount, entry.Currency)
		}
	}
	if b.Days, b.New = data.History.Days(rows), fresh.side(log, rows, alerts, topK); old == nil {
		return b
	}
	b.Old = old.side(log, rows, alerts, topK)
	b.BeyondChance = b.gains(alerts).Leans()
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

// gains holds, by account, 1 for each fraud that only the old side misses and -1 for each that only the new one does.
func (b *Backtest) gains(alerts []metric.Alert) (gains metric.Clumps) {
	for i, alert := range alerts {
		if alert.Positive && b.Old.decisions[i] == fraud.Legitimate {
			gains.Add(alert.Group, 1)
		}
		if alert.Positive && b.New.decisions[i] == fraud.Legitimate {
			gains.Add(alert.Group, -1)
		}
	}
	return gains
}

// ruledRank lifts or sinks a payment that a rule settles past all that only have a score.
var ruledRank = map[fraud.Decision]float32{fraud.Legitimate: -2, fraud.Review: 2, fraud.Fraudulent: 4}

// side gives the alerts its scores.
func (c *Conduct) side(log fraud.Log, rows []int, alerts []metric.Alert, topK int) *Side {
	s := &Side{FraudsStopped: metric.NewTally(), FraudsReviewed: metric.NewTally(), FraudsMissed: metric.NewTally(), GoodStopped: metric.NewTally(), Rules: []RuleHits{}}
	rules, stopped, outcomes := slices.Clone(c.Rules), make(map[int]bool), make([]metric.Outcome, len(rows))
	for _, rule := range rules {
		s.Rules = append(s.Rules, RuleHits{Rule: rule})
	}
	ofFrauds := map[fraud.Decision]*metric.Tally{fraud.Fraudulent: &s.FraudsStopped, fraud.Review: &s.FraudsReviewed, fraud.Legitimate: &s.FraudsMissed}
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
			ofFrauds[r.Decision].Add(entry.Amount, entry.Currency)
		} else if r.Decision == fraud.Fraudulent {
			entry := log.At(row)
			s.GoodStopped.Add(entry.Amount, entry.Currency)
			stopped[alert.Group] = true
		}
	}
	s.GoodCustomersStopped, s.CardPrecision = len(stopped), metric.CardPrecision(alerts, topK)
	if slices.ContainsFunc(outcomes, func(o metric.Outcome) bool { return o.Positive }) {
		s.PRAUC = metric.Rank(outcomes).PRAUC()
	}
	return s
}
