package rulelearner

import (
	"github.com/fraudd/fraudd/plugins/internal/classifier"
	"github.com/fraudd/fraudd/plugins/internal/objection"
	"github.com/fraudd/fraudd/plugins/sdk"
)

// Network is the part of a config block that both plugins have. Like [Logic], it
// matters only to training.
type Network struct {
	// Hidden is the width of each hidden layer.
	Hidden []int `json:"hidden"`
	classifier.Recipe

	// ClassBalance weights each class by (first class's size / its size) to this power.
	ClassBalance float64 `json:"class_balance"`
	// L2Penalty is weight decay as plain Adam has it: added to the gradient.
	L2Penalty float64 `json:"l2_penalty"`
	// ClipNorm is the most that the gradient's length may be, or 0 for any.
	ClipNorm float64 `json:"clip_norm"`
	// Average keeps the mean of the recent steps' weights, and not the last ones.
	Average bool `json:"average"`
	// SkipEasyRows takes each gradient from a sample of the batch; see [sieve].
	SkipEasyRows bool `json:"skip_easy_rows"`

	// StopOn is the validation figure that chooses the best epoch.
	StopOn Figure `json:"stop_on"`
	// Patience is how many epochs past the best one a run goes on.
	Patience int `json:"patience"`
	// EarliestStop is the share of the epochs that is run whatever the figure does.
	EarliestStop float64 `json:"earliest_stop"`
}

// Figure is a measure of the network on the validation rows.
type Figure string

// The figures that a run can stop on.
const (
	Loss  Figure = "loss"
	PRAUC Figure = "pr_auc"
)

// Logic is the part of a config block that is about the rules.
type Logic struct {
	// Rules is how many are learned. Fewer may survive.
	Rules int `json:"rules"`
	// Cuts is how many are learned on each input, in each direction.
	Cuts int `json:"cuts"`
	// The temperature τ falls geometrically from its start to its end, over the share of
	// the epochs that Annealing gives.
	TemperatureStart float64 `json:"temperature_start"`
	TemperatureEnd   float64 `json:"temperature_end"`
	Annealing        float64 `json:"annealing"`
	// RuleLearningRate is Adam's for the conditions' weights and the confidences.
	RuleLearningRate float64 `json:"rule_learning_rate"`
	// CutLearningRate is lower, or a rule that has found nothing yet drags the cuts away from one that has.
	CutLearningRate float64 `json:"cut_learning_rate"`

	// LearnThroughMix has the network learn from the mixed probability, and not from its
	// own. It then neglects the frauds that a rule catches.
	LearnThroughMix bool `json:"learn_through_mix"`

	// The λs weight the three losses besides cross-entropy.
	LambdaConsistency float64 `json:"lambda_consistency"`
	LambdaSparsity    float64 `json:"lambda_sparsity"`
	LambdaConfidence  float64 `json:"lambda_confidence"`
	// ConsistencyMargin is how far from ½ the network must be for the rules to follow it.
	ConsistencyMargin float64 `json:"consistency_margin"`

	// MinStrength and MinConfidence are what a soft condition and a soft rule need to be kept.
	MinStrength   float64 `json:"min_strength"`
	MinConfidence float64 `json:"min_confidence"`
	// MaxConditions is the most that a crisp rule has.
	MaxConditions int `json:"max_conditions"`
	// Beta is that of the Fβ that the crisp rules are refitted for.
	Beta float64 `json:"beta"`
}

func defaultNetwork() Network {
	recipe := classifier.DefaultRecipe()
	// Normalising needs larger batches where fraud is rare, and shrunken weights make its steps wilder.
	recipe.BatchSize, recipe.WeightDecay = 512, 0.1
	return Network{
		Hidden:       []int{64, 32},
		Recipe:       recipe,
		Average:      true,
		SkipEasyRows: true,
		StopOn:       Loss,
		Patience:     80,
		EarliestStop: 0.2,
	}
}

func defaultLogic() Logic {
	return Logic{
		Rules:             4,
		Cuts:              2,
		TemperatureStart:  0.5,
		TemperatureEnd:    0.05,
		Annealing:         0.2,
		RuleLearningRate:  0.02,
		CutLearningRate:   0.001,
		LambdaConsistency: 10,
		LambdaSparsity:    0.25,
		LambdaConfidence:  0.001,
		ConsistencyMargin: 0.2,
		MinStrength:       0.1,
		MinConfidence:     0.12,
		MaxConditions:     5,
		Beta:              2.5,
	}
}

const (
	maxLayers = 8
	maxWidth  = 2048
	// minBatch rows are needed for a mean and variance to normalise by.
	minBatch = 8
	maxRules = 16
	maxCuts  = 8
)

// Validate returns every objection to the settings.
func (n Network) Validate() sdk.SettingErrors {
	o := objection.List(n.Recipe.Validate())
	o.Hidden(n.Hidden, maxLayers, maxWidth)
	o.Check(n.BatchSize < 1 || n.BatchSize >= minBatch, "batch_size", "batch_size is %d; batch normalisation needs at least %d", n.BatchSize, minBatch)
	o.Between("class_balance", n.ClassBalance, 0, 1)
	o.Between("l2_penalty", n.L2Penalty, 0, 1)
	o.Check(n.ClipNorm >= 0, "clip_norm", "clip_norm is %v; make it more than 0, or 0 for no clipping", n.ClipNorm)
	o.Check(n.StopOn == Loss || n.StopOn == PRAUC, "stop_on", "stop_on is %q; make it %q or %q", n.StopOn, Loss, PRAUC)
	o.Check(n.Patience >= 1, "patience", "patience is %d; make it 1 or more", n.Patience)
	o.Between("earliest_stop", n.EarliestStop, 0, 1)
	return sdk.SettingErrors(o)
}

func (l Logic) validate() sdk.SettingErrors {
	var o objection.List
	o.Within("rules", l.Rules, 1, maxRules)
	o.Within("cuts", l.Cuts, 1, maxCuts)
	o.Between("temperature_start", l.TemperatureStart, 0.001, 100)
	o.Between("temperature_end", l.TemperatureEnd, 0.001, 100)
	o.Check(l.TemperatureEnd <= l.TemperatureStart, "temperature_end",
		"temperature_end is %v, and rules harden only as it falls; make it at most temperature_start (%v)", l.TemperatureEnd, l.TemperatureStart)
	o.Between("annealing", l.Annealing, 0, 1)
	o.Between("rule_learning_rate", l.RuleLearningRate, 1e-6, 1)
	o.Between("cut_learning_rate", l.CutLearningRate, 0, 1)
	o.Between("lambda_consistency", l.LambdaConsistency, 0, 1000)
	o.Between("lambda_sparsity", l.LambdaSparsity, 0, 1000)
	o.Between("lambda_confidence", l.LambdaConfidence, 0, 1000)
	o.Between("consistency_margin", l.ConsistencyMargin, 0, 0.5)
	o.Between("min_strength", l.MinStrength, 0, 1)
	o.Between("min_confidence", l.MinConfidence, 0, 1)
	o.Within("max_conditions", l.MaxConditions, 1, mostDrafted)
	o.Between("beta", l.Beta, 0.1, 10)
	return sdk.SettingErrors(o)
}
