// Package gan is an augmenter that trains a generative adversarial network on the
// frauds, and has its generator make new ones.
package gan

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/synth"
	"github.com/fraudd/fraudd/plugins/internal/nn"
	"github.com/fraudd/fraudd/plugins/sdk"
)

// The plugin's name and version.
const (
	Name    = "gan"
	Version = "0.1.0"
)

// GAN is the plugin. It implements [sdk.Augmenter] and [sdk.Validator].
type GAN struct{ Settings }

// New returns the plugin with its default settings.
func New() *GAN { return &GAN{defaults()} }

// Augment trains a generator on the frauds, and returns rows that it makes.
func (a *GAN) Augment(ctx context.Context, order sdk.Order, report func(sdk.Progress)) (sdk.Rows, error) {
	random := rand.New(rand.NewPCG(order.Seed, 0))
	units := synth.MomentsOf(order.Frauds)
	frauds := units.Standardise(order.Frauds)
	if a.Marginals {
		frauds = tame(frauds)
	}
	g := newGame(a.Settings, frauds, random)
	if err := a.train(ctx, g, random, report); err != nil {
		return sdk.Rows{}, err
	}
	restore := func(j int, x float32) float64 { return units.Mean[j] + units.Deviation[j]*float64(x) }
	if a.Marginals {
		restore = newMarginals(g.sample(referenceRows, random), order.Frauds).match
	}
	made := g.sample(order.Count, random)
	for at, x := range made.Numbers {
		made.Numbers[at] = fraud.Narrow(restore(at%made.Width, x))
	}
	return made, nil
}

const (
	reportEvery = 100
	// lastNoise is the share of the instance noise that is left at the end.
	lastNoise = 0.5
	// hopeless is a loss that no game recovers from. An even one has about 2.
	hopeless = 1e4
)

// train plays the game, and leaves in it the generator to sample from.
func (s Settings) train(ctx context.Context, g *game, random *rand.Rand, report func(sdk.Progress)) error {
	forger, judge := nn.NewAdamW(g.generator.Params()), nn.NewAdamW(g.discriminator.Params())
	// With the usual momentum, the players circle each other.
	forger.Beta1, judge.Beta1 = 0.5, 0.5
	average := nn.Average{Mean: nn.NewMLP(g.z.Cols(), s.Hidden, g.frauds.Width).Params(), Of: g.generator.Params()}
	for step := 1; step <= s.Steps; step++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		g.deal(s.InstanceNoise*nn.Geometric(1, lastNoise, float64(step)/float64(s.Steps)), random)
		g.forge()
		judged := g.discriminatorLoss()
		judge.Step(s.LearningRate, 0)
		forged := g.generatorLoss()
		forger.Step(s.LearningRate, 0)
		g.moments.observe(g.forged(), memory)
		average.Update()

		if loss := judged + forged; !(loss < hopeless) {
			return fmt.Errorf("the loss diverged to %.3g at step %d; lower learning_rate from %v, or instance_noise from %v", loss, step, s.LearningRate, s.InstanceNoise)
		}
		if step%reportEvery == 0 || step == s.Steps {
			report(sdk.Progress{Step: step, Steps: s.Steps, Figures: map[string]float64{"discriminator_loss": judged, "generator_loss": forged}})
		}
	}
	if s.Average {
		nn.Copy(average.Of, average.Mean)
	}
	return nil
}

// sample returns n rows of the generator's, in standard units.
func (g *game) sample(n int, random *rand.Rand) sdk.Rows {
	rows := fraud.NewRows(n, g.made.Cols(), 0)
	for from := 0; from < n; from += g.z.Rows() {
		fillNormal(g.z, 1, random)
		copy(rows.Numbers[from*rows.Width:], g.generator.Forward(g.generator.ys, g.z).Floats())
	}
	return rows
}
