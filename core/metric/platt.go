package metric

import "math"

// maxLogit keeps a scorer's certainty, a probability of exactly 0 or 1, finite.
const maxLogit = 20

// Logit returns the clamped log-odds of yes against no. It takes both, since a
// float32 near 1 has lost the digits that its complement still has.
func Logit(yes, no float32) float64 {
	return min(max(math.Log(float64(yes)/float64(no)), -maxLogit), maxLogit)
}

func sigmoid(z float64) float64 { return 1 / (1 + math.Exp(-z)) }

// Platt maps a scorer's logit z to the probability σ(Slope·z + Intercept).
type Platt struct {
	Slope     float64 `json:"slope"`
	Intercept float64 `json:"intercept"`
}

// Probability calibrates a logit.
func (p Platt) Probability(logit float64) float64 { return sigmoid(p.Slope*logit + p.Intercept) }

// minSlope keeps calibration from flattening or reversing a weak scorer's order.
const minSlope = 0.01

// FitPlatt finds the most likely mapping for outcomes whose scores are logits, by
// Newton's method with a halving step.
func FitPlatt(outcomes []Outcome) Platt {
	var all Confusion
	for _, o := range outcomes {
		all.Add(false, o.Positive, o.Weight)
	}
	// Platt's targets stop short of 0 and 1, so separable classes have a finite fit.
	fit := plattFit{outcomes: outcomes, yes: (all.Missed + 1) / (all.Missed + 2), no: 1 / (all.Cleared + 2)}

	p := Platt{Slope: minSlope, Intercept: math.Log((all.Missed + 1) / (all.Cleared + 1))}
	loss, step := fit.measure(p)
	for range 200 {
		if math.Abs(step.Slope)+math.Abs(step.Intercept) < 1e-7 {
			break
		}
		next := Platt{Slope: max(p.Slope-step.Slope, minSlope), Intercept: p.Intercept - step.Intercept}
		if nextLoss, nextStep := fit.measure(next); nextLoss < loss {
			p, loss, step = next, nextLoss, nextStep
		} else {
			step = Platt{Slope: step.Slope / 2, Intercept: step.Intercept / 2}
		}
	}
	return p
}

type plattFit struct {
	outcomes []Outcome
	yes, no  float64
}

// measure returns the cross-entropy at p, and the Newton step H⁻¹g to subtract.
func (f plattFit) measure(p Platt) (loss float64, step Platt) {
	const ridge = 1e-9 // keeps H invertible when all logits are equal
	var gs, gi, hsi float64
	hss, hii := ridge, ridge
	for _, o := range f.outcomes {
		x, target := float64(o.Score), f.no
		if o.Positive {
			target = f.yes
		}
		z := p.Slope*x + p.Intercept
		q := sigmoid(z)
		loss += o.Weight * (max(z, 0) - math.Log(max(q, 1-q)) - target*z)
		g, h := o.Weight*(q-target), o.Weight*q*(1-q)
		gs, gi = gs+g*x, gi+g
		hss, hsi, hii = hss+h*x*x, hsi+h*x, hii+h
	}
	det := hss*hii - hsi*hsi
	step = Platt{Slope: (hii*gs - hsi*gi) / det, Intercept: (hss*gi - hsi*gs) / det}
	if !(det > 0) || p.Slope == minSlope && step.Slope > 0 {
		step = Platt{Intercept: gi / hii} // only the intercept is free to move
	}
	return loss, step
}
