// Package rule holds learned rules as people meet them: by the names of the inputs,
// and with how well they did.
package rule

import (
	"fmt"
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
)

// Book is a model's rules. It is their only stored form, so the rules that are
// printed are those that are served.
type Book struct {
	// Alpha is the network's share of the score, and the rules have the rest.
	Alpha float32 `json:"alpha"`
	// Rules is empty if none survived training.
	Rules   []Rule  `json:"rules"`
	Quality Quality `json:"quality"`
}

// Rule calls a row a fraud when all of its conditions hold.
type Rule struct {
	// Name is unique in its book, and an identifier in every format.
	Name       string      `json:"name"`
	Conditions []Condition `json:"conditions"`
	Confidence float32     `json:"confidence"`
	Precision  float64     `json:"precision"`
	Recall     float64     `json:"recall"`
}

// Condition is a [fraud.Condition] under its input's name.
type Condition struct {
	Input string  `json:"input"`
	Above bool    `json:"above"`
	Cut   float32 `json:"cut"`
	// Sigma is the cut in standard deviations from the mean of the training rows.
	Sigma float64 `json:"sigma"`
	// Word is set if the input is a category. The cut is then on that word's 0-or-1 column.
	Word *Word `json:"word,omitempty"`
}

// Word is one value of a category.
type Word struct {
	// Text is "" for the value being missing.
	Text string `json:"text"`
	// ZeroIfMissing says that the word's column is 0 where the value is missing, and
	// not missing itself.
	ZeroIfMissing bool `json:"zero_if_missing,omitempty"`
}

// Quality judges the rules together, where a row is flagged if any of them fires.
// Each legitimate row counts LegitWeight times.
type Quality struct {
	// MeasuredOn is "test", or for want of such rows "validation" or "training".
	MeasuredOn  string  `json:"measured_on"`
	Rows        int     `json:"rows"`
	Frauds      int     `json:"frauds"`
	LegitWeight float64 `json:"legit_weight"`

	Precision float64 `json:"precision"`
	// Coverage is the share of frauds that are flagged.
	Coverage float64 `json:"coverage"`
	F1       float64 `json:"f1"`
	// Fidelity is the share of rows on which the rules agree with the network, which
	// flags a row at ½. FlaggedFidelity is the same among the rows that either flags.
	Fidelity        float64 `json:"fidelity"`
	FlaggedFidelity float64 `json:"flagged_fidelity"`
	// Simplicity is the mean number of inputs in a rule.
	Simplicity float64 `json:"simplicity"`
}

// Set returns the rules as a plugin takes them, or nil for a nil book. A condition
// on a column that the layout lacks fails [fraud.Fit.Check].
func (b *Book) Set(layout fraud.Layout) *fraud.RuleSet {
	if b == nil {
		return nil
	}
	set := &fraud.RuleSet{Alpha: b.Alpha}
	for _, r := range b.Rules {
		rule := fraud.Rule{Confidence: r.Confidence}
		for _, c := range r.Conditions {
			rule.When = append(rule.When, fraud.Condition{Column: slices.Index(layout.Numbers, c.Column()), Above: c.Above, Cut: c.Cut})
		}
		set.Rules = append(set.Rules, rule)
	}
	return set
}

// Column names the number of a [fraud.Layout] that the condition is on.
func (c Condition) Column() string {
	if c.Word == nil {
		return c.Input
	}
	return fraud.WordColumn(c.Input, c.Word.Text)
}

// Inputs names the inputs of the rule's conditions, each once.
func (r Rule) Inputs() []string {
	var inputs []string
	for _, c := range r.Conditions {
		if !slices.Contains(inputs, c.Input) {
			inputs = append(inputs, c.Input)
		}
	}
	return inputs
}

// NoRule is all that there is to say of an empty book.
const NoRule = "No rule survived training, so the network alone tells rows apart."

// Figures words how well the rule did.
func (r Rule) Figures() []string {
	return []string{fmt.Sprintf("confidence %.3f", r.Confidence), fmt.Sprintf("precision %.3f", r.Precision), fmt.Sprintf("recall %.3f", r.Recall)}
}

// InSigma words the cut in standard deviations, or returns "" for a category.
func (c Condition) InSigma() string {
	if c.Word != nil {
		return ""
	}
	return fmt.Sprintf("(%+.2fσ)", c.Sigma)
}
