package classifier

import (
	"context"
	"math/rand/v2"

	"github.com/fraudd/fraudd/plugins/internal/nn"
	"github.com/fraudd/fraudd/plugins/internal/nn/kernel"
)

// learner is a network in training, with all the memory that its steps need.
type learner struct {
	*training
	rows   Sample
	random *rand.Rand

	// The steps move live. Averaged follows it, and is what gets judged and kept.
	live, averaged *model
	optimiser      *nn.AdamW
	average        nn.Average
	noise          nn.Noise
	steps          int

	raw                    []float32
	labels                 []int32
	dLogits                nn.Matrix
	livePass, averagedPass *pass
}

func newLearner(t *training, rows Sample) *learner {
	random := rand.New(rand.NewPCG(t.Job.Seed, 0))
	batch, inputs := min(t.BatchSize, rows.Len()), len(t.Job.Layout.Numbers)
	live, averaged := t.newModel(), t.newModel()
	live.network.Randomize(random)
	rows.StartFromShares(live.network.Layers())
	return &learner{
		training:     t,
		rows:         rows,
		random:       random,
		live:         live,
		averaged:     averaged,
		optimiser:    nn.NewAdamW(live.network.Params()),
		average:      nn.Average{Mean: averaged.network.Params(), Of: live.network.Params()},
		noise:        nn.NewNoise(batch, inputs, random),
		raw:          make([]float32, batch*inputs),
		labels:       make([]int32, batch),
		dLogits:      kernel.NewMatrix(batch, len(t.Job.Layout.Classes)),
		livePass:     live.newPass(batch),
		averagedPass: averaged.newPass(batch),
	}
}

// epoch learns from every row once, and returns the mean loss.
func (l *learner) epoch(ctx context.Context, epoch int) (float64, error) {
	var sum, batches float64
	for batch, restraint := range l.Batches(l.rows, epoch, l.random) {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		sum += l.step(batch, restraint)
		batches++
	}
	l.averaged.network.Refresh()
	return sum / batches, nil
}

func (l *learner) step(batch Sample, restraint float64) (loss float64) {
	raw, labels := batch.Gather(l.raw, l.labels)
	x := l.live.inputs(l.livePass, raw)
	l.noise.Add(x, restraint*l.InputNoise)
	l.noise.Drop(x, restraint*l.InputDropout)

	l.live.network.Refresh()
	dLogits := l.dLogits.Slice(0, batch.Len())
	loss = l.livePass.softmax.Loss(dLogits, l.livePass.Forward(x), labels)
	l.livePass.Backward(dLogits, x)

	l.steps++
	l.optimiser.Step(l.LearningRate*nn.Warmup(l.steps), restraint*l.WeightDecay)
	l.average.Update()
	return loss
}

// judge returns the averaged network's mean loss on undisturbed rows.
func (l *learner) judge(rows Sample) float64 {
	var sum float64
	for from := 0; from < rows.Len(); from += len(l.labels) {
		raw, labels := rows.Slice(from, min(from+len(l.labels), rows.Len())).Gather(l.raw, l.labels)
		logits := l.averaged.logits(l.averagedPass, raw)
		sum += float64(len(labels)) * l.averagedPass.softmax.Loss(l.dLogits.Slice(0, len(labels)), logits, labels)
	}
	return sum / float64(rows.Len())
}
