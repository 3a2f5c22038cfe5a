// Package scoring is the use case of scoring rows: it takes named values from any
// interface, hands them to a scorer, and calibrates and decides on the answer.
package scoring

import (
	"encoding/json"
	"time"

	"github.com/fraudd/fraudd/core/feature"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/policy"
	"github.com/fraudd/fraudd/core/rule"
)

// Model is all that training leaves behind for one scorer.
type Model struct {
	Plugin        string
	PluginVersion string
	// Settings are those that the plugin trained with, defaults included.
	Settings json.RawMessage

	Schema
	Tensors    []fraud.Tensor
	Parameters int
	// Rules is nil unless the plugin learns rules.
	Rules *rule.Book

	// Calibration and Thresholds are nil for a plain classifier.
	Calibration Calibration
	Thresholds  policy.ByMode

	// Routing is nil unless the plugin is an ensemble. Calibration is then that of its
	// blend on all rows, for when a pre-filter fails.
	Routing *Routing

	Origin Origin
	// Baseline is nil for a stage of a chain, and for a model that is older than baselines or
	// learned from too few rows.
	Baseline *Baseline
}

// Fit returns the part of the model that its plugin loads.
func (m *Model) Fit() fraud.Fit {
	layout := m.Layout()
	return fraud.Fit{Layout: layout, Tensors: m.Tensors, Parameters: m.Parameters, Rules: m.Rules.Set(layout)}
}

// Origin says what a model learned from, well enough to recognise that data and
// split it the same way again.
type Origin struct {
	// Digest covers the inputs and labels of every row, whatever file held them.
	Digest string `json:"digest"`
	Seed   uint64 `json:"seed"`
	// Split is the shares of training, validation and test rows.
	Split       [3]float64 `json:"split"`
	Refit       bool       `json:"refit,omitempty"`
	LegitWeight float64    `json:"legit_weight"`
	// Unlabelled says that no fraud was known, so the scores are not calibrated.
	Unlabelled bool `json:"unlabelled,omitempty"`
	// Log is nil for a model that learned from a table.
	Log *LogOrigin `json:"log,omitempty"`
}

// LogOrigin is the part of [Origin] that only a log has.
type LogOrigin struct {
	// Chosen holds the rows that were split, and Learned those that shaped the model.
	Chosen  Period `json:"chosen"`
	Learned Period `json:"learned"`
	// Fields names the optional fields of a payment that the log had and the features use, and
	// Always those of them that no payment lacked. Always is nil only in a model that is older
	// than declared features.
	Fields []string `json:"fields,omitempty"`
	Always []string `json:"always,omitzero"`
	// Features are the definitions behind the inputs, or nil if those are of [feature.Card].
	Features []feature.Definition `json:"features,omitempty"`
	// LabelDelay is in nanoseconds when stored.
	LabelDelay time.Duration `json:"label_delay"`
}

// Period runs from From up to, but not including, Until. A zero end is open.
type Period struct {
	From  time.Time `json:"from,omitzero"`
	Until time.Time `json:"until,omitzero"`
}

// IsZero reports whether both ends are open.
func (p Period) IsZero() bool { return p.From.IsZero() && p.Until.IsZero() }

// Holds reports whether t lies in the period.
func (p Period) Holds(t time.Time) bool {
	return !t.Before(p.From) && (p.Until.IsZero() || t.Before(p.Until))
}
