package kestrel

import (
	"fmt"

	"github.com/fraudd/fraudd/plugins/sdk"
)

// Settings are the plugin's config block. They matter only to training.
type Settings struct {
	// Hidden is the width of each hidden layer. With none, the model is a logistic regression.
	Hidden []int `json:"hidden"`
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

func defaults() Settings {
	return Settings{
		Hidden:       []int{32, 16},
		BatchSize:    256,
		LearningRate: 0.01,
		WeightDecay:  0.3,
		InputNoise:   0.4,
		InputDropout: 0.1,
	}
}

const (
	maxLayers = 8
	maxWidth  = 2048
	maxEpochs = 1_000_000
	maxBatch  = 65536
)

// Validate returns every objection to the settings.
func (s Settings) Validate() sdk.SettingErrors {
	var problems sdk.SettingErrors
	check := func(ok bool, path, format string, args ...any) {
		if !ok {
			problems = append(problems, sdk.SettingError{Path: path, Message: fmt.Sprintf(format, args...)})
		}
	}
	check(len(s.Hidden) <= maxLayers, "hidden", "hidden has %d layers; give it at most %d", len(s.Hidden), maxLayers)
	for i, width := range s.Hidden {
		check(width >= 1 && width <= maxWidth, fmt.Sprintf("hidden.%d", i), "hidden has a layer of width %d; make it from 1 to %d", width, maxWidth)
	}
	check(s.Epochs >= 0 && s.Epochs <= maxEpochs, "epochs", "epochs is %d; make it from 1 to %d, or 0 to suit the data", s.Epochs, maxEpochs)
	check(s.BatchSize >= 1 && s.BatchSize <= maxBatch, "batch_size", "batch_size is %d; make it from 1 to %d", s.BatchSize, maxBatch)
	check(s.LearningRate > 0, "learning_rate", "learning_rate is %v; make it more than 0, such as %v", s.LearningRate, defaults().LearningRate)
	check(s.WeightDecay >= 0, "weight_decay", "weight_decay is %v; make it 0 or more", s.WeightDecay)
	check(s.InputNoise >= 0, "input_noise", "input_noise is %v; make it 0 or more", s.InputNoise)
	check(s.InputDropout >= 0 && s.InputDropout < 1, "input_dropout", "input_dropout is %v; make it from 0 to less than 1", s.InputDropout)
	return problems
}
