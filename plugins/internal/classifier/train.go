package classifier

import (
	"context"
	"math"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/internal/nn"
)

// Train takes a network through a [Course] under cross-entropy. It calls build for
// networks of zeros, and the recipe must be valid.
func Train(ctx context.Context, recipe Recipe, build func(inputs, classes int) Network, job fraud.Job, report func(fraud.Progress)) (fraud.Fit, error) {
	blank := func() Network { return build(len(job.Layout.Numbers), len(job.Layout.Classes)) }
	course, err := NewCourse(recipe, job, func() int { return nn.MLP(blank().Layers()).Size() }, report)
	if err != nil {
		return fraud.Fit{}, err
	}
	t := &training{course, blank}
	m, err := Follow(course, func(train, validation Sample, last int) (*model, int, error) {
		return t.run(ctx, train, validation, last)
	})
	if err != nil {
		return fraud.Fit{}, err
	}
	return course.Fit(m.network)
}

// training is one call of Train.
type training struct {
	*Course
	blank func() Network
}

func (t *training) newModel() *model { return t.model(t.blank()) }

// run is a [Run] that goes by the validation loss.
func (t *training) run(ctx context.Context, train, validation Sample, last int) (best *model, bestEpoch int, err error) {
	// A run stops when the loss is this many times its lowest, and the looseness this
	// far past it.
	const worse, patience = 1.1, 0.1

	l := newLearner(t, train)
	best, lowest := t.newModel(), math.Inf(1)
	for epoch := 1; epoch <= last; epoch++ {
		loss, err := l.epoch(ctx, epoch)
		if err != nil {
			return nil, 0, err
		}
		if err := t.Check(epoch, loss, l.averaged.network); err != nil {
			return nil, 0, err
		}
		figures := map[string]float64{"loss": loss}
		var validationLoss float64
		if validation.Len() > 0 {
			validationLoss = l.judge(validation)
			figures["validation_loss"] = validationLoss
		}
		t.Report(fraud.Progress{Figures: figures})

		if validationLoss <= lowest {
			lowest, bestEpoch = validationLoss, epoch
			nn.Copy(best.network.Params(), l.averaged.network.Params())
		}
		if t.suited && validationLoss > worse*lowest && t.looseness(float64(epoch)) > t.looseness(float64(bestEpoch))+patience {
			break
		}
	}
	best.network.Refresh()
	return best, bestEpoch, nil
}
