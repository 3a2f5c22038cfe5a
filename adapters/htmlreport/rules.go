package htmlreport

import (
	"fmt"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/rule"
	"github.com/fraudd/fraudd/core/training"
)

const (
	mostProfiles = 32
	// mostAreas bounds the histograms of all profiles, each of which has one for each class.
	mostAreas = 400
)

type ruleCard struct {
	Name       string
	Conditions []condition
	Figures    []string
}

type condition struct{ Text, Sigma string }

func rules(book *rule.Book) section {
	if book == nil {
		return section{}
	}
	if len(book.Rules) == 0 {
		return section{Title: "Rules", Text: []string{rule.NoRule}}
	}
	q := book.Quality
	s := section{
		Title: "Rules",
		Text: []string{
			"These are exactly the rules that the model scores with. A condition on a missing value is false, and σ is a cut's distance from the mean, in standard deviations.",
			fmt.Sprintf("They were measured on %s %s rows with %s frauds.", count(q.Rows), q.MeasuredOn, count(q.Frauds)),
		},
		Tiles: []tile{
			{"Coverage", figure(q.Coverage), "of the frauds fire a rule"},
			{"Precision", figure(q.Precision), "with an F1 of " + figure(q.F1)},
			{"Fidelity", figure(q.Fidelity), "agreement with the network; " + figure(q.FlaggedFidelity) + " on flagged rows"},
			{"Simplicity", fmt.Sprintf("%.3g", q.Simplicity), "inputs in a rule"},
			{"Network's share", figure(book.Alpha), "α; the rules have the rest of the score"},
		},
	}
	for _, r := range book.Rules {
		card := ruleCard{Name: r.Name, Figures: r.Figures()}
		for _, c := range r.Conditions {
			card.Conditions = append(card.Conditions, condition{Text: rule.Plain.Condition(c), Sigma: c.InSigma()})
		}
		s.Rules = append(s.Rules, card)
	}
	return s
}

func cuts(profiles []training.Profile, classes fraud.Classes) section {
	if len(profiles) == 0 {
		return section{}
	}
	s := section{
		Title: "Cuts",
		Text:  []string{"The inputs in rules come first, and then those in which the classes differ most."},
		Reading: "Each panel shows how an input spreads over each class's training rows; a good cut parts them. " +
			"The bin at each end also holds any outliers, and a learned cut that far out lies on the frame.",
	}
	for _, p := range limit(&s, profiles, min(mostProfiles, max(mostAreas/len(classes), 1)), "inputs") {
		c := histogram(p.Column, linear("", p.Values.Low, p.Values.High, false), p.Values, classes)
		if len(p.Learned) > 0 {
			c.uprights("learned cut", grey, p.Learned...)
		}
		if len(p.Ruled) > 0 {
			c.uprights("cut in a rule", black, p.Ruled...)
		}
		if s.Panels = append(s.Panels, c); len(c.Series) > len(s.Legend) {
			s.Legend = c.Legend()
		}
	}
	return s
}
