package nn

import (
	"math/bits"
	"math/rand/v2"

	"github.com/fraudd/fraudd/plugins/internal/nn/kernel"
)

// Noise disturbs batches, so that a network cannot learn its rows by heart.
type Noise struct {
	random *rand.Rand
	// normal is drawn once, and each batch gets a random window of it. Fresh draws
	// would cost more than a small network's whole step.
	normal Matrix
}

const windows = 1024

// NewNoise returns noise for batches of up to the given number of rows.
func NewNoise(rows, cols int, random *rand.Rand) Noise {
	normal := kernel.NewMatrix(rows+windows, cols)
	for i := range normal.Rows() {
		for j := range cols {
			normal.Row(i)[j] = float32(random.NormFloat64())
		}
	}
	return Noise{random, normal}
}

// Add adds normal noise with standard deviation sigma to x.
func (n Noise) Add(x Matrix, sigma float64) {
	from := n.random.IntN(windows)
	kernel.AddScaled(x, n.normal.Slice(from, from+x.Rows()), float32(sigma))
}

// Drop sets about the given share of x to 0. It picks with replacement, so a
// large share falls somewhat short.
func (n Noise) Drop(x Matrix, share float64) {
	rows, cols := uint64(x.Rows()), uint64(x.Cols())
	for range int(share*float64(rows*cols) + n.random.Float64()) {
		// One draw is a fraction in [0, 1), whose two leading digits are the place.
		i, rest := bits.Mul64(n.random.Uint64(), rows)
		j, _ := bits.Mul64(rest, cols)
		x.Row(int(i))[j] = 0
	}
}
