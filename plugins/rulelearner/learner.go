package rulelearner

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/internal/classifier"
	"github.com/fraudd/fraudd/plugins/internal/nn"
	"github.com/fraudd/fraudd/plugins/internal/nn/kernel"
)

// learner takes a model's steps on some rows.
type learner struct {
	*classifier.Course
	network Network
	*model
	rows   classifier.Sample
	random *rand.Rand

	// averaged follows the model's network, and is what gets judged and kept.
	averaged *nn.Normed
	average  nn.Average

	params                                   []nn.Param
	optimiser, rulesOptimiser, cutsOptimiser *nn.AdamW
	steps                                    int

	noise  nn.Noise
	sieve  sieve
	reader *reader
	// withGaps scales as the course does, but leaves a missing value missing.
	withGaps nn.Scaler
	// whole is all of a batch, with raw before scaling, and picked is its sample.
	raw, errors   []float32
	whole, picked batch
}

func newLearner(c *classifier.Course, network Network, logic *Logic, rows classifier.Sample) *learner {
	random := rand.New(rand.NewPCG(c.Job.Seed, 0))
	size, inputs, classes := min(c.BatchSize, rows.Len()), len(c.Job.Layout.Numbers), len(c.Job.Layout.Classes)
	m := newModel(network, logic, inputs, rows.Count(classes), size)
	m.net.Layers.Randomize(random)
	rows.StartFromShares(m.net.Layers)
	reweigh(m.net.Layers, m.classWeights, 1)

	l := &learner{
		Course: c, network: network, model: m, rows: rows, random: random,
		averaged: m.net,
		params:   append(m.net.Params(), m.mix),
		noise:    nn.NewNoise(size, inputs, random),
		reader:   newReader(m.net.Layers, c.Scaler),
		withGaps: nn.Scaler{Center: c.Scaler.Center, Scale: c.Scaler.Scale, Missing: kernel.NewMatrix(1, inputs)},
		raw:      make([]float32, size*inputs),
		errors:   make([]float32, size),
		whole:    batch{noisy: kernel.NewMatrix(size, inputs), labels: make([]int32, size)},
		picked:   batch{kernel.NewMatrix(size, inputs), kernel.NewMatrix(size, inputs), make([]int32, size), kernel.NewMatrix(size, 1)},
	}
	l.withGaps.Missing.SetFloats(slices.Repeat([]float32{fraud.Missing()}, inputs))
	l.optimiser = nn.NewAdamW(l.params)
	if network.Average {
		l.averaged = nn.NewNormed(inputs, network.Hidden, classes)
		l.average = nn.Average{Mean: l.averaged.State(), Of: m.net.State()}
	}
	if m.rules != nil {
		m.rules.randomize(l.evenSample(), random)
		l.rulesOptimiser = nn.NewAdamW([]nn.Param{m.rules.weights, m.rules.confidences})
		l.cutsOptimiser = nn.NewAdamW([]nn.Param{m.rules.cuts})
		l.params = slices.Concat(l.params, m.rules.params())
	}
	return l
}

// reweigh multiplies the odds of each class by its weight to the given power.
func reweigh(net nn.MLP, weights []float32, power float64) {
	bias := net[len(net)-1].B.Value.Row(0)
	for class, weight := range weights {
		bias[class] += float32(power * math.Log(float64(weight)))
	}
}

// evenSample returns as many frauds as other rows, drawn at random and scaled.
func (l *learner) evenSample() nn.Matrix {
	const each = 256
	examples, last := l.Job.RealTrain(), int32(len(l.classWeights)-1)
	var frauds, others []int
	for i, label := range examples.Labels {
		if label == last {
			frauds = append(frauds, i)
		} else {
			others = append(others, i)
		}
	}
	var drawn []int
	for range each {
		drawn = append(drawn, frauds[l.random.IntN(len(frauds))], others[l.random.IntN(len(others))])
	}
	x := kernel.NewMatrix(len(drawn), examples.Rows.Width)
	l.withGaps.Apply(x, examples.Rows.Pick(drawn).Numbers)
	return x
}

// epoch visits every row once, and returns the mean losses.
func (l *learner) epoch(ctx context.Context, epoch int) (mean losses, err error) {
	if l.rules != nil {
		done := float64(epoch-1) / max(l.logic.Annealing*float64(l.Epochs-1), 1)
		l.rules.temperature = nn.Geometric(l.logic.TemperatureStart, l.logic.TemperatureEnd, min(done, 1))
	}
	for rows, restraint := range l.Batches(l.rows, epoch, l.random) {
		if err := ctx.Err(); err != nil {
			return mean, err
		}
		mean.add(l.gradient(l.prepare(rows, restraint)), float64(rows.Len())/float64(l.rows.Len()))
		l.step(restraint)
	}
	return mean, nil
}

// prepare scales and disturbs some rows, and returns those that the sieve keeps.
func (l *learner) prepare(rows classifier.Sample, restraint float64) batch {
	raw, labels := rows.Gather(l.raw, l.whole.labels)
	x := l.whole.noisy.Slice(0, len(labels))
	l.Scaler.Apply(x, raw)
	l.noise.Add(x, restraint*l.InputNoise)
	l.noise.Drop(x, restraint*l.InputDropout)

	picks := l.pick(x, labels)
	n, width := len(picks), x.Cols()
	b := batch{l.picked.noisy.Slice(0, n), l.picked.clean.Slice(0, n), l.picked.labels[:n], l.picked.shares.Slice(0, n)}
	var total float32
	for _, p := range picks {
		total += p.weight
	}
	for i, p := range picks {
		copy(b.noisy.Row(i), x.Row(p.row))
		copy(raw[i*width:], raw[p.row*width:][:width])
		b.labels[i], b.shares.Row(i)[0] = labels[p.row], p.weight/total
	}
	l.withGaps.Apply(b.clean, raw[:n*width])
	return b
}

func (l *learner) pick(x nn.Matrix, labels []int32) []pick {
	if !l.network.SkipEasyRows {
		return l.sieve.all(len(labels))
	}
	scores, errors := l.p.Slice(0, len(labels)), l.errors[:len(labels)]
	l.reader.readScaled(scores, l.net.Fold(), x)
	for i, label := range labels {
		errors[i] = l.classWeights[label] * (1 - scores.Row(i)[label])
	}
	return l.sieve.draw(errors, l.random)
}

// step moves the parameters against their gradient.
func (l *learner) step(restraint float64) {
	if l.network.ClipNorm > 0 {
		nn.Clip(l.params, l.network.ClipNorm)
	}
	for _, p := range l.params {
		if p.Decays && l.network.L2Penalty > 0 {
			kernel.AddScaled(p.Grad, p.Value, float32(l.network.L2Penalty))
		}
	}
	l.steps++
	warm := nn.Warmup(l.steps)
	l.optimiser.Step(warm*l.LearningRate, restraint*l.WeightDecay)
	if l.rules != nil {
		l.rulesOptimiser.Step(warm*l.logic.RuleLearningRate, 0)
		l.cutsOptimiser.Step(warm*l.logic.CutLearningRate, 0)
		l.rules.confine()
	}
	l.average.Update()
}
