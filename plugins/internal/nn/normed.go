package nn

import "slices"

// Normed is an [MLP] with batch normalisation after each ReLU.
type Normed struct {
	// Layers are the dense layers as they are learned.
	Layers MLP
	// folded are those that run, each with the normalisation before it folded in.
	folded MLP
	norms  []*batchNorm
}

// NewNormed returns a network with weights of zero.
func NewNormed(inputs int, hidden []int, outputs int) *Normed {
	layers := NewMLP(inputs, hidden, outputs)
	net := &Normed{Layers: layers, folded: MLP{layers[0]}}
	for _, next := range layers[1:] {
		norm := newBatchNorm(next)
		net.norms, net.folded = append(net.norms, norm), append(net.folded, norm.folded)
	}
	return net
}

// Params returns all that gradients move.
func (net *Normed) Params() []Param {
	params := net.Layers.Params()
	for _, norm := range net.norms {
		params = append(params, norm.gain, norm.shift)
	}
	return params
}

// State returns the parameters and the running moments, which have no gradients.
func (net *Normed) State() []Param {
	state := net.Params()
	for _, norm := range net.norms {
		state = append(state, Param{Value: norm.running.mean}, Param{Value: norm.running.variance})
	}
	return state
}

// Fold returns the plain network that normalises by the running moments. It holds
// until the next Forward, or until the parameters change.
func (net *Normed) Fold() MLP {
	for _, norm := range net.norms {
		norm.fold(norm.running)
	}
	return net.folded
}

// NormedPass trains a [Normed] network.
type NormedPass struct {
	net              *Normed
	ys, dys, scratch Outputs
}

// NewPass returns room for batches of up to the given number of rows.
func (net *Normed) NewPass(rows int) NormedPass {
	return NormedPass{net, net.Layers.NewOutputs(rows), net.Layers.NewOutputs(rows), net.Layers.NewOutputs(rows)}
}

// Forward normalises by the moments of the batch x, and returns the last layer's
// output. Shares is one column that adds up to 1: how much each row counts in them.
func (p NormedPass) Forward(x, shares Matrix) Matrix {
	n := x.Rows()
	for i, layer := range p.net.folded {
		if i > 0 {
			norm := p.net.norms[i-1]
			norm.measure(x, shares, p.scratch[i-1].Slice(0, n))
			norm.fold(norm.batch)
		}
		y := p.ys[i].Slice(0, n)
		layer.Forward(y, x)
		x = y
	}
	return x
}

// Backward sets every parameter's gradient, from that of the output and the x and
// shares of Forward.
func (p NormedPass) Backward(dy, x, shares Matrix) {
	n := x.Rows()
	for i, norm := range slices.Backward(p.net.norms) {
		in, dIn := p.ys[i].Slice(0, n), p.dys[i].Slice(0, n)
		norm.folded.Backward(dy, p.ys[i+1].Slice(0, n), in)
		norm.folded.InputGradient(dIn, dy)
		norm.backward(dIn, in, shares, p.scratch[i].Slice(0, n))
		dy = dIn
	}
	p.net.folded[0].Backward(dy, p.ys[0].Slice(0, n), x)
}
