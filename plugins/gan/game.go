package gan

import (
	"cmp"
	"math"
	"math/rand/v2"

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
	net.Randomize(random)
	return player{net, net.NewOutputs(rows), net.NewOutputs(rows)}
}

// game is a generator G against a discriminator D, which gives the log-odds that a
// row is real (Goodfellow et al., 2014). Both move at once, so one pass through D
// gives the gradients of both.
type game struct {
	generator, discriminator player
	// frauds are in standard units.
	frauds  sdk.Rows
	moments *moments

	z nn.Matrix
	// shown is what D sees: a batch of real rows, and below it one of made rows.
	shown, genuine, made nn.Matrix
	// blur is the noise on shown.
	blur    nn.Matrix
	normals normals
	// leverage is, for each made row, the slope of G's loss over that of D's.
	leverage []float32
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
		blur:          kernel.NewMatrix(2*n, width),
		normals:       newNormals(windows+n*max(latent, 2*width), random),
		leverage:      make([]float32, n),
	}
}

// deal draws the chance of one step: real rows, z and noise.
func (g *game) deal(random *rand.Rand) {
	for i := range g.genuine.Rows() {
		copy(g.genuine.Row(i), g.frauds.Row(random.IntN(g.frauds.N)))
	}
	g.normals.fill(g.z, random)
	g.normals.fill(g.blur, random)
}

// show sets made = G(z), and adds noise with deviation sigma to all that D sees.
func (g *game) show(sigma float64) {
	kernel.Copy(g.made, g.generator.Forward(g.generator.ys, g.z))
	kernel.AddScaled(g.shown, g.blur, float32(sigma))
}

// forged returns the latest G(z).
func (g *game) forged() nn.Matrix { return g.generator.ys.Last(g.z.Rows()) }

// losses returns D's loss, −mean log σ(D(real)) − mean log σ(−D(made)), and G's,
// −mean log σ(D(made)), which stays steep while D is winning. It sets the gradients of
// both players' parameters, and G's include the penalty on its moments.
func (g *game) losses() (judged, forged float64) {
	d, n := g.discriminator, g.made.Rows()
	logits, slopes := d.Forward(d.ys, g.shown), d.dys.Last(2*n)
	for i := range n {
		onGenuine, onMade := logits.Row(i)[0], logits.Row(n + i)[0]
		doubt, up := logistic(onGenuine)
		trust, down := logistic(-onMade)
		judged += doubt + trust
		forged += trust - float64(onMade) // log σ(l) = log σ(−l) + l
		slopes.Row(i)[0], slopes.Row(n + i)[0] = float32(-up/float64(n)), float32(down/float64(n))
		g.leverage[i] = float32((down - 1) / down)
	}
	d.Backward(d.dys, d.ys, g.shown)

	// The way back through D is linear in each row's slope, so G's is a multiple of D's.
	dy := g.generator.dys.Last(n)
	d.MLP[0].InputGradient(dy, d.dys[0].Slice(n, 2*n))
	for i, factor := range g.leverage {
		row := dy.Row(i)
		for j := range row {
			row[j] *= factor
		}
	}
	g.moments.addGradient(dy, g.forged())
	g.generator.Backward(g.generator.dys, g.generator.ys, g.z)
	return judged / float64(n), forged / float64(n)
}

// logistic returns L = −log σ(l), and how steeply it falls: −∂L/∂l = σ(−l).
func logistic(l float32) (loss, fall float64) {
	// Beyond 30, the slope would only breed denormals.
	margin := float64(min(l, 30))
	odds := math.Exp(margin)
	return math.Log(1+odds) - margin, 1 / (1 + odds)
}
