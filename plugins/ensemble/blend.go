package ensemble

import (
	"errors"
	"math"
)

var errNoStage = errors.New("no stage scored the row")

// A missing score is NaN in all that follows, and so is the blend of none.

// step is the blend σ(bias + Σ weight·logit p).
type step struct {
	weights []float64
	bias    float64
}

// blend shares the weight of missing stages among the others. It spoils p.
func (s step) blend(p []float64) float64 {
	var total float64
	for k := range p {
		p[k], total = logit(p[k]), total+s.weights[k]
	}
	return sigmoid(s.bias + total*meanOf(p, s.weights))
}

// meanOf returns the weighted mean. If only stages with no weight are left, those stand in.
func meanOf(x, weights []float64) float64 {
	var sum, weight, plainSum, count float64
	for k, value := range x {
		if !math.IsNaN(value) {
			sum, weight = sum+weights[k]*value, weight+weights[k]
			plainSum, count = plainSum+value, count+1
		}
	}
	if weight == 0 {
		return plainSum / count
	}
	return sum / weight
}

// highestOf returns the highest score among the stages that have weight, or else as meanOf does.
func highestOf(p, weights []float64) float64 {
	highest := -1.0
	for k, value := range p {
		if weights[k] > 0 && value > highest {
			highest = value
		}
	}
	if highest < 0 {
		return meanOf(p, weights)
	}
	return highest
}

// maxLogit is about the most that a float32 short of 1 can say. Certainty gets no more.
const maxLogit = 16

func logit(p float64) float64 { return min(max(math.Log(p/(1-p)), -maxLogit), maxLogit) }

func sigmoid(z float64) float64 { return 1 / (1 + math.Exp(-z)) }
