// Package rulelearner is the neuro-symbolic scorer: a batch-normalised network and a
// few IF-THEN rules, learned together and mixed as α·network + (1 − α)·rules. It also
// has that network alone, as a baseline.
package rulelearner

import (
	"context"
	"errors"
	"fmt"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/internal/classifier"
	"github.com/fraudd/fraudd/plugins/internal/objection"
	"github.com/fraudd/fraudd/plugins/sdk"
)

// The plugins' names and version.
const (
	Name    = "rulelearner"
	MLPName = "mlp"
	Version = "0.1.0"
)

// Hybrid is the rule learner. It implements [sdk.Trainer], [sdk.Explainer],
// [sdk.Sweepable] and [sdk.Validator].
type Hybrid struct {
	Network
	Logic

	network classifier.Scorer
	served  fraud.RuleSet
	classes int
}

// New returns the rule learner with its default settings.
func New() *Hybrid { return &Hybrid{Network: defaultNetwork(), Logic: defaultLogic()} }

// Validate returns every objection to the settings.
func (h *Hybrid) Validate() sdk.SettingErrors {
	return append(h.Network.Validate(), h.validate()...)
}

// Grid varies the number of rules and the weights of their losses.
func (*Hybrid) Grid() sdk.Grid {
	return sdk.Grid{
		"rules":              {"2", "4"},
		"lambda_consistency": {"3", "10"},
		"lambda_sparsity":    {"0.25", "2.5"},
		"lambda_confidence":  {"0.001", "0.01"},
	}
}

// fewestFrauds is the least that a rule can be told from chance by.
const fewestFrauds = 5

// Train fits both branches, and makes the rules crisp.
func (h *Hybrid) Train(ctx context.Context, job sdk.Job, report func(sdk.Progress)) (sdk.Fit, error) {
	classes := job.Layout.Classes
	if !classes.AboutFraud() {
		return sdk.Fit{}, fmt.Errorf("rules say what is fraud, and the classes are %q; name the one that counts as fraud with --positive", classes)
	}
	if frauds := classifier.Whole(job.RealTrain()).Count(len(classes))[len(classes)-1]; frauds < fewestFrauds {
		return sdk.Fit{}, fmt.Errorf("%d frauds are too few to learn rules from, which takes %d in every fold; label more, or train kestrel", frauds, fewestFrauds)
	}
	return train(ctx, h.Network, &h.Logic, job, report)
}

// Load makes h score with a fit's network, and with exactly its rules.
func (h *Hybrid) Load(fit sdk.Fit) error {
	if fit.Rules == nil {
		return objection.Unusable(Name, errors.New("it has no rule set"))
	}
	if err := fit.Check(); err != nil {
		return objection.Unusable(Name, err)
	}
	h.served, h.classes = *fit.Rules, len(fit.Layout.Classes)
	return h.network.Restore(Name, fit, classifier.DenseBlueprint)
}

// Inputs names the numbers that the loaded model was trained on.
func (h *Hybrid) Inputs() []string { return h.network.Inputs() }

// Score gives α·network + (1 − α)·rules. The rules give a review class nothing.
func (h *Hybrid) Score(ctx context.Context, rows sdk.Rows, out sdk.Scores) error {
	if err := h.network.Score(ctx, rows, out); err != nil {
		return err
	}
	alpha := h.served.Alpha
	for i := range rows.N {
		p, rules := out.Row(i), verdict(h.served.Rules, rows.Row(i))
		for class := range p {
			p[class] *= alpha
		}
		p[0] += (1 - alpha) * (1 - rules)
		p[len(p)-1] += (1 - alpha) * rules
	}
	return nil
}

// verdict is the rules' branch: 1 − Π (1 − confidence) over the rules that fire.
func verdict(rules []fraud.Rule, row []float32) (p float32) {
	for _, rule := range rules {
		if rule.Fires(row) {
			p += (1 - p) * rule.Confidence
		}
	}
	return p
}

// Explain names the rules that fire, and gives each branch's probability of fraud.
func (h *Hybrid) Explain(ctx context.Context, rows sdk.Rows, out []sdk.Remarks) error {
	network := fraud.NewScores(rows.N, h.classes)
	if err := h.network.Score(ctx, rows, network); err != nil {
		return err
	}
	for i := range out {
		for r, rule := range h.served.Rules {
			if rule.Fires(rows.Row(i)) {
				out[i].Fired = append(out[i].Fired, r)
			}
		}
		out[i].Branches = []fraud.Branch{
			{Name: fraud.NetworkBranch, Value: network.Fraud(i)},
			{Name: fraud.RulesBranch, Value: verdict(h.served.Rules, rows.Row(i))},
		}
	}
	return nil
}
