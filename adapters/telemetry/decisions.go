package telemetry

import (
	"time"

	"github.com/fraudd/fraudd/core/fraud"
)

// Decided counts a stored decision.
func (m *Metrics) Decided(r *fraud.Record) {
	o := r.Outcome
	m.decisions.of(labels{string(o.Decision), o.Stage, o.Challenger}).Inc()
	m.trend.add(time.Now(), o.Decision)
	m.countExceptions(ofPayments, o.Challenger, o.Rule, o.Degraded, 1)
	for _, input := range o.Missing {
		m.missing.of(labels{ofPayments, input}).Inc()
	}
}

// countExceptions counts rows if a rule settled them or they lost a scorer.
func (m *Metrics) countExceptions(source, rival, rule string, lost []string, rows float64) {
	if rule != "" {
		m.ruleHits.of(labels{source, rule}).Add(rows)
	}
	if len(lost) > 0 {
		m.degraded.of(labels{source}).Add(rows)
	}
	for _, scorer := range lost {
		m.lost.of(labels{source, scorer, rival}).Add(rows)
	}
}

// Unstored counts a request for a decision that the store failed.
func (m *Metrics) Unstored() { m.unstored.of(labels{}).Inc() }

// Shadowed counts what each of a decision's shadows would have done.
func (m *Metrics) Shadowed(r *fraud.Record) {
	for _, shadow := range r.Outcome.Shadows {
		m.shadows.of(labels{shadow.Name, string(r.Outcome.Decision), string(shadow.Decision)}).Inc()
	}
}

// Unshadowed counts decisions that went without their shadows.
func (m *Metrics) Unshadowed(n int) { m.unshadowed.of(labels{}).Add(float64(n)) }
