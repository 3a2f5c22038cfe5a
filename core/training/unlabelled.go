package training

import (
	"fmt"
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/policy"
	"github.com/fraudd/fraudd/core/scoring"
)

const (
	fewestUnlabelled = 20
	// leastHeldOut is the share of unlabelled rows that the thresholds need.
	leastHeldOut = 0.15
)

func knowsNoFraud(labels *fraud.Labels) bool {
	return labels == nil || labels.Classes.AboutFraud() && !slices.Contains(labels.Of, int32(len(labels.Classes)-1))
}

// doWithoutLabels takes all n rows for legitimate. Nothing can be tested, so the rows
// that do not train all serve to set the thresholds.
func (p *Plan) doWithoutLabels(n int) {
	labels := &fraud.Labels{Classes: fraud.TwoClasses(), Of: make([]int32, n)}
	if p.Labels != nil {
		labels.Column = p.Labels.Column
	}
	heldOut := max(1-p.origin.Split[0], leastHeldOut)
	p.Labels, p.origin.Unlabelled, p.origin.Split = labels, true, Shares{1 - heldOut, heldOut, 0}
}

func (p *Plan) checkEnoughUnlabelled() error {
	if n := len(p.Split.Train); n < fewestUnlabelled || len(p.Split.Validation) == 0 {
		return fmt.Errorf("too few rows to tell what is usual: %d are for training, which needs at least %d; add data, or raise the training share of --split", n, fewestUnlabelled)
	}
	return nil
}

// leaveUncalibrated takes the place of calibration and thresholds, for scores whose truth is not known.
func leaveUncalibrated(heldOut fraud.Scores) (scoring.Calibration, policy.ByMode) {
	identity := scoring.Calibration{{Slope: 1}}
	identity.Apply(heldOut) // it may round
	scores := make([]float32, heldOut.Len())
	for i := range scores {
		scores[i] = heldOut.Fraud(i)
	}
	return identity, policy.FitUnlabelled(scores)
}
