package scoring

import (
	"errors"
	"fmt"
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/policy"
)

// Routing is what the host fitted of an ensemble's chain. Each way out of the chain has
// its own calibration, fitted on the rows that take it, so scores compare across gates.
type Routing struct {
	// Gates has one for each pre-filter.
	Gates []Gate `json:"gates,omitempty"`
	// Passed calibrates the blend of a row that passed every gate.
	Passed Calibration `json:"passed"`
	// Digests holds the [Model.Digest] of each stage that has a model.
	Digests map[string]string `json:"digests,omitempty"`
}

// Gate lets a pre-filter settle the rows that it scores low.
type Gate struct {
	Scorer     string  `json:"scorer"`
	MissBudget float64 `json:"miss_budget"`
	// Settings is that of the pre-filter's [Scorer].
	Settings string `json:"settings,omitempty"`
	// Vital says that the blend loses many frauds without the pre-filter's score.
	Vital bool `json:"vital,omitempty"`
	// Below and Calibration apply to the pre-filter's scores before its own calibration,
	// which a cleared row is so spared.
	Below       float32     `json:"below"`
	Calibration Calibration `json:"calibration"`
}

// Clears reports whether a row with these probabilities goes no further.
func (g Gate) Clears(p []float32) bool { return policy.Concern(p) < g.Below }

// Check returns an error unless every way out has a calibration for the classes.
func (r *Routing) Check(classes fraud.Classes) error {
	err := r.Passed.Check(classes)
	for _, gate := range r.Gates {
		err = errors.Join(err, gate.Calibration.Check(classes))
	}
	return err
}

// fits returns an error unless the routing was fitted to this very chain.
func (r *Routing) fits(declared fraud.Chain, stages []*Scorer) error {
	if !slices.EqualFunc(r.Gates, declared.Prefilters, func(g Gate, p fraud.Prefilter) bool {
		return g.Scorer == p.Scorer && g.MissBudget == p.MissBudget
	}) {
		return errors.New("its model was trained with other pre-filters or miss budgets")
	}
	for k, stage := range stages {
		if k < len(r.Gates) && r.Gates[k].Settings != stage.Settings {
			return fmt.Errorf("its gate was fitted to other settings of %q", stage.Name)
		}
		if digest, trained := r.Digests[stage.Name]; trained && digest != stage.Digest {
			return fmt.Errorf("its model was trained with another model of %q", stage.Name)
		}
	}
	return nil
}
