package gan

import (
	"github.com/fraudd/fraudd/plugins/internal/objection"
	"github.com/fraudd/fraudd/plugins/sdk"
)

// Settings are the plugin's config block.
type Settings struct {
	// Hidden is the width of each hidden layer, in both networks.
	Hidden []int `json:"hidden"`
	// Latent is the width of the generator's noise. With 0 it is that of a row.
	Latent int `json:"latent"`
	// Steps counts the updates of each network.
	Steps int `json:"steps"`
	// BatchSize is how many real rows, and how many made ones, each step sees.
	BatchSize int `json:"batch_size"`
	// LearningRate is Adam's.
	LearningRate float64 `json:"learning_rate"`

	// The rest steady the game. With all of them off, it is the plain GAN.

	// InstanceNoise is the standard deviation of the noise on all that the
	// discriminator sees, at the start. It fades to half of that.
	InstanceNoise float64 `json:"instance_noise"`
	// MomentWeight is that of the generator's penalty for straying from the frauds' correlations.
	MomentWeight float64 `json:"moment_weight"`
	// Average makes the rows with a running mean of the generator's weights.
	Average bool `json:"average"`
	// Marginals trains on columns with tamer tails, and maps each made one, by rank,
	// onto the real one.
	Marginals bool `json:"marginals"`
}

func defaults() Settings {
	return Settings{
		Hidden:        []int{128},
		Steps:         18000,
		BatchSize:     32,
		LearningRate:  0.002,
		InstanceNoise: 1,
		MomentWeight:  2,
		Average:       true,
		Marginals:     true,
	}
}

const (
	maxLayers = 8
	maxWidth  = 2048
	maxSteps  = 10_000_000
	maxBatch  = 8192
)

// Validate returns every objection to the settings.
func (s Settings) Validate() sdk.SettingErrors {
	var o objection.List
	o.Hidden(s.Hidden, maxLayers, maxWidth)
	o.Within("latent", s.Latent, 0, maxWidth)
	o.Within("steps", s.Steps, 1, maxSteps)
	o.Within("batch_size", s.BatchSize, 2, maxBatch)
	o.Check(s.LearningRate > 0, "learning_rate", "learning_rate is %v; make it more than 0, such as %v", s.LearningRate, defaults().LearningRate)
	o.Check(s.InstanceNoise >= 0, "instance_noise", "instance_noise is %v; make it 0 or more", s.InstanceNoise)
	o.Check(s.MomentWeight >= 0, "moment_weight", "moment_weight is %v; make it 0 or more", s.MomentWeight)
	return sdk.SettingErrors(o)
}
