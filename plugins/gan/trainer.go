package gan

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/fraudd/fraudd/plugins/internal/nn"
	"github.com/fraudd/fraudd/plugins/sdk"
)

const (
	// lastNoise is the share of the instance noise that is left at the end.
	lastNoise = 0.5
	// hopeless is a loss that no game recovers from. An even one has about 2.
	hopeless = 1e4
)

// trainer plays a game, and moves both players along their gradients.
type trainer struct {
	Settings
	game   *game
	random *rand.Rand
	adam   *nn.AdamW
	// averaged has the running mean of the generator's weights.
	averaged nn.MLP
	average  nn.Average
	step     int
}

func newTrainer(s Settings, frauds sdk.Rows, random *rand.Rand) *trainer {
	g := newGame(s, frauds, random)
	t := &trainer{
		Settings: s,
		game:     g,
		random:   random,
		adam:     nn.NewAdamW(append(g.generator.Params(), g.discriminator.Params()...)),
		averaged: nn.NewMLP(g.z.Cols(), s.Hidden, frauds.Width),
	}
	// With the usual momentum, the players circle each other.
	t.adam.Beta1 = 0.5
	t.average = nn.Average{Mean: t.averaged.Params(), Of: g.generator.Params()}
	return t
}

// generator returns the network to make rows with. It changes as play goes on.
func (t *trainer) generator() nn.MLP {
	if t.Average {
		return t.averaged
	}
	return t.game.generator.MLP
}

// play goes on up to the given step, and returns the mean losses on the way.
func (t *trainer) play(ctx context.Context, last int) (map[string]float64, error) {
	g, steps := t.game, float64(last-t.step)
	var judgedSum, forgedSum float64
	for t.step < last {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		t.step++
		g.deal(t.random)
		g.show(t.InstanceNoise * nn.Geometric(1, lastNoise, float64(t.step)/float64(t.Steps)))
		judged, forged := g.losses()
		t.adam.Step(t.LearningRate, 0)
		g.moments.observe(g.forged(), memory)
		t.average.Update()

		if loss := judged + forged; !(loss < hopeless) {
			return nil, fmt.Errorf("the loss diverged to %.3g at step %d; lower learning_rate from %v, or instance_noise from %v", loss, t.step, t.LearningRate, t.InstanceNoise)
		}
		judgedSum, forgedSum = judgedSum+judged, forgedSum+forged
	}
	return map[string]float64{"discriminator_loss": judgedSum / steps, "generator_loss": forgedSum / steps}, nil
}
