package rulelearner

import (
	"math"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/internal/nn"
	"github.com/fraudd/fraudd/plugins/internal/nn/kernel"
)

// batch is the rows that one gradient is taken from.
type batch struct {
	// noisy is what the network sees. Clean is what the rules see, with NaN for missing.
	noisy, clean nn.Matrix
	labels       []int32
	// shares is one column that adds up to 1: how much each row counts.
	shares nn.Matrix
}

// losses are the four parts of the loss, each already times its λ.
type losses struct{ crossEntropy, consistency, sparsity, confidence float64 }

func (l losses) total() float64 { return l.crossEntropy + l.consistency + l.sparsity + l.confidence }

func (l *losses) add(other losses, share float64) {
	l.crossEntropy += share * other.crossEntropy
	l.consistency += share * other.consistency
	l.sparsity += share * other.sparsity
	l.confidence += share * other.confidence
}

// model is both branches in training, with the memory for their gradients.
type model struct {
	net *nn.Normed
	// rules and logic are nil for the network alone.
	rules *softRules
	logic *Logic
	// mix is the logit of α.
	mix nn.Param

	classWeights []float32
	// fraudMass is the frauds' weight over the number of rows. The penalties are scaled
	// by it, as the other losses are, so a λ means the same however rare fraud is.
	fraudMass float64

	pass              nn.NormedPass
	softmax           nn.Softmax
	p                 fraud.Scores
	dLogits           nn.Matrix
	silent, dVerdicts []float32
}

// newModel returns a model of zeros for classes of the given sizes, with room for batches of so many rows.
func newModel(network Network, logic *Logic, inputs int, sizes []int, rows int) *model {
	classes := len(sizes)
	net := nn.NewNormed(inputs, network.Hidden, classes)
	m := &model{
		net: net, logic: logic, mix: nn.NewParam(1, 1, false),
		pass: net.NewPass(rows), softmax: nn.NewSoftmax(rows, classes), p: fraud.NewScores(rows, classes),
		dLogits: kernel.NewMatrix(rows, classes), silent: make([]float32, rows), dVerdicts: make([]float32, rows),
	}
	if logic != nil {
		m.rules = newSoftRules(inputs, logic.Cuts, logic.Rules, rows)
		m.rules.temperature = logic.TemperatureStart
	}
	var all float64
	for _, size := range sizes {
		m.classWeights = append(m.classWeights, float32(math.Pow(float64(sizes[0])/float64(size), network.ClassBalance)))
		all += float64(size)
	}
	m.fraudMass = float64(m.classWeights[classes-1]) * float64(sizes[classes-1]) / all
	return m
}

func (m *model) alpha() float32 {
	if m.rules == nil {
		return 1
	}
	return float32(1 / (1 + math.Exp(-float64(m.mix.Value.Row(0)[0]))))
}

// gradient returns the losses on a batch, and sets the gradient of their sum. With p the
// network's probabilities and r the rules' probability of fraud, they are
//
//	cross-entropy: −mean weight·log P[label], where P = α·p + (1 − α)·(1 − r, 0, r)
//	consistency:   mean (r − p[fraud])² where p is sure, with p held fixed
//
// and the two penalties of [softRules.backward]. Unless it learns through the mix, the
// network's own gradient is that of the cross-entropy at α = 1.
func (m *model) gradient(b batch) (l losses) {
	n, alpha := len(b.labels), m.alpha()
	scores, dLogits := m.p.Slice(0, n), m.dLogits.Slice(0, n)
	m.softmax.Probabilities(scores.P, m.pass.Forward(b.noisy, b.shares))
	verdicts, dVerdicts := m.silent, m.dVerdicts[:n]
	if m.rules != nil {
		verdicts = m.rules.forward(b.clean)
	}

	var dAlpha float32
	for i, label := range b.labels {
		p, weight := scores.Row(i), b.shares.Row(i)[0]*m.classWeights[label]
		var byRules, byVerdict float32 // the rules' probability of the label, and its slope
		switch int(label) {
		case 0:
			byRules, byVerdict = 1-verdicts[i], -1
		case len(p) - 1:
			byRules, byVerdict = verdicts[i], 1
		}
		mixed := alpha*p[label] + (1-alpha)*byRules + 1e-12
		l.crossEntropy -= float64(weight) * math.Log(float64(mixed))

		dMixed := -weight / mixed
		dAlpha += dMixed * (p[label] - byRules)
		dVerdicts[i] = dMixed * (1 - alpha) * byVerdict
		dz, dLog := dLogits.Row(i), dMixed*alpha*p[label] // ∂L/∂log p[label]
		if m.rules == nil || !m.logic.LearnThroughMix {
			dLog = -weight
		}
		for class := range dz {
			dz[class] = -dLog * p[class]
		}
		dz[label] += dLog
	}
	m.pass.Backward(dLogits, b.noisy, b.shares)
	if m.rules == nil {
		return l
	}
	m.mix.Grad.Row(0)[0] = dAlpha * alpha * (1 - alpha)

	for i, verdict := range verdicts {
		if p := scores.Fraud(i); math.Abs(float64(p)-0.5) >= m.logic.ConsistencyMargin {
			weight, gap := float32(m.logic.LambdaConsistency)*b.shares.Row(i)[0], verdict-p
			l.consistency += float64(weight * gap * gap)
			dVerdicts[i] += 2 * weight * gap
		}
	}
	sparsity, caution := m.fraudMass*m.logic.LambdaSparsity, m.fraudMass*m.logic.LambdaConfidence
	meanWeight, meanLogit := m.rules.backward(dVerdicts, float32(sparsity), float32(caution))
	l.sparsity, l.confidence = sparsity*meanWeight, caution*meanLogit
	return l
}
