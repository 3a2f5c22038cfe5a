package gan

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/fraudd/fraudd/plugins/internal/nn"
	"github.com/fraudd/fraudd/plugins/internal/nn/kernel"
	"github.com/fraudd/fraudd/plugins/sdk"
)

// player is a network with room for its outputs and their gradients.
type player struct {
	nn.MLP
	ys, dys nn.Outputs
}

func newPlayer(inputs int, hidden []int, outputs, rows int, random *rand.Rand) player {
	net := nn.NewMLP(inputs, hidden, outputs)
	for _, layer := range net {
		layer.Randomize(random)
	}
	return player{net, net.NewOutputs(rows), net.NewOutputs(rows)}
}

// game is a generator G against a discriminator D, which gives the log-odds that a
// row is real (Goodfellow et al., 2014).
type game struct {
	generator, discriminator player
	// frauds are in standard units.
	frauds  sdk.Rows
	moments *moments

	z nn.Matrix
	// shown is what D sees: a batch of real rows, and below it one of made rows.
	shown, genuine, made nn.Matrix
	// blur is the noise on the made rows.
	blur nn.Matrix
}

func newGame(s Settings, frauds sdk.Rows, random *rand.Rand) *game {
	width := frauds.Width
	n, latent := s.BatchSize, cmp.Or(s.Latent, width)
	shown := kernel.NewMatrix(2*n, width)
	return &game{
		generator:     newPlayer(latent, s.Hidden, width, n, random),
		discriminator: newPlayer(width, s.Hidden, 1, 2*n, random),
		frauds:        frauds,
		moments:       newMoments(frauds, n, s.MomentWeight),
		z:             kernel.NewMatrix(n, latent),
		shown:         shown,
		genuine:       shown.Slice(0, n),
		made:          shown.Slice(n, 2*n),
		blur:          kernel.NewMatrix(n, width),
	}
}

// deal draws the chance of one step: real rows, z, and noise with deviation sigma.
func (g *game) deal(sigma float64, random *rand.Rand) {
	fillNormal(g.z, 1, random)
	fillNormal(g.blur, sigma, random)
	fillNormal(g.genuine, sigma, random)
	for i := range g.genuine.Rows() {
		row := g.genuine.Row(i)
		for j, x := range g.frauds.Row(random.IntN(g.frauds.N)) {
			row[j] += x
		}
	}
}

func fillNormal(m nn.Matrix, sigma float64, random *rand.Rand) {
	for i := range m.Rows() {
		row := m.Row(i)
		for j := range row {
			row[j] = float32(sigma * random.NormFloat64())
		}
	}
}

// forge sets made = G(z) + blur.
func (g *game) forge() {
	kernel.Copy(g.made, g.generator.Forward(g.generator.ys, g.z))
	kernel.AddScaled(g.made, g.blur, 1)
}

// forged returns the latest G(z).
func (g *game) forged() nn.Matrix { return g.generator.ys.Last(g.z.Rows()) }

// discriminatorLoss is −mean log σ(D(real)) − mean log σ(−D(made)). It sets the
// gradients of D's parameters.
func (g *game) discriminatorLoss() float64 {
	d, n := g.discriminator, g.made.Rows()
	logits, slopes := d.Forward(d.ys, g.shown), d.dys.Last(2*n)
	loss := logistic(slopes.Slice(0, n), logits.Slice(0, n), +1) + logistic(slopes.Slice(n, 2*n), logits.Slice(n, 2*n), -1)
	d.Backward(d.dys, d.ys, g.shown)
	return loss
}

// generatorLoss is −mean log σ(D(made)), which stays steep while D is winning. It
// sets the gradients of G's parameters, by way of D's inputs, for that loss plus the
// penalty on its moments.
func (g *game) generatorLoss() float64 {
	d, n := g.discriminator, g.made.Rows()
	loss := logistic(d.dys.Last(n), d.Forward(d.ys, g.made), +1)
	for i, layer := range slices.Backward(d.MLP) {
		dy, dx := d.dys[i].Slice(0, n), g.generator.dys.Last(n)
		if i > 0 {
			dx = d.dys[i-1].Slice(0, n)
		}
		if layer.ReLU {
			kernel.ReLUGradient(dy, d.ys[i].Slice(0, n))
		}
		layer.InputGradient(dx, dy)
	}
	g.moments.addGradient(g.generator.dys.Last(n), g.forged())
	g.generator.Backward(g.generator.dys, g.generator.ys, g.z)
	return loss
}

// logistic returns L = −mean log σ(sign·l), and sets ∂L/∂l = −sign·σ(−sign·l)/n.
func logistic(slopes, logits nn.Matrix, sign float64) (loss float64) {
	n := float64(logits.Rows())
	for i := range logits.Rows() {
		// Beyond 30, the slope would only breed denormals.
		margin := min(sign*float64(logits.Row(i)[0]), 30)
		loss += max(-margin, 0) + math.Log1p(math.Exp(-math.Abs(margin)))
		slopes.Row(i)[0] = float32(-sign / (1 + math.Exp(margin)) / n)
	}
	return loss / n
}
