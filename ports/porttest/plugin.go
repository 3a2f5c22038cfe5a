package porttest

import (
	"context"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/ports"
)

// Plugin is the ports that one plugin stands behind. Those that it lacks are nil.
type Plugin struct {
	// Start opens a scorer that needs no training.
	Start     func(context.Context) (ports.Scorer, error)
	Trainer   ports.Trainer
	Augmenter ports.Augmenter
	// Unsupervised says that the trainer also takes data with no labels.
	Unsupervised bool
	// Explains says that its scorers may have something to say of a row.
	Explains bool
	// Chain makes it an ensemble, which is given only probabilities.
	Chain *fraud.Chain
}

// Checks is the contract of all that the plugin can do.
func (p Plugin) Checks() []Check {
	var data samples = features{}
	if p.Chain != nil {
		data = stages{*p.Chain}
	}
	var checks []Check
	if p.Trainer != nil {
		checks = p.trainerChecks(data)
	}
	if p.Start != nil {
		for _, check := range (scorerSuite{p.Start, data}).checks(p.Explains) {
			if p.Trainer != nil {
				check.Name = "without training, " + check.Name
			}
			checks = append(checks, check)
		}
	}
	if p.Augmenter != nil {
		checks = append(checks, AugmenterChecks(p.Augmenter)...)
	}
	return checks
}
