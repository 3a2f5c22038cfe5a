package htmlreport

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fraudd/fraudd/core/training"
)

// Scorer is a trained scorer under its configured name.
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

// Training returns the page of scorers that learned from the named data. augmenter is
// nil if they learned from real rows alone.
func Training(data string, plan *training.Plan, scorers []Scorer, augmenter *Augmenter) ([]byte, error) {
	s := plan.Split
	p := page{Title: "Training report", Data: data, Facts: []string{
		count(len(plan.Schema.Inputs)) + " inputs",
		count(len(s.Train)) + " training rows",
		count(len(s.Validation)) + " validation rows",
		count(len(s.Test)) + " test rows",
	}}
	for _, scorer := range scorers {
		at := len(p.Chapters)
		if scorer.Model.Routing != nil {
			at = 0 // an ensemble comes before its stages
		}
		p.Chapters = slices.Insert(p.Chapters, at, trained(plan, scorer))
	}
	if augmenter != nil {
		p.Chapters = append(p.Chapters, augmented(*augmenter))
	}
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
		funnel(s.Funnel),
		withAndWithout(s.Test, s.Augmentation),
		rules(m.Rules),
		cuts(plan.Profiles(s.Outcome), m.Classes),
		traces(training.Traces(s.History), "A loss should settle. One on validation rows that climbs while the others fall is a sign of overfitting."),
		seeds(s.Seeds),
		recurrence(s.Seeds),
	)
	return c
}

// Evaluation returns the page of a scorer that was judged on the named data.
func Evaluation(data, scorer string, v *training.Verdict) ([]byte, error) {
	return page{Title: "Evaluation report", Data: data, Chapters: []chapter{
		{Kind: "Scorer", Name: scorer, Sections: append(results(v.Report, scope(v)...), funnel(v.Funnel))},
	}}.render()
}

// scope says which rows a verdict covers.
func scope(v *training.Verdict) []string {
	notes := []string{"No row was held back, so any that the model learned from flatter it."}
	if v.TrainingData {
		notes[0] = "This is the model's training data, less the rows that it learned from."
	}
	if v.Unlabelled > 0 {
		notes = append(notes, count(v.Unlabelled)+" more had no settled label.")
	}
	if v.Overlap > 0 {
		notes = append(notes, count(v.Overlap)+" date from the time that the model learned from.")
	}
	return notes
}

// Augmentation returns the page of an augmenter that imitated the named data's frauds.
func Augmentation(data string, a Augmenter) ([]byte, error) {
	return page{Title: "Augmentation report", Data: data, Chapters: []chapter{augmented(a)}}.render()
}
