package classifier

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/fraudd/fraudd/plugins/internal/nn"
	"github.com/fraudd/fraudd/plugins/internal/nn/kernel"
)

// learner is a network in training, with all the memory that its steps need.
type learner struct {
	*training
	rows   sample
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

func newLearner(t *training, rows sample) *learner {
	random := rand.New(rand.NewPCG(t.job.Seed, 0))
	batch, inputs := min(t.BatchSize, rows.len()), len(t.job.Layout.Numbers)
	live, averaged := t.newModel(), t.newModel()
	live.network.Randomize(random)
	// Starting from the classes' shares saves the steps that learn how rare fraud is.
	layers := live.network.Layers()
	bias := layers[len(layers)-1].B.Value.Row(0)
	for class, size := range rows.count(len(bias)) {
		bias[class] = float32(math.Log(float64(size) / float64(rows.len())))
	}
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
		dLogits:      kernel.NewMatrix(batch, len(bias)),
		livePass:     live.newPass(batch),
		averagedPass: averaged.newPass(batch),
	}
}

// loosest is the share of the restraints that is left at the end.
const loosest = 1.0 / 25

// epoch learns from every row once, and returns the mean loss.
func (l *learner) epoch(ctx context.Context, epoch int) (float64, error) {
	n := l.rows.len()
	l.random.Shuffle(n, l.rows.swap)
	// Batches are of equal size, as a small last one would make a wild step.
	batches := (n + l.BatchSize - 1) / l.BatchSize
	var sum float64
	for i := range batches {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		restraint := nn.Geometric(1, loosest, l.looseness(float64(epoch-1)+float64(i)/float64(batches)))
		sum += l.step(l.rows.slice(i*n/batches, (i+1)*n/batches), restraint)
	}
	l.averaged.network.Refresh()
	return sum / float64(batches), nil
}

func (l *learner) step(batch sample, restraint float64) (loss float64) {
	raw, labels := batch.gather(l.raw, l.labels)
	x := l.live.inputs(l.livePass, raw)
	l.noise.Add(x, restraint*l.InputNoise)
	l.noise.Drop(x, restraint*l.InputDropout)

	l.live.network.Refresh()
	dLogits := l.dLogits.Slice(0, batch.len())
	loss = l.livePass.softmax.Loss(dLogits, l.livePass.Forward(x), labels)
	l.livePass.Backward(dLogits, x)

	l.steps++
	l.optimiser.Step(l.LearningRate*nn.Warmup(l.steps), restraint*l.WeightDecay)
	l.average.Update()
	return loss
}

// judge returns the averaged network's mean loss on undisturbed rows.
func (l *learner) judge(rows sample) float64 {
	var sum float64
	for from := 0; from < rows.len(); from += len(l.labels) {
		raw, labels := rows.slice(from, min(from+len(l.labels), rows.len())).gather(l.raw, l.labels)
		logits := l.averaged.logits(l.averagedPass, raw)
		sum += float64(len(labels)) * l.averagedPass.softmax.Loss(l.dLogits.Slice(0, len(labels)), logits, labels)
	}
	return sum / float64(rows.len())
}
