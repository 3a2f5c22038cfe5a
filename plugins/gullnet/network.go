package gullnet

import (
	"math/rand/v2"
	"slices"

	"github.com/fraudd/fraudd/plugins/internal/classifier"
	"github.com/fraudd/fraudd/plugins/internal/nn"
	"github.com/fraudd/fraudd/plugins/internal/nn/kernel"
)

// network is GullNet, as a [classifier.Network]:
//
//	h = max(0, x·W + b)                   the embedding, a dense layer; without one, h = x
//	h = max(0, linear(h))                 each linear layer
//	h = linear₁(h)·linear₂(h)             each product layer
//	logits = h·W + b                      the output, a dense layer
type network struct {
	Shape
	algebra
	layers []layer
}

// layer is a linear map z, and then, if it multiplies, the product of z's halves.
type layer struct {
	linear
	name       string
	multiplies bool
}

// outline is a layer that has yet to be given room. Its inputs and outputs count numbers.
type outline struct {
	algebra
	name            string
	inputs, outputs int
	relu            bool
	multiplies      bool
}

func (s Shape) outlines(inputs, classes int) (layers []outline) {
	a, reals := newAlgebra(s.Signature), newAlgebra(nil) // over which a linear layer is a dense one
	if s.Embedding > 0 {
		outputs := s.Embedding * a.blades
		layers = append(layers, outline{algebra: reals, name: embeddingName, inputs: inputs, outputs: outputs, relu: true})
		inputs = outputs
	}
	for i, kind := range s.Layers {
		outputs := s.Hidden[i] * a.blades
		if kind == Product {
			layers = append(layers, outline{algebra: a, name: kind.name(i), inputs: inputs, outputs: 2 * outputs, multiplies: true})
		} else {
			layers = append(layers, outline{algebra: a, name: kind.name(i), inputs: inputs, outputs: outputs, relu: true})
		}
		inputs = outputs
	}
	return append(layers, outline{algebra: reals, name: outputName, inputs: inputs, outputs: classes})
}

// newNetwork returns a network of zeros.
func newNetwork(s Shape, inputs, classes int) *network {
	n := &network{Shape: s, algebra: newAlgebra(s.Signature)}
	for _, o := range s.outlines(inputs, classes) {
		n.layers = append(n.layers, layer{newLinear(o.algebra, o.inputs, o.outputs, o.relu), o.name, o.multiplies})
	}
	return n
}

func (n *network) Params() []nn.Param {
	var params []nn.Param
	for _, l := range n.layers {
		params = append(params, l.w, l.dense.B)
	}
	return params
}

func (n *network) Layers() []*nn.Dense {
	var dense []*nn.Dense
	for _, l := range n.layers {
		dense = append(dense, l.dense)
	}
	return dense
}

func (n *network) Randomize(random *rand.Rand) {
	for _, l := range n.layers {
		nn.Randomize(l.w.Value, l.inputs(), random)
	}
}

func (n *network) Refresh() {
	for _, l := range n.layers {
		l.tie()
	}
}

func (n *network) CanOverflow(bounds []float64) bool {
	for _, l := range n.layers {
		z := l.dense.Bounds(bounds)
		if bounds = z; l.multiplies {
			bounds = n.productBounds(z)
		}
		if nn.Overflows(z) || nn.Overflows(bounds) {
			return true
		}
	}
	return false
}

// pass is a [classifier.Pass], with a step for each layer.
type pass []step

// step is a layer with room for its values and their gradients. Where there is no
// product, y is z.
type step struct {
	linear
	product      *product
	z, dz, y, dy nn.Matrix
}

func (n *network) NewPass(rows int) classifier.Pass {
	var p pass
	for _, l := range n.layers {
		s := step{linear: l.linear, z: kernel.NewMatrix(rows, l.outputs()), dz: kernel.NewMatrix(rows, l.outputs())}
		if s.y, s.dy = s.z, s.dz; l.multiplies {
			outputs := l.outputs() / 2
			s.product, s.y, s.dy = newProduct(n.algebra, rows, outputs), kernel.NewMatrix(rows, outputs), kernel.NewMatrix(rows, outputs)
		}
		p = append(p, s)
	}
	return p
}

func (p pass) Forward(x nn.Matrix) nn.Matrix {
	n := x.Rows()
	for i := range p {
		s := &p[i]
		z, y := s.z.Slice(0, n), s.y.Slice(0, n)
		s.dense.Forward(z, x)
		if s.product != nil {
			s.product.forward(y, z)
		}
		x = y
	}
	return x
}

func (p pass) Backward(dLogits, inputs nn.Matrix) {
	n := inputs.Rows()
	kernel.Copy(p[len(p)-1].dy.Slice(0, n), dLogits)
	for i, s := range slices.Backward(p) {
		x, dz := inputs, s.dz.Slice(0, n)
		if i > 0 {
			x = p[i-1].y.Slice(0, n)
		}
		if s.product != nil {
			s.product.backward(dz, s.dy.Slice(0, n))
		}
		s.dense.Backward(dz, s.z.Slice(0, n), x)
		s.gather()
		if i > 0 {
			s.dense.InputGradient(p[i-1].dy.Slice(0, n), dz)
		}
	}
}
