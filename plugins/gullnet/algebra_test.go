package gullnet

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/fraudd/fraudd/plugins/internal/nn"
	"github.com/fraudd/fraudd/plugins/internal/nn/kernel"
)

var signatures = [][]int{{-1}, {1, 1}, {-1, -1}, {1, 1, 1}, {0, 1, 1}, {1, -1, -1, -1}}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(5, 6)) }

func randomMatrix(random *rand.Rand, rows, cols int) nn.Matrix {
	m := kernel.NewMatrix(rows, cols)
	nn.Randomize(m, 1, random)
	return m
}

// times multiplies multivectors as a product layer does.
func (a algebra) times(first []float32, rest ...[]float32) []float32 {
	for _, next := range rest {
		y, z := kernel.NewMatrix(1, a.blades), kernel.NewMatrix(1, 2*a.blades)
		z.SetFloats(slices.Concat(first, next))
		newProduct(a, 1, a.blades).forward(y, z)
		first = y.Floats()
	}
	return first
}

// blade returns a multiple of one blade.
func (a algebra) blade(index int, size float32) []float32 {
	m := make([]float32, a.blades)
	m[index] = size
	return m
}

func checkClose(t *testing.T, name string, got, want []float32) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-4 }) {
		t.Errorf("%s is %v, want %v", name, got, want)
	}
}

func TestProductIsAssociative(t *testing.T) {
	for _, signature := range signatures {
		a := newAlgebra(signature)
		m := randomMatrix(seeded(), 3, a.blades)
		x, y, z := m.Row(0), m.Row(1), m.Row(2)
		checkClose(t, fmt.Sprint(signature, ": (xy)z"), a.times(a.times(x, y), z), a.times(x, a.times(y, z)))
	}
}

func TestBasisVectorsSquareToTheSignatureAndAnticommute(t *testing.T) {
	for _, signature := range signatures {
		a := newAlgebra(signature)
		e := func(i int) []float32 { return a.blade(1<<i, 1) }
		for i, square := range signature {
			checkClose(t, fmt.Sprintf("%v: e%d²", signature, i+1), a.times(e(i), e(i)), a.blade(0, float32(square)))
			for j := range i {
				checkClose(t, fmt.Sprintf("%v: e%de%d", signature, j+1, i+1), a.times(e(j), e(i)), a.blade(1<<i|1<<j, 1))
				checkClose(t, fmt.Sprintf("%v: e%de%d", signature, i+1, j+1), a.times(e(i), e(j)), a.blade(1<<i|1<<j, -1))
			}
		}
	}
}

func TestQuaternionsKeepHamiltonsRule(t *testing.T) {
	a := newAlgebra([]int{-1, -1})
	i, j, k, minusOne := a.blade(1, 1), a.blade(2, 1), a.blade(3, 1), a.blade(0, -1)
	for name, got := range map[string][]float32{"i²": a.times(i, i), "j²": a.times(j, j), "k²": a.times(k, k), "ijk": a.times(i, j, k)} {
		checkClose(t, name, got, minusOne)
	}
}

// R = cos(θ/2) − sin(θ/2)·e₁e₂ turns e₁ toward e₂ by θ, and leaves e₃ alone.
func TestRotorRotates(t *testing.T) {
	const angle, x, y, z = 0.7, 2, -3, 5
	a := newAlgebra([]int{1, 1, 1})
	vector := func(x, y, z float64) []float32 { return []float32{1: float32(x), 2: float32(y), 4: float32(z), 7: 0} }
	rotor := func(angle float64) []float32 {
		return []float32{0: float32(math.Cos(angle / 2)), 3: float32(-math.Sin(angle / 2)), 7: 0}
	}
	sin, cos := math.Sincos(angle)
	checkClose(t, "R v R⁻¹", a.times(rotor(angle), vector(x, y, z), rotor(-angle)), vector(x*cos-y*sin, x*sin+y*cos, z))
}
