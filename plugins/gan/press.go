package gan

import (
	"math/rand/v2"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/internal/nn"
	"github.com/fraudd/fraudd/plugins/internal/nn/kernel"
	"github.com/fraudd/fraudd/plugins/sdk"
)

const (
	snapshotRows = 300
	// referenceRows is how many made rows show the generator's own marginals.
	referenceRows = 8192
)

// press makes rows with a generator, which it only reads.
type press struct {
	generator nn.MLP
	units     units

	z  nn.Matrix
	ys nn.Outputs
}

func newPress(generator nn.MLP, u units) press {
	return press{generator, u, kernel.NewMatrix(snapshotRows, generator[0].W.Value.Rows()), generator.NewOutputs(snapshotRows)}
}

// print returns n rows in the order's units.
func (p press) print(n int, random *rand.Rand) sdk.Rows {
	reference := p.sample(referenceRows, random)
	return p.units.restore(p.sample(n, random), reference)
}

// snapshot is a quick print whose rows are ranked among themselves. It has a source
// of its own, so it takes no chance from the game, and it starts from the same z each
// time, so rows move only as the generator does.
func (p press) snapshot(seed uint64) sdk.Rows {
	made := p.sample(snapshotRows, rand.New(rand.NewPCG(seed, 1)))
	return p.units.restore(made, made)
}

// sample returns n rows of the generator's, in standard units.
func (p press) sample(n int, random *rand.Rand) sdk.Rows {
	rows := fraud.NewRows(n, len(p.units.Mean), 0)
	for from := 0; from < n; from += p.z.Rows() {
		p.z.SetFloats(newNormals(p.z.Rows()*p.z.Cols(), random))
		copy(rows.Numbers[from*rows.Width:], p.generator.Forward(p.ys, p.z).Floats())
	}
	return rows
}
