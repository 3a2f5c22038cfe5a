package gan

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/internal/nn"
)

// smallGame is dealt and ready for either loss.
func smallGame() *game {
	random, frauds := rand.New(rand.NewPCG(5, 6)), fraud.NewRows(20, 3, 0)
	for at := range frauds.Numbers {
		frauds.Numbers[at] = float32(random.NormFloat64())
	}
	g := newGame(Settings{Hidden: []int{7, 5}, Latent: 4, BatchSize: 6, MomentWeight: 2}, frauds, random)
	for _, p := range append(g.generator.Params(), g.discriminator.Params()...) {
		fillNormal(p.Value, 0.5, random)
	}
	g.deal(0.3, random)
	g.forge()
	return g
}

// checkSlopes compares the gradients that loss sets with its finite differences.
func checkSlopes(t *testing.T, params []nn.Param, loss func() float64) {
	t.Helper()
	const h = 1e-3
	for i, p := range params {
		loss()
		for k, got := range p.Grad.Floats() {
			w := &p.Value.Row(k / p.Value.Cols())[k%p.Value.Cols()]
			at := func(step float32) float64 {
				defer func(was float32) { *w = was }(*w)
				*w += step
				return loss()
			}
			if want := (at(h) - at(-h)) / (2 * h); !(math.Abs(float64(got)-want) <= 1e-3+0.01*math.Abs(want)) {
				t.Errorf("parameter %d, element %d: the gradient is %v, and the slope %v", i, k, got, want)
			}
		}
	}
}

func TestTheDiscriminatorsGradientsMatchFiniteDifferences(t *testing.T) {
	g := smallGame()
	checkSlopes(t, g.discriminator.Params(), g.discriminatorLoss)
}

func TestTheGeneratorsGradientsMatchFiniteDifferences(t *testing.T) {
	g := smallGame()
	checkSlopes(t, g.generator.Params(), func() (penalty float64) {
		g.forge()
		g.moments.observe(g.forged(), 0)
		for _, gap := range g.moments.gap.Floats() {
			penalty += g.moments.weight / float64(4*g.frauds.Width) * float64(gap*gap)
		}
		return g.generatorLoss() + penalty
	})
}
