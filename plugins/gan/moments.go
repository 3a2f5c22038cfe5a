package gan

import (
	"github.com/fraudd/fraudd/plugins/internal/nn"
	"github.com/fraudd/fraudd/plugins/internal/nn/kernel"
	"github.com/fraudd/fraudd/plugins/sdk"
)

// memory is how much of the running gap each batch keeps. One batch's own gap is
// mostly chance, and the generator would shrink its rows to lessen that.
const memory = 0.9

// moments is the generator's penalty λ/(4d)·‖C − R‖², where C = yᵀy/n for its n
// rows y of d numbers, and R is the same for the frauds. In standard units, R is
// their correlations. A discriminator notices too slowly when those drift.
type moments struct {
	weight float64
	// target is n·R, and gap the running mean of n·(C − R).
	target, gap nn.Matrix

	latest, pull nn.Matrix // room for one batch's gap, and for y·gap
}

func newMoments(frauds sdk.Rows, batch int, weight float64) *moments {
	d := frauds.Width
	square := func() nn.Matrix { return kernel.NewMatrix(d, d) }
	m := &moments{weight: weight, target: square(), gap: square(), latest: square(), pull: kernel.NewMatrix(batch, d)}
	x := kernel.NewMatrix(frauds.N, d)
	x.SetFloats(frauds.Numbers)
	kernel.MulTransposed(m.latest, x, x)
	kernel.AddScaled(m.target, m.latest, float32(batch)/float32(frauds.N))
	return m
}

// observe takes a batch into the running gap, of which it keeps the given share.
func (m *moments) observe(y nn.Matrix, keep float32) {
	kernel.MulTransposed(m.latest, y, y)
	kernel.AddScaled(m.latest, m.target, -1)
	kernel.Blend(m.gap, m.latest, keep)
}

// addGradient adds the penalty's ∂L/∂y = λ/(nd)·y·(C − R) to dy.
func (m *moments) addGradient(dy, y nn.Matrix) {
	kernel.Mul(m.pull, y, m.gap)
	kernel.AddScaled(dy, m.pull, float32(m.weight/float64(y.Rows()*y.Rows()*y.Cols())))
}
