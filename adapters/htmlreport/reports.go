package htmlreport

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fraudd/fraudd/core/deciding"
	"github.com/fraudd/fraudd/core/policy"
	"github.com/fraudd/fraudd/core/training"
)

// Scorer is a trained scorer under its configured name. The one that the findings are of has a
// study, if it was tested.
type Scorer struct {
	Name string
	*training.Outcome
}

// Augmenter is what one augmenter made.
type Augmenter struct {
	Name string
	// Rows counts the new rows.
	Rows     int
	Portrait *training.Portrait
	// Trial is nil if the rows' likeness was not measured.
	Trial *training.Trial
}

// About says what a page's findings are of.
type About struct {
	Data string
	// Mode is the policy's.
	Mode policy.Mode
	// Cards has one for each scorer. The findings are of the first.
	Cards []Card
}

// Training returns the page of scorers that learned from the data. augmenter is
// nil if they learned from real rows alone.
func Training(about About, plan *training.Plan, scorers []Scorer, augmenter *Augmenter) ([]byte, error) {
	s := plan.Split
	p := page{Title: "Training report", Data: about.Data, Facts: []string{
		several(len(plan.Schema.Inputs), "input"),
		several(len(s.Train), "training row"),
		several(len(s.Validation), "validation row"),
		several(len(s.Test), "test row"),
	}}
	f := findings{About: about, rows: plan.Extent(s.Test), data: trainingData(about.Data, plan, augmenter)}
	f.rows.Simulated = plan.Extent(s.Train).Simulated
	for _, scorer := range scorers {
		at := len(p.Chapters)
		if scorer.Name == f.name() {
			at, f.report, f.study, f.funnel = 0, scorer.Test, scorer.Study, scorer.Funnel
		} else if scorer.Test != nil {
			f.others = append(f.others, training.Peer{Name: scorer.Name, Report: scorer.Test})
		}
		c := trained(plan, scorer)
		if scorer.Name != f.name() {
			c.Sections = append(c.Sections, funnel(scorer.Funnel))
		}
		p.Chapters = slices.Insert(p.Chapters, at, c)
	}
	if f.scope = "These are test rows, which had no part in shaping the model."; f.origin().Refit {
		f.scope = "These are test rows, which had no part in shaping the model that was tested."
		f.cautions = []string{"The model that is kept was then trained again on all rows, so it has not been tested itself. These figures are of its forerunner."}
	}
	if augmenter != nil {
		p.Chapters = append(p.Chapters, augmented(*augmenter))
	}
	p.Findings = f.sections()
	return p.render()
}

func trained(plan *training.Plan, s Scorer) chapter {
	m := s.Model
	c := chapter{Kind: "Scorer", Name: s.Name, Facts: []string{strings.TrimSpace("plugin " + m.Plugin + " " + m.PluginVersion), fmt.Sprint("seed ", m.Origin.Seed)}}
	if m.Parameters > 0 {
		c.Facts = append(c.Facts, count(m.Parameters)+" parameters")
	}
	switch {
	case s.Test == nil:
		c.Sections = []section{{Title: "Results", Text: []string{"It was not tested, for want of labelled test rows with each class."}}}
	case m.Origin.Refit:
		c.Sections = results(s.Test, "These are test rows, scored before the model was refitted on all rows.")
	default:
		c.Sections = results(s.Test, "These are test rows, which had no part in shaping the model.")
	}
	c.Sections = append(c.Sections,
		withAndWithout(s.Test, s.Augmentation),
		rules(m.Rules),
		cuts(plan.Profiles(s.Outcome), m.Classes),
		traces(training.Traces(s.History), "A loss should settle. One on validation rows that climbs while the others fall is a sign of overfitting."),
		seeds(s.Seeds),
		recurrence(s.Seeds),
	)
	return c
}

// Evaluated is how a scorer did on labelled data.
type Evaluated struct {
	*training.Verdict
	Study *training.Study
	// Backtest is nil for a table.
	Backtest *deciding.Backtest
	Trials   []deciding.Comparison
	// OldOverlap is the Overlap of the backtest's old model.
	OldOverlap int
}

// Evaluation returns the page of a scorer that was judged on the data.
func Evaluation(about About, e Evaluated) ([]byte, error) {
	f := findings{About: about, rows: e.Study.Extent, report: e.Report, study: e.Study, funnel: e.Funnel, backtest: e.Backtest, trials: e.Trials}
	f.data = evaluatedData(about.Data, e)
	switch learned := f.Cards[0].Model != nil; {
	case e.TrainingData:
		f.scope = "These rows of the training data were held out, and had no part in shaping the model."
	case e.Overlap > 0:
		f.cautions = []string{"These are not all held-out rows: " + count(e.Overlap) + " date from the time that the model learned from, and may flatter it. --from leaves them out."}
	case learned && f.origin().Log != nil && f.rows.Days > 0:
		f.scope = "All of these rows lie outside the time that the model learned from."
	default:
		f.cautions = []string{"These may not be held-out rows. None was held back, so any that the model learned from flatter it."}
	}
	if e.OldOverlap > 0 {
		f.cautions = append(f.cautions, count(e.OldOverlap)+" of the rows date from the time that the old model learned from, and may flatter it.")
	}
	return page{
		Title: "Evaluation report", Data: about.Data, Facts: []string{"scorer " + f.name(), extent(f.rows)}, Findings: f.sections(),
		Chapters: []chapter{{Kind: "Scorer", Name: f.name(), Sections: results(e.Report, f.scope)}},
	}.render()
}

// Augmentation returns the page of an augmenter that imitated the named data's frauds.
func Augmentation(data string, a Augmenter) ([]byte, error) {
	return page{Title: "Augmentation report", Data: data, Chapters: []chapter{augmented(a)}}.render()
}
