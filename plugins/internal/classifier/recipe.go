package classifier

import (
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/internal/objection"
)

// Recipe is the part of a config block that says how a network is trained.
type Recipe struct {
	// Epochs counts the passes over the training rows. With 0 it suits the data, and
	// training stops once the validation loss has clearly turned up.
	Epochs int `json:"epochs"`
	// BatchSize is the most rows in one step.
	BatchSize int `json:"batch_size"`
	// LearningRate is AdamW's.
	LearningRate float64 `json:"learning_rate"`

	// The restraints against overfitting start at these values and fade as training goes on.

	// WeightDecay is AdamW's.
	WeightDecay float64 `json:"weight_decay"`
	// InputNoise is the standard deviation of the noise on the scaled inputs.
	InputNoise float64 `json:"input_noise"`
	// InputDropout is the share of inputs that are replaced by their median.
	InputDropout float64 `json:"input_dropout"`
}

// DefaultRecipe suits small networks on both few rows and many.
func DefaultRecipe() Recipe {
	return Recipe{
		BatchSize:    256,
		LearningRate: 0.01,
		WeightDecay:  0.3,
		InputNoise:   0.4,
		InputDropout: 0.1,
	}
}

const (
	maxEpochs = 1_000_000
	maxBatch  = 65536
)

// Validate returns every objection to the recipe.
func (r Recipe) Validate() fraud.SettingErrors {
	var o objection.List
	o.Check(r.Epochs >= 0 && r.Epochs <= maxEpochs, "epochs", "epochs is %d; make it from 1 to %d, or 0 to suit the data", r.Epochs, maxEpochs)
	o.Within("batch_size", r.BatchSize, 1, maxBatch)
	o.Check(r.LearningRate > 0, "learning_rate", "learning_rate is %v; make it more than 0, such as %v", r.LearningRate, DefaultRecipe().LearningRate)
	o.Check(r.WeightDecay >= 0, "weight_decay", "weight_decay is %v; make it 0 or more", r.WeightDecay)
	o.Check(r.InputNoise >= 0, "input_noise", "input_noise is %v; make it 0 or more", r.InputNoise)
	o.Check(r.InputDropout >= 0 && r.InputDropout < 1, "input_dropout", "input_dropout is %v; make it from 0 to less than 1", r.InputDropout)
	return fraud.SettingErrors(o)
}
