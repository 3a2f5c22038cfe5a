package gullnet

import (
	"github.com/fraudd/fraudd/plugins/internal/nn"
	"github.com/fraudd/fraudd/plugins/internal/nn/kernel"
)

// product is y[o] = u[o]·v[o] with the geometric product, where u and v are the two
// halves of a row z. It has no weights, and holds one goroutine's memory. That has a
// column for each example, so that each term of the table is one long loop.
type product struct {
	algebra
	z, dz, y nn.Matrix
}

func newProduct(a algebra, rows, outputs int) *product {
	return &product{a, kernel.NewMatrix(2*outputs, rows), kernel.NewMatrix(2*outputs, rows), kernel.NewMatrix(outputs, rows)}
}

// forward computes y from z: y[result] = Σ sign·u[left]·v[right].
func (p *product) forward(y, z nn.Matrix) {
	u, v := halves(transposed(p.z, z))
	sum := zeros(p.y, y.Cols(), y.Rows())
	for o := 0; o < sum.Rows(); o += p.blades {
		for _, t := range p.table {
			addProduct(sum.Row(o+t.result), t.sign, u.Row(o+t.left), v.Row(o+t.right))
		}
	}
	kernel.Transpose(y, sum)
}

// backward computes dz from dy, for the z of the last forward:
// du[left] = Σ sign·dy[result]·v[right], and dv[right] = Σ sign·dy[result]·u[left].
func (p *product) backward(dz, dy nn.Matrix) {
	u, v := halves(p.z.Reshape(dz.Cols(), dz.Rows()))
	dy = transposed(p.y, dy)
	sum := zeros(p.dz, dz.Cols(), dz.Rows())
	du, dv := halves(sum)
	for o := 0; o < dy.Rows(); o += p.blades {
		for _, t := range p.table {
			addProduct(du.Row(o+t.left), t.sign, dy.Row(o+t.result), v.Row(o+t.right))
			addProduct(dv.Row(o+t.right), t.sign, dy.Row(o+t.result), u.Row(o+t.left))
		}
	}
	kernel.Transpose(dz, sum)
}

// productBounds returns the most that each |y| can be, given the most of each |z|.
func (a algebra) productBounds(z []float64) []float64 {
	u, v, y := z[:len(z)/2], z[len(z)/2:], make([]float64, len(z)/2)
	for o := 0; o < len(y); o += a.blades {
		for _, t := range a.table {
			y[o+t.result] += u[o+t.left] * v[o+t.right]
		}
	}
	return y
}

func addProduct(sum []float32, sign float32, a, b []float32) {
	a, b = a[:len(sum)], b[:len(sum)]
	for i := range sum {
		sum[i] += sign * a[i] * b[i]
	}
}

func halves(m nn.Matrix) (top, bottom nn.Matrix) {
	return m.Slice(0, m.Rows()/2), m.Slice(m.Rows()/2, m.Rows())
}

// transposed returns mᵀ, in the memory of room.
func transposed(room, m nn.Matrix) nn.Matrix {
	t := room.Reshape(m.Cols(), m.Rows())
	kernel.Transpose(t, m)
	return t
}

// zeros returns a matrix of zeros, in the memory of room.
func zeros(room nn.Matrix, rows, cols int) nn.Matrix {
	m := room.Reshape(rows, cols)
	for i := range rows {
		clear(m.Row(i))
	}
	return m
}
