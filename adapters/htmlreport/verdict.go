package htmlreport

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fraudd/fraudd/core/metric"
	"github.com/fraudd/fraudd/core/training"
)

// verdict says in plain words what the figures come to.
func (f findings) verdict() section {
	s := section{Title: "Verdict", Warnings: f.warnings()}
	switch {
	case f.report == nil:
		f.untested(&s)
	case f.report.Detection == nil:
		f.classifies(&s)
	default:
		f.detects(&s)
	}
	return s
}

func (s *section) point(name string, sentences ...string) {
	if text := strings.TrimSpace(strings.Join(sentences, " ")); text != "" {
		s.Points = append(s.Points, pair{name, text})
	}
}

func (f findings) untested(s *section) {
	s.Headline = f.name() + " was not tested, so nothing here says how well it works."
	switch {
	case f.origin().Unlabelled:
		s.point("Why", "No row was labelled as a fraud, so it learned only what is usual.",
			"Its score ranks rows and is no probability, and each mode flags a fixed share of rows like these. Unusual is not the same as fraudulent.")
	case f.rows.Rows == 0:
		s.point("Why", "The split left no rows to test on.")
	default:
		s.point("Why", "The test rows lack a class, so there was nothing to tell apart.")
	}
	s.point("What to do", "Run fraudd eval --report on labelled rows that it did not learn from.")
}

func (f findings) classifies(s *section) {
	r := f.report
	interval := r.AccuracyInterval()
	s.Headline = fmt.Sprintf("%s names the right class for %s of %s. Always naming the commonest class gets %s.",
		f.name(), roughly(r.Accuracy), several(r.Rows, "row"), roughly(r.AlwaysCommonest))
	if interval.Low <= r.AlwaysCommonest {
		s.Warnings = slices.Insert(s.Warnings, 0, "Its accuracy is not clearly better than that of always naming the commonest class.")
	}
	s.point("Tested on", extent(f.rows)+".", f.scope)
	s.point("How sure", "On more rows like these, expect an accuracy of "+between(interval)+" (95% interval).")
	weakest := r.Classes[0]
	for _, class := range r.Classes {
		if class.Recall < weakest.Recall {
			weakest = class
		}
	}
	if weakest.Recall < 1 {
		s.point("Weakest class", fmt.Sprintf("It finds %s of the %s of “%s”.", roughly(weakest.Recall), several(weakest.Rows, "row"), weakest.Class))
	}
	s.point("Not about fraud", "It is a plain classifier, so it has no calibration, thresholds or costs.")
}

func (f findings) detects(s *section) {
	c := f.study.Costs
	m, who, proviso := c.Modes[f.Mode], f.name(), ""
	if f.hasRules() {
		proviso = " and before any rules"
	}
	if f.funnel != nil {
		who = "the chain"
	}
	s.Headline = fmt.Sprintf("In %s mode%s, %s stops %s of %s, sends %s to review and misses %s. It wrongly stops %s and asks for %s.",
		f.Mode, proviso, who, some(m.Stopped.Payments), several(c.Frauds.Payments, "fraud"), some(m.Reviewed.Payments), some(m.Missed.Payments),
		several(m.GoodStopped, "good "+f.noun()), f.reviews(m))
	if !f.report.BeatsChance() {
		s.Headline = "Do not rely on " + who + ": on these rows it is not clearly better than chance. " + s.Headline
	}

	s.Tiles = f.tiles(m)
	s.point("With its rules", f.withRules())
	if b := f.backtest; b != nil && b.Old != nil {
		s.point("Against the old config", change(b, "the new config", "the old one"))
	}
	for _, c := range f.trials {
		kind, other := c.Sides()
		s.point("The "+kind+" "+c.Name, change(c.Backtest, "it", "the "+other+" policy"))
	}
	s.point("Tested on", extent(f.rows)+".", f.scope)
	s.point("How sure", f.certainty(m)...)
	s.point("Overall", fmt.Sprintf("Its PR-AUC, which sums up all thresholds, is %s (95%% interval %s). Guessing gets %s, and the best is 1.",
		figure(f.report.PRAUC), span(f.report.PRAUCInterval), figure(f.report.Prevalence())))
	s.point("The chain", lead(f.study.Lead))
}

func (f findings) tiles(m training.ModeCost) []tile {
	c, figures := f.study.Costs, f.report.In(f.Mode)
	tiles := []tile{{"Frauds stopped", roughly(figures.Recall), roughly(figures.RecallWithReview) + " if review catches all that it is sent"}}
	for _, currency := range f.currencies() {
		stopped := m.Stopped.Money[currency]
		tiles = append(tiles, tile{
			moneyTitle("Money stopped", currency), roughly(stopped / c.Frauds.Money[currency]),
			number(stopped, 0) + " of " + number(c.Frauds.Money[currency], 0) + "; " + number(m.Missed.Money[currency], 0) + " is missed",
		})
	}
	good := roughly(m.AlarmRate) + " of good " + f.noun() + "s"
	if f.countsCustomers() && m.Customers > 0 {
		good += ", from " + several(m.Customers, "customer")
	}
	reviews := tile{"Reviews", number(m.Reviews, 0), roughly(figures.ReviewRate) + " of all " + f.noun() + "s"}
	if f.rows.Days > 0 {
		reviews.Name, reviews.Value = "Reviews a day", rate(m.Reviews/float64(f.rows.Days))
	}
	return append(tiles, tile{"Wrongly stopped", number(m.GoodStopped, 0), good}, reviews)
}

func (f findings) reviews(m training.ModeCost) string {
	if f.rows.Days == 0 {
		return several(m.Reviews, "review")
	}
	return several(m.Reviews, "review") + " in " + several(f.rows.Days, "day")
}

// countsCustomers is false for a sample of the legitimate payments, since a weight cannot say whose the others were.
func (f findings) countsCustomers() bool { return f.rows.Days > 0 && f.report.LegitWeight == 1 }

func (f findings) certainty(m training.ModeCost) []string {
	r, c := f.report, f.study.Costs
	sentences := []string{"On more " + f.noun() + "s like these, expect it to stop " + between(m.RecallInterval) + " of the frauds, and " +
		between(m.AlarmInterval) + " of the good ones (95% intervals)."}
	if number(c.Independent, 0) != count(r.Frauds) {
		sentences = append(sentences, fmt.Sprintf("An account's frauds tend to fare alike, so these %s count as about %s.", count(r.Frauds), number(c.Independent, 0)))
	}
	if len(c.Currencies) > 0 {
		sentences = append(sentences, "The money is less sure, since a few large frauds can make up most of it.")
	}
	return sentences
}

func span(i metric.Interval) string { return figure(i.Low) + " to " + figure(i.High) }

// lead says whether a chain earns its stages, or nothing for nil.
func lead(l *training.Lead) string {
	if l == nil {
		return ""
	}
	finding := "These rows cannot tell the chain from its best single stage, %s."
	if l.BeyondChance && l.Interval.Low > 0 {
		finding = "The chain beats its best single stage, %s, by more than chance."
	} else if l.BeyondChance {
		finding = "The chain does worse than its best single stage, %s, by more than chance."
	}
	return fmt.Sprintf(finding+" The difference in PR-AUC is %s (%s to %s).", l.Stage, signed(l.Gain, 4), signed(l.Interval.Low, 4), signed(l.Interval.High, 4))
}

func (f findings) hasRules() bool { return f.backtest != nil && len(f.backtest.New.Rules) > 0 }

// withRules is "" if the config has none.
func (f findings) withRules() string {
	if !f.hasRules() {
		return ""
	}
	side, worth := f.backtest.New, ""
	if sums := money(side.FraudsStopped.Money, number); sums != "" {
		worth = ", worth " + sums
	}
	return fmt.Sprintf("The policy stops %s of %s%s, sends %s to review and misses %s. It wrongly stops %s and asks for %s.",
		some(side.FraudsStopped.Payments), several(f.backtest.Frauds.Payments, "fraud"), worth, some(side.FraudsReviewed.Payments), some(side.FraudsMissed.Payments),
		several(side.GoodStopped.Payments, "good payment"), several(side.Reviews, "review"))
}
