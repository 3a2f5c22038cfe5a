package rulelearner

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/internal/nn"
	"github.com/fraudd/fraudd/plugins/internal/nn/kernel"
)

// softRules is the rules' branch while it is learned. Each input has some conditions
// "above a cut" and as many "below a cut", and each rule has a weight m = σ(w) on every one:
//
//	unmet = σ(∓(x − cut)/τ), or 1 where x is missing
//	fires = Π exp(−m·unmet/τ) over the conditions
//	rules = 1 − Π (1 − σ(c)·fires) over the rules
//
// As τ falls, unmet becomes 0 or 1, and one unmet condition silences the rule however
// well the others hold. That is AND.
type softRules struct {
	// cuts has a column for each input, in scaled units. Weights has w, with a row for
	// each condition and a column for each rule. Confidences has c.
	cuts, weights, confidences nn.Param
	bands                      []band
	temperature                float64
	// The cuts on each input stay from its lowest to its highest.
	lowest, highest []float32

	// These are σ(w) and σ(c).
	m, sure nn.Matrix
	// against is Σ m·unmet for each row and rule, and fires follows from it.
	against, dAgainst, fires nn.Matrix
	verdicts                 []float32
	// Room for one band's part in against, for ∂unmet/∂z and for its sum by rule.
	part, slopes, pull, zeros nn.Matrix
}

// band is one condition on each input: all above its row of the cuts, or all below it.
type band struct {
	above              bool
	cut, dCut          nn.Matrix
	m, dWeights, unmet nn.Matrix
}

// gain is ∂z/∂x for unmet = σ(z).
func (b band) gain(temperature float64) float32 {
	if b.above {
		return float32(-1 / temperature)
	}
	return float32(1 / temperature)
}

// newSoftRules returns rules of zeros, with room for the given number of rows.
func newSoftRules(inputs, cuts, rules, rows int) *softRules {
	conditions := 2 * cuts * inputs
	byRule := func(rows int) nn.Matrix { return kernel.NewMatrix(rows, rules) }
	s := &softRules{
		cuts: nn.NewParam(2*cuts, inputs, false), weights: nn.NewParam(conditions, rules, false), confidences: nn.NewParam(1, rules, false),
		lowest: make([]float32, inputs), highest: make([]float32, inputs),
		m: byRule(conditions), sure: byRule(1),
		against: byRule(rows), dAgainst: byRule(rows), fires: byRule(rows), verdicts: make([]float32, rows),
		part: byRule(rows), slopes: kernel.NewMatrix(rows, inputs), pull: byRule(inputs), zeros: byRule(1),
	}
	for b := range 2 * cuts {
		from, to := b*inputs, (b+1)*inputs
		s.bands = append(s.bands, band{
			above: b%2 == 0,
			cut:   s.cuts.Value.Slice(b, b+1), dCut: s.cuts.Grad.Slice(b, b+1),
			m: s.m.Slice(from, to), dWeights: s.weights.Grad.Slice(from, to), unmet: kernel.NewMatrix(rows, inputs),
		})
	}
	return s
}

func (s *softRules) params() []nn.Param { return []nn.Param{s.cuts, s.weights, s.confidences} }

// randomize spreads the cuts over the values in x, and draws weights so small that
// every rule starts out firing somewhat.
func (s *softRules) randomize(x nn.Matrix, random *rand.Rand) {
	for j := range x.Cols() {
		known := make([]float32, 0, x.Rows())
		for i := range x.Rows() {
			if value := x.Row(i)[j]; !fraud.IsMissing(value) {
				known = append(known, value)
			}
		}
		slices.Sort(known)
		// With each value taken once, a flag's cuts fall between its 0 and its 1.
		if known = slices.Compact(known); len(known) < 2 {
			continue
		}
		s.lowest[j], s.highest[j] = known[0], known[len(known)-1]
		for k, b := range s.bands {
			at := (len(known) - 1) * (k/2 + 1) / (len(s.bands)/2 + 1)
			b.cut.Row(0)[j] = (known[at] + known[at+1]) / 2
		}
	}
	w := s.weights.Value
	for l := range w.Rows() {
		for r := range w.Cols() {
			w.Row(l)[r] = float32(math.Log(2*min(s.temperature, 1)/float64(w.Rows())) + random.NormFloat64())
		}
	}
}

// confine brings back the cuts that a step has taken past the data.
func (s *softRules) confine() {
	for k := range s.cuts.Value.Rows() {
		cuts := s.cuts.Value.Row(k)
		for j, cut := range cuts {
			cuts[j] = min(max(cut, s.lowest[j]), s.highest[j])
		}
	}
}

// refresh brings m and sure up to date.
func (s *softRules) refresh() {
	kernel.Sigmoid(s.m, s.weights.Value, s.zeros, 1)
	kernel.Sigmoid(s.sure, s.confidences.Value, s.zeros, 1)
}

// forward returns the branch's value for each row of x, which is NaN where missing.
func (s *softRules) forward(x nn.Matrix) []float32 {
	s.refresh()
	n := x.Rows()
	against, part := s.against.Slice(0, n), s.part.Slice(0, n)
	for i, b := range s.bands {
		unmet := b.unmet.Slice(0, n)
		kernel.Sigmoid(unmet, x, b.cut, b.gain(s.temperature))
		if i == 0 {
			kernel.Mul(against, unmet, b.m)
			continue
		}
		kernel.Mul(part, unmet, b.m)
		kernel.AddScaled(against, part, 1)
	}
	for i := range n {
		fires, verdict := s.fires.Row(i), float32(0)
		for r, sure := range s.sure.Row(0) {
			fires[r] = 0
			// Any fainter, and its gradient would breed denormals.
			if exponent := float64(against.Row(i)[r]) / s.temperature; !(exponent > 20) {
				fires[r] = float32(math.Exp(-exponent))
			}
			verdict += (1 - verdict) * sure * fires[r]
		}
		s.verdicts[i] = verdict
	}
	return s.verdicts[:n]
}

// backward takes the gradient of each value that forward gave. It sets those of the
// parameters, and adds the penalties sparsity·mean m and caution·mean |c|. It returns
// the two means.
func (s *softRules) backward(dVerdicts []float32, sparsity, caution float32) (meanWeight, meanLogit float64) {
	n, sure, dConfidences := len(dVerdicts), s.sure.Row(0), s.confidences.Grad.Row(0)
	clear(dConfidences)
	for i, dVerdict := range dVerdicts {
		fires := s.fires.Row(i)
		for r := range fires {
			d := dVerdict * sure[r] * fires[r] // becomes ∂L/∂log(σ(c)·fires)
			for other := range fires {
				if other != r {
					d *= 1 - sure[other]*fires[other]
				}
			}
			if d > -1e-15 && d < 1e-15 {
				d = 0
			}
			dConfidences[r] += d * (1 - sure[r])
			s.dAgainst.Row(i)[r] = -d / float32(s.temperature)
		}
	}
	for r, c := range s.confidences.Value.Row(0) {
		dConfidences[r] += float32(math.Copysign(float64(caution), float64(c))) / float32(len(sure))
		meanLogit += math.Abs(float64(c)) / float64(len(sure))
	}

	dAgainst, slopes := s.dAgainst.Slice(0, n), s.slopes.Slice(0, n)
	count := float32(s.m.Rows() * s.m.Cols())
	for _, b := range s.bands {
		unmet, gain, dCut := b.unmet.Slice(0, n), b.gain(s.temperature), b.dCut.Row(0)
		kernel.MulTransposed(b.dWeights, unmet, dAgainst) // ∂L/∂m
		kernel.Multiply(slopes, unmet, unmet)
		kernel.AddScaled(slopes, unmet, -1) // ∂unmet/∂cut = gain·(unmet² − unmet)
		kernel.MulTransposed(s.pull, slopes, dAgainst)
		for j := range dCut {
			dWeights, pull := b.dWeights.Row(j), s.pull.Row(j)
			var sum, dZ float32
			for r, m := range b.m.Row(j) {
				sum += m
				dZ += m * pull[r]
				dWeights[r] = (dWeights[r] + sparsity/count) * m * (1 - m)
			}
			dCut[j] = gain * dZ
			meanWeight += float64(sum)
		}
	}
	return meanWeight / float64(count), meanLogit
}
