package classifier

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/internal/nn"
)

// Train fits a network to the job's training rows. It calls build for networks of
// zeros, and the recipe must be valid.
//
// No one strength of regularisation suits both a few hundred frauds and a million
// rows. So a run starts tightly restrained, loosens from epoch to epoch, and keeps
// the weights of the epoch with the lowest validation loss.
func Train(ctx context.Context, recipe Recipe, build func(inputs, classes int) Network, job fraud.Job, report func(fraud.Progress)) (fraud.Fit, error) {
	if len(job.Layout.Numbers) == 0 {
		return fraud.Fit{}, errors.New("there are no inputs to learn from; keep at least one column besides the label")
	}
	classes := len(job.Layout.Classes)
	t := training{Recipe: recipe, build: build, job: job, scaler: nn.FitScaler(job.Train.Rows), report: report}
	t.scaler.ShowTellingGaps(job.Train, classes)
	if t.Epochs == 0 {
		t.Epochs, t.stopsEarly = suitableEpochs(job.Train.Rows.N, nn.MLP(t.newModel().network.Layers()).Size()), true
	}
	t.progress.Steps = t.Epochs

	train, validation, last := whole(job.Train), whole(job.Validation), t.Epochs
	if t.stopsEarly && slices.Contains(validation.count(classes), 0) {
		// These rows cannot say when to stop, so a rehearsal on most of the training
		// rows finds the epoch.
		t.progress.Steps *= 2
		most, rest := train.holdOut(classes)
		_, best, err := t.run(ctx, most, rest, last)
		if err != nil {
			return fraud.Fit{}, err
		}
		validation, last = sample{}, best
	}
	m, _, err := t.run(ctx, train, validation, last)
	if err != nil {
		return fraud.Fit{}, err
	}
	return m.fit(), nil
}

// suitableEpochs keeps a training to some seconds, unless the rows are so many
// that the fewest epochs take longer.
func suitableEpochs(rows, weights int) int {
	const (
		fewest, most = 16, 1500
		visits       = 16_000_000     // rows × epochs
		work         = 60_000_000_000 // rows × epochs × weights of the dense layers
	)
	return min(max(min(visits, work/weights)/rows, fewest), most)
}

// training is one call of Train.
type training struct {
	Recipe
	build      func(inputs, classes int) Network
	job        fraud.Job
	scaler     nn.Scaler
	stopsEarly bool

	report   func(fraud.Progress)
	progress fraud.Progress
}

func (t *training) newModel() *model {
	layout := t.job.Layout
	return &model{layout, t.scaler, t.build(len(layout.Numbers), len(layout.Classes))}
}

// looseness goes from 0 to 1 as the epochs pass. It rises fastest at first, since a
// tightly restrained network settles soonest.
func (t *training) looseness(epochs float64) float64 { return math.Sqrt(epochs / float64(t.Epochs)) }

// run trains a new network up to the last epoch, and returns it as it was in its
// best one. With no validation rows, the last is the best.
func (t *training) run(ctx context.Context, train, validation sample, last int) (best *model, bestEpoch int, err error) {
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
		if !finite(loss) || l.averaged.canOverflow() {
			return nil, 0, fmt.Errorf("training diverged in epoch %d, as its steps were too large; lower learning_rate (%v) or weight_decay (%v)",
				epoch, t.LearningRate, t.WeightDecay)
		}
		t.progress.Step++
		t.progress.Figures = map[string]float64{"loss": loss}
		var validationLoss float64
		if validation.len() > 0 {
			validationLoss = l.judge(validation)
			t.progress.Figures["validation_loss"] = validationLoss
		}
		t.report(t.progress)

		if validationLoss <= lowest {
			lowest, bestEpoch = validationLoss, epoch
			nn.Copy(best.network.Params(), l.averaged.network.Params())
		}
		if t.stopsEarly && validationLoss > worse*lowest && t.looseness(float64(epoch)) > t.looseness(float64(bestEpoch))+patience {
			break
		}
	}
	return best, bestEpoch, nil
}
