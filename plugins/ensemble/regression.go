package ensemble

import (
	"context"
	"math"
	"slices"

	"github.com/fraudd/fraudd/plugins/sdk"
)

// pull draws the weights toward equal shares. Good stages agree so closely that a few
// hundred frauds cannot tell them apart, while a useless one still loses its weight.
const pull = 50

// regression is the problem of finding weights w ≥ 0 and a bias b that minimise
//
//	Σ weight·crossEntropy(σ(b + w·z), y) + pull/2·‖w − 1/stages‖²
//
// over rows of logits z. Its parameters θ are w followed by b.
type regression struct {
	stages int
	// z has a row of stages+1 for each example, which ends with a 1.
	z         []float64
	y, weight []float64
}

// newRegression sets the given class, and any stricter one, against the rest.
func newRegression(job sdk.Job, class int) *regression {
	last := len(job.Layout.Classes) - 1
	r := &regression{stages: len(job.Layout.Numbers) / last}
	tails := make([]float64, r.stages)
	for _, examples := range []sdk.Examples{job.Train, job.Validation} {
		for i, label := range examples.Labels {
			if setTails(tails, examples.Rows.Row(i), class == last); slices.ContainsFunc(tails, math.IsNaN) {
				continue
			}
			for _, p := range tails {
				r.z = append(r.z, logit(p))
			}
			y, weight := 0.0, 1.0
			if int(label) >= class {
				y = 1
			} else if label == 0 {
				weight = job.LegitWeight
			}
			r.z, r.y, r.weight = append(r.z, 1), append(r.y, y), append(r.weight, weight)
		}
	}
	return r
}

// solve runs Newton's method, with a halving step.
func (r *regression) solve(ctx context.Context) (step, error) {
	theta := append(slices.Repeat([]float64{1 / float64(r.stages)}, r.stages), 0)
	loss, target := r.measure(theta)
	for range 200 {
		if err := ctx.Err(); err != nil {
			return step{}, err
		}
		if slices.EqualFunc(theta, target, func(a, b float64) bool { return math.Abs(a-b) < 1e-5 }) {
			break
		}
		if nextLoss, next := r.measure(target); nextLoss < loss {
			theta, loss, target = target, nextLoss, next
			continue
		}
		for k := range target {
			target[k] = (target[k] + theta[k]) / 2
		}
	}
	return step{weights: theta[:r.stages], bias: theta[r.stages]}, nil
}

// measure returns the loss at θ, and the allowed point that is best by its curvature there.
func (r *regression) measure(theta []float64) (loss float64, target []float64) {
	n := len(theta)
	gradient, hessian := make([]float64, n), make([]float64, n*n)
	for i, y := range r.y {
		z, sum := r.z[i*n:][:n], 0.0
		for k := range z {
			sum += theta[k] * z[k]
		}
		p := sigmoid(sum)
		loss += r.weight[i] * (max(sum, 0) - math.Log(max(p, 1-p)) - y*sum)
		for k := range z {
			gradient[k] += r.weight[i] * (p - y) * z[k]
			for l := range z {
				hessian[k*n+l] += r.weight[i] * p * (1 - p) * z[k] * z[l]
			}
		}
	}
	for k, w := range theta[:r.stages] {
		excess := w - 1/float64(r.stages)
		loss, gradient[k], hessian[k*n+k] = loss+pull*excess*excess/2, gradient[k]+pull*excess, hessian[k*n+k]+pull
	}
	hessian[n*n-1] += 1e-6 // the bias has no pull, and every row may be certain
	return loss, r.descend(theta, gradient, hessian)
}

// descend minimises a quadratic one parameter at a time, which makes w ≥ 0 easy to keep.
// It spoils gradient.
func (r *regression) descend(from, gradient, hessian []float64) []float64 {
	const sweeps = 2000
	theta, n := slices.Clone(from), len(from)
	for range sweeps {
		for k := range theta {
			move := -gradient[k] / hessian[k*n+k]
			if k < r.stages {
				move = max(move, -theta[k])
			}
			theta[k] += move
			for l := range gradient {
				gradient[l] += move * hessian[k*n+l]
			}
		}
	}
	return theta
}
