package boost

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/fraudd/fraudd/plugins/trees/internal/forest"
)

// booster adds trees to a model, a round at a time.
type booster struct {
	*grower
	labels []int32
	// The trees learn from one list of rows, and are checked on the other.
	learned, checked []int32
	sums             []forest.Sum

	// exps[k][row] is e to the power of class k's sum, and totals adds those up for each
	// row. A leaf multiplies them, so no row needs an exponential of its own.
	exps   [][]float64
	totals []float64
	// order has the sampled rows and then the rest. drawn has a slope for each sampled one.
	order []int32
	drawn []slope
}

// slope is the first and second derivative of a row's loss by one class's sum.
type slope struct{ gradient, hessian float32 }

func newBooster(recipe Recipe, d *data, learned, checked []int32) *booster {
	b := &booster{
		grower: newGrower(recipe, d.columns, rand.New(rand.NewPCG(d.seed, 0))),
		labels: d.labels, learned: learned, checked: checked,
		totals: make([]float64, len(d.labels)),
		order:  make([]int32, len(learned)+len(checked)), drawn: make([]slope, len(learned)),
	}
	counts := d.count(learned)
	for _, n := range counts {
		odds := float64(max(n, 1)) / float64(max(counts[0], 1))
		b.sums = append(b.sums, forest.Sum{Base: math.Log(odds)})
		b.exps = append(b.exps, slices.Repeat([]float64{odds}, len(d.labels)))
	}
	b.normalise()
	return b
}

// round adds a tree for each class, or with two classes for the second alone.
func (b *booster) round() {
	for k := range b.sums {
		if k > 0 || len(b.sums) > 2 {
			b.weights = b.exps[k]
			b.sums[k].Trees = append(b.sums[k].Trees, b.grow(b.sample(int32(k))))
		}
	}
	b.normalise()
}

func (b *booster) normalise() {
	const tiny, huge = 1e-50, 1e50
	clear(b.totals)
	for _, exps := range b.exps {
		for row, e := range exps {
			if e < tiny || e > huge {
				e = min(max(e, tiny), huge)
				exps[row] = e
			}
			b.totals[row] += e
		}
	}
}

// sample draws rows for class k's next tree, and sets their moments. A row's chance grows
// with its gradient, and it stands for as many rows as makes the sums unbiased. So every
// row that the model gets wrong is kept, and few of those that it is sure of.
func (b *booster) sample(k int32) branch {
	exps := b.exps[k]
	var sizes float64
	for _, row := range b.learned {
		sizes += math.Abs(exps[row]/b.totals[row] - float64(oneIf(b.labels[row] == k)))
	}
	perGradient := b.RowShare * float64(len(b.learned)) / (sizes + 1e-100)

	var sampled, others int
	var gradients, hessians float64
	// Systematic sampling: a row is drawn whenever the chances add up past a whole number.
	due := b.random.Float64()
	for _, row := range b.learned {
		p := exps[row] / b.totals[row]
		gradient := p - float64(oneIf(b.labels[row] == k))
		chance := b.RowShare + perGradient*math.Abs(gradient)
		if chance > 1 {
			chance = 1
		}
		if due += chance; due < 1 {
			b.moved[others] = row
			others++
			continue
		}
		due--
		s := slope{float32(gradient / chance), float32(p * (1 - p) / chance)}
		b.order[sampled], b.drawn[sampled] = row, s
		sampled++
		gradients += math.Abs(float64(s.gradient))
		hessians += float64(s.hessian)
	}
	root := branch{sampled: b.order[:sampled], others: append(append(b.order[sampled:sampled], b.moved[:others]...), b.checked...)}

	b.gradientUnit, b.hessianUnit = (gradients+1e-100)/fullScale, (hessians+1e-100)/fullScale
	perG, perH := 1/b.gradientUnit, 1/b.hessianUnit
	for i, row := range root.sampled {
		b.moments[row] = pack(float64(b.drawn[i].gradient)*perG, float64(b.drawn[i].hessian)*perH)
		root.total += b.moments[row]
	}
	return root
}

// loss is the mean cross-entropy. It multiplies the likelihoods, to take few logarithms.
func (b *booster) loss(rows []int32) float64 {
	sum, product := 0.0, 1.0
	for _, row := range rows {
		if product *= b.exps[b.labels[row]][row] / b.totals[row]; product < 1e-150 {
			sum, product = sum-math.Log(product), 1
		}
	}
	return (sum - math.Log(product)) / float64(len(rows))
}
