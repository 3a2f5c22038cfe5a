package rulelearner

import (
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/internal/classifier"
	"github.com/fraudd/fraudd/plugins/internal/nn"
	"github.com/fraudd/fraudd/plugins/internal/nn/kernel"
)

// reader takes rows through a folded network while it is in training, a chunk at a time.
type reader struct {
	scaler  nn.Scaler
	x       nn.Matrix
	ys      nn.Outputs
	softmax nn.Softmax
}

// newReader returns room for networks in the shape of net.
func newReader(net nn.MLP, scaler nn.Scaler) *reader {
	ys := net.NewOutputs(classifier.Chunk)
	return &reader{scaler, kernel.NewMatrix(classifier.Chunk, scaler.Center.Cols()), ys, nn.NewSoftmax(classifier.Chunk, ys.Last(1).Cols())}
}

func (r *reader) readScaled(out fraud.Scores, net nn.MLP, x nn.Matrix) {
	for from := 0; from < x.Rows(); from += classifier.Chunk {
		to := min(from+classifier.Chunk, x.Rows())
		r.softmax.Probabilities(out.Slice(from, to).P, net.Forward(r.ys, x.Slice(from, to)))
	}
}

// read returns the probabilities and labels of a sample.
func (r *reader) read(net nn.MLP, rows classifier.Sample) (fraud.Scores, []int32) {
	scores, labels := fraud.NewScores(rows.Len(), r.ys.Last(1).Cols()), make([]int32, rows.Len())
	room := make([]float32, r.x.Rows()*r.x.Cols())
	for from := 0; from < rows.Len(); from += classifier.Chunk {
		to := min(from+classifier.Chunk, rows.Len())
		raw, _ := rows.Slice(from, to).Gather(room, labels[from:])
		x := r.x.Slice(0, to-from)
		r.scaler.Apply(x, raw)
		r.readScaled(scores.Slice(from, to), net, x)
	}
	return scores, labels
}
