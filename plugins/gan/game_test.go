package gan

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/internal/nn"
	"github.com/fraudd/fraudd/plugins/internal/nn/kernel"
)

func smallGame(hidden ...int) *game {
	random, frauds := rand.New(rand.NewPCG(5, 6)), fraud.NewRows(20, 3, 0)
	copy(frauds.Numbers, newNormals(len(frauds.Numbers), random))
	g := newGame(Settings{Hidden: hidden, Latent: 4, BatchSize: 6, MomentWeight: 2}, frauds, random)
	for _, p := range append(g.generator.Params(), g.discriminator.Params()...) {
		g.normals.fill(p.Value, random)
		kernel.AddScaled(p.Value, p.Value, -0.5)
	}
	return g
}

// replay returns the losses of the same deal each time, with the penalty in G's.
func replay(g *game) (judged, forged float64) {
	g.deal(rand.New(rand.NewPCG(7, 8)))
	g.show(0.3)
	g.moments.observe(g.forged(), 0)
	judged, forged = g.losses()
	for _, gap := range g.moments.gap.Floats() {
		forged += g.moments.weight / float64(4*g.frauds.Width) * math.Pow(float64(gap)/float64(g.z.Rows()), 2)
	}
	return judged, forged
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

func TestBothPlayersGradientsMatchFiniteDifferences(t *testing.T) {
	for _, hidden := range [][]int{{}, {7}, {7, 5}} {
		g := smallGame(hidden...)
		checkSlopes(t, g.discriminator.Params(), func() float64 { judged, _ := replay(g); return judged })
		checkSlopes(t, g.generator.Params(), func() float64 { _, forged := replay(g); return forged })
	}
}

func TestTheGeneratorStillLearnsFromADiscriminatorThatIsSure(t *testing.T) {
	g := smallGame(7)
	g.discriminator.MLP[1].B.Value.Row(0)[0] = -200
	// A float32 near 200 is too coarse for finite differences, but the slopes are the same at any sure logit.
	replay(g)
	sure := g.generator.MLP[0].W.Grad.Floats()
	g.discriminator.MLP[1].B.Value.Row(0)[0] = -20
	replay(g)
	for k, want := range g.generator.MLP[0].W.Grad.Floats() {
		if !(math.Abs(float64(sure[k]-want)) < 1e-4) {
			t.Errorf("element %d: the gradient is %v, want %v", k, sure[k], want)
		}
	}
}
