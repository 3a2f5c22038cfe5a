package training

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/stat"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/rule"
)

// Seeds sums up one scorer over several seeds, each with its own split and training.
type Seeds struct {
	Seeds []uint64 `json:"seeds"`
	// Figures are on each seed's test rows.
	Figures []Spread `json:"figures"`
	// Recurrence is for a scorer that learns rules, the commonest input first.
	Recurrence []Recurrence `json:"recurrence,omitempty"`
}

// Spread is how one figure varies with the seed.
type Spread struct {
	// Name is as in a [Report]'s JSON, and Title is for people.
	Name  string  `json:"name"`
	Title string  `json:"-"`
	Mean  float64 `json:"mean"`
	// Deviation is the sample's standard deviation.
	Deviation float64 `json:"deviation"`
	// Values has one for each seed.
	Values []float64 `json:"values"`
}

// Recurrence counts the seeds whose rules use an input.
type Recurrence struct {
	Input string `json:"input"`
	Seeds int    `json:"seeds"`
}

// Seed returns the seed of the plan's split and trainings.
func (p *Plan) Seed() uint64 { return p.origin.Seed }

// Again returns the plan of a later seed, to compare with. It has no refit.
func (p *Plan) Again(later uint64) (*Plan, error) {
	opts := p.opts
	opts.Seed, opts.Refit = opts.Seed+later, false
	again, err := prepare(p.data, opts, p)
	if err != nil {
		return nil, err
	}
	return again, again.CheckTestable()
}

// CheckTestable returns an error unless the plan's outcomes will have test figures.
func (p *Plan) CheckTestable() error {
	if p.origin.Unlabelled {
		return errors.New("seeds are compared on test rows, which need labels")
	}
	if err := p.scored(p.Split.Test, fraud.Scores{}).checkClasses(); err != nil {
		return fmt.Errorf("seeds are compared on test rows, and %w; add data, or raise the test share of --split", err)
	}
	return nil
}

// SumUp compares one scorer's outcomes, from testable plans with different seeds.
func SumUp(outcomes []*Outcome) *Seeds {
	s := new(Seeds)
	for _, o := range outcomes {
		s.Seeds = append(s.Seeds, o.Model.Origin.Seed)
		s.addFigures(o)
		if o.Rules != nil {
			s.addRules(o.Rules)
		}
	}
	for i := range s.Figures {
		f := &s.Figures[i]
		if f.Mean, f.Deviation = stat.MeanStdDev(f.Values, nil); len(f.Values) < 2 {
			f.Deviation = 0
		}
	}
	slices.SortStableFunc(s.Recurrence, func(a, b Recurrence) int { return b.Seeds - a.Seeds })
	return s
}

func (s *Seeds) add(name, title string, value float64) {
	i := slices.IndexFunc(s.Figures, func(f Spread) bool { return f.Name == name })
	if i < 0 {
		i, s.Figures = len(s.Figures), append(s.Figures, Spread{Name: name, Title: title})
	}
	s.Figures[i].Values = append(s.Figures[i].Values, value)
}

func (s *Seeds) addFigures(o *Outcome) {
	if c := o.Test.Classification; c != nil {
		s.add("accuracy", "accuracy", c.Accuracy)
		for _, class := range c.Classes {
			of := " of " + strconv.Quote(class.Class)
			s.add("pr_auc."+class.Class, "PR-AUC"+of, class.PRAUC)
			s.add("f1."+class.Class, "F1"+of, class.F1)
			s.add("roc_auc."+class.Class, "ROC-AUC"+of, class.ROCAUC)
		}
		return
	}
	s.addDetection("", "", o.Test.Detection)
	if f := o.Funnel; f != nil {
		s.add("funnel.settled", "settled by the gates", f.Settled)
		s.add("funnel.ungated_pr_auc", "PR-AUC with no gates", f.UngatedPRAUC)
	}
	if a := o.Augmentation; a != nil {
		s.addDetection("without.", " without new rows", a.TestWithout.Detection)
	}
}

func (s *Seeds) addDetection(prefix, suffix string, d *Detection) {
	standard := d.Modes[0]
	s.add(prefix+"pr_auc", "PR-AUC"+suffix, d.PRAUC)
	s.add(prefix+"recall", "recall"+suffix, standard.Recall)
	s.add(prefix+"precision", "precision"+suffix, standard.Precision)
	s.add(prefix+"f1", "F1"+suffix, standard.F1)
	s.add(prefix+"review_rate", "sent to review"+suffix, standard.ReviewRate)
	s.add(prefix+"recall_with_review", "recall with review"+suffix, standard.RecallWithReview)
	s.add(prefix+"roc_auc", "ROC-AUC"+suffix, d.ROCAUC)
	s.add(prefix+"accuracy", "accuracy"+suffix, standard.Accuracy)
}

func (s *Seeds) addRules(book *rule.Book) {
	q := book.Quality
	s.add("rules.count", "rules", float64(len(book.Rules)))
	s.add("rules.coverage", "the rules' coverage", q.Coverage)
	s.add("rules.precision", "the rules' precision", q.Precision)
	s.add("rules.f1", "the rules' F1", q.F1)
	s.add("rules.fidelity", "fidelity", q.Fidelity)
	s.add("rules.flagged_fidelity", "fidelity on flagged rows", q.FlaggedFidelity)
	s.add("rules.simplicity", "inputs in a rule", q.Simplicity)
	s.add("rules.alpha", "α", float64(book.Alpha))

	var all rule.Rule
	for _, r := range book.Rules {
		all.Conditions = append(all.Conditions, r.Conditions...)
	}
	for _, input := range all.Inputs() {
		i := slices.IndexFunc(s.Recurrence, func(r Recurrence) bool { return r.Input == input })
		if i < 0 {
			i, s.Recurrence = len(s.Recurrence), append(s.Recurrence, Recurrence{Input: input})
		}
		s.Recurrence[i].Seeds++
	}
}
