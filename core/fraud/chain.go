package fraud

import (
	"errors"
	"fmt"
)

// Chain names the scorers whose scores are an ensemble's inputs. The host walks it: a
// row meets each pre-filter in turn, and unless one clears it, then all the members.
type Chain struct {
	Prefilters []Prefilter
	Members    []Member
	// Fixed says that the ensemble can do without training. A gate cannot.
	Fixed bool
}

// Prefilter is a stage with a gate behind it, which clears the rows that it scores low.
type Prefilter struct {
	Scorer string
	// MissBudget is the share of all frauds that the gate may clear although the whole
	// ensemble would have flagged them.
	MissBudget float64
}

// Member is a stage that scores the rows that no gate cleared.
type Member struct {
	Scorer string
	// Always has it score every row, and no gate then clears one that it flags.
	Always bool
}

// Stages names the pre-filters and then the members.
func (c Chain) Stages() []string {
	var names []string
	for _, p := range c.Prefilters {
		names = append(names, p.Scorer)
	}
	for _, m := range c.Members {
		names = append(names, m.Scorer)
	}
	return names
}

// Layout returns the columns of the ensemble's rows: under each stage's name, its
// probability of fraud, and with a review class, after those, each one's probability of
// review. The numbers of a stage that failed are missing.
func (c Chain) Layout(classes Classes) Layout {
	layout := Layout{Numbers: c.Stages(), Classes: classes}
	if len(classes) > len(TwoClasses()) {
		for _, stage := range c.Stages() {
			layout.Numbers = append(layout.Numbers, WordColumn(stage, string(Review)))
		}
	}
	return layout
}

// Check returns an error unless the chain can be walked.
func (c Chain) Check() error {
	if len(c.Members) == 0 {
		return errors.New("it has no member")
	}
	for _, p := range c.Prefilters {
		if !(p.MissBudget >= 0 && p.MissBudget <= 1) {
			return fmt.Errorf("the miss budget of %q is %v, not from 0 to 1", p.Scorer, p.MissBudget)
		}
	}
	return checkNames("stage", c.Stages())
}
