package gan

import (
	"math/rand/v2"

	"github.com/fraudd/fraudd/plugins/internal/nn"
)

// windows is about how many different rows a game draws its noise from.
const windows = 1 << 16

// normals are draws from the standard normal distribution.
type normals []float32

func newNormals(n int, random *rand.Rand) normals {
	draws := make(normals, n)
	for i := range draws {
		draws[i] = float32(random.NormFloat64())
	}
	return draws
}

// fill sets m to a random window of the draws, since fresh ones would add half to a
// step. A window may start at any number. [nn.Noise] has only a thousand rows, whose
// chance correlations a generator would learn.
func (draws normals) fill(m nn.Matrix, random *rand.Rand) {
	size := m.Rows() * m.Cols()
	m.SetFloats(draws[random.IntN(len(draws)-size+1):][:size])
}
