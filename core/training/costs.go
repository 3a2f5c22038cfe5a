package training

import (
	"cmp"
	"maps"
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/metric"
	"github.com/fraudd/fraudd/core/policy"
)

// Costs is what a scorer's thresholds come to in frauds, money and work. Any row but a fraud is
// good, and a legitimate one counts by its weight.
type Costs struct {
	// Rows is the weight of them all.
	Rows   float64
	Frauds metric.Tally
	// Independent is how many unrelated frauds would tell as much, since those of an account fare alike.
	Independent float64
	// Currencies are those in which the frauds have money, the one with the most frauds first.
	Currencies []string
	// AmountColumn names the input of a table that the money is read from, or is "".
	AmountColumn string

	Modes map[policy.Mode]ModeCost
	// Ladder has some round thresholds and those of the modes, and Curve enough to draw. Both fall.
	Ladder, Curve []Cost
}

// ModeCost is what one mode does with the frauds, and at what price.
type ModeCost struct {
	Stopped, Reviewed, Missed metric.Tally
	// RecallInterval is that of the share of frauds that are stopped.
	RecallInterval       metric.Interval
	GoodStopped, Reviews float64
	// AlarmRate is the share of good rows that are stopped.
	AlarmRate     float64
	AlarmInterval metric.Interval
	// Customers counts the accounts behind GoodStopped, unweighted. In a table each row is one.
	Customers int
}

// Flagged is the weight of all rows that are stopped or sent to review.
func (m ModeCost) Flagged() float64 { return float64(m.Stopped.Payments) + m.GoodStopped + m.Reviews }

// Cost is the result of flagging every row whose score reaches a threshold.
type Cost struct {
	Threshold float32
	// Good is the part of Flagged that is no fraud.
	Flagged, Good float64
	Missed        metric.Tally
}

// Few reports whether the frauds are too few for figures that can be relied on.
func (c *Costs) Few() bool { return c.Independent < 30 }

const mostOnCurve = 200

func (s subject) costs() *Costs {
	losses, column := s.losses()
	c := &Costs{Frauds: metric.NewTally(), AmountColumn: column, Modes: make(map[policy.Mode]ModeCost)}
	var accounts metric.Clumps
	inCurrency, curve := make(map[string]int), []float32{0}
	for i := range s.labels {
		if c.Rows += s.weight(i); s.isFraud(i) {
			c.Frauds.Add(losses[i].amount, losses[i].currency)
			accounts.Add(s.groups[i], 1)
			curve = append(curve, s.scores.Fraud(i))
		}
	}
	for _, l := range losses {
		if l.amount != 0 {
			inCurrency[metric.Currency(l.currency)]++
		}
	}
	c.Independent = accounts.Independent()
	c.Currencies = slices.SortedFunc(maps.Keys(inCurrency), func(a, b string) int { return cmp.Or(inCurrency[b]-inCurrency[a], cmp.Compare(a, b)) })

	ladder := []float32{0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 0.5, 0.7, 0.9}
	for mode, t := range s.scorer.Thresholds {
		c.Modes[mode] = s.modeCost(t, losses, c.Independent)
		if ladder = append(ladder, t.Fraudulent); len(s.classes) == 2 { // with a review class, that threshold is on another score
			ladder = append(ladder, t.Review)
		}
	}
	slices.Sort(curve)
	rising := indices(len(s.labels))
	slices.SortFunc(rising, func(a, b int) int { return cmp.Or(cmp.Compare(s.scores.Fraud(a), s.scores.Fraud(b)), a-b) })
	c.Ladder, c.Curve = s.costsAt(ladder, rising, losses), s.costsAt(metric.Thin(curve, mostOnCurve), rising, losses)
	return c
}

func (s scored) modeCost(t policy.Thresholds, losses map[int]loss, independent float64) ModeCost {
	m := ModeCost{Stopped: metric.NewTally(), Reviewed: metric.NewTally(), Missed: metric.NewTally()}
	ofFrauds := map[fraud.Decision]*metric.Tally{fraud.Fraudulent: &m.Stopped, fraud.Review: &m.Reviewed, fraud.Legitimate: &m.Missed}
	var customers metric.Clumps
	for i := range s.labels {
		decision := t.Decide(s.scores.Row(i))
		if decision == fraud.Review {
			m.Reviews += s.weight(i)
		}
		if s.isFraud(i) {
			ofFrauds[decision].Add(losses[i].amount, losses[i].currency)
		} else if decision == fraud.Fraudulent {
			m.GoodStopped += s.weight(i)
			customers.Add(s.groups[i], 1)
		}
	}
	counts := tally(s.labels, s.classes)
	frauds := float64(counts[len(counts)-1])
	m.Customers, m.AlarmRate = customers.Groups(), min(m.GoodStopped/s.goodWeight(counts), 1)
	m.RecallInterval = metric.Wilson(float64(m.Stopped.Payments)/frauds, independent)
	m.AlarmInterval = metric.Wilson(m.AlarmRate, (float64(len(s.labels))-frauds)/customers.Size())
	return m
}

// costsAt raises the threshold past the rows, which rising orders by score.
func (s scored) costsAt(thresholds []float32, rising []int, losses map[int]loss) (costs []Cost) {
	flagged, missed := tally(s.labels, s.classes), metric.NewTally()
	slices.Sort(thresholds)
	for _, threshold := range slices.Compact(thresholds) {
		for ; len(rising) > 0 && s.scores.Fraud(rising[0]) < threshold; rising = rising[1:] {
			i := rising[0]
			if flagged[s.labels[i]]--; s.isFraud(i) {
				missed.Add(losses[i].amount, losses[i].currency)
			}
		}
		good := s.goodWeight(flagged)
		costs = append(costs, Cost{Threshold: threshold, Flagged: good + float64(flagged[len(flagged)-1]), Good: good, Missed: missed.Clone()})
	}
	slices.Reverse(costs)
	return costs
}

// goodWeight is what all but the frauds stand for, given a count for each class.
func (s scored) goodWeight(counts []int) float64 {
	weight := s.legitWeight * float64(counts[legitimate])
	if len(counts) > 2 {
		weight += float64(counts[review])
	}
	return weight
}
