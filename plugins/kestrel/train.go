package kestrel

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/fraudd/fraudd/plugins/internal/nn"
	"github.com/fraudd/fraudd/plugins/sdk"
)

// Train fits a network to the job's training rows.
func (n *Net) Train(ctx context.Context, job sdk.Job, report func(sdk.Progress)) (sdk.Fit, error) {
	inputs, rows := len(job.Layout.Numbers), job.Train.Rows.N
	if inputs == 0 {
		return sdk.Fit{}, errors.New("there are no inputs to learn from")
	}
	random := rand.New(rand.NewPCG(job.Seed, 0))
	m := &model{job.Layout, nn.FitScaler(job.Train.Rows), nn.NewMLP(inputs, n.Hidden, len(job.Layout.Classes))}
	for _, layer := range m.layers {
		layer.Randomize(random)
	}
	epochs := n.Epochs
	if epochs == 0 {
		epochs = 30
	}
	batch := n.BatchSize
	p, dys := m.newPass(batch), m.layers.NewOutputs(batch)
	optimiser := nn.NewAdamW(m.layers.Params(), n.WeightDecay)
	raw, labels := make([]float32, batch*inputs), make([]int32, batch)
	for epoch := range epochs {
		if err := ctx.Err(); err != nil {
			return sdk.Fit{}, err
		}
		order, loss := random.Perm(rows), 0.0
		for from := 0; from < rows; from += batch {
			size := min(batch, rows-from)
			for i, row := range order[from : from+size] {
				copy(raw[i*inputs:], job.Train.Rows.Row(row))
				labels[i] = job.Train.Labels[row]
			}
			loss += float64(size) * p.softmax.Loss(dys.Last(size), m.logits(p, raw[:size*inputs]), labels[:size])
			m.layers.Backward(dys, p.ys, p.x.Slice(0, size))
			optimiser.Step(n.LearningRate * nn.OneCycle(float64(epoch*rows+from)/float64(epochs*rows)))
		}
		if !finite(loss) || m.canOverflow() {
			return sdk.Fit{}, fmt.Errorf("the loss diverged in epoch %d; lower learning_rate", epoch+1)
		}
		report(sdk.Progress{Step: epoch + 1, Steps: epochs, Figures: map[string]float64{"loss": loss / float64(rows)}})
	}
	return m.fit(), nil
}
