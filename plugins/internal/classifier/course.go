package classifier

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/internal/nn"
)

// Course is what every training of a network on a job goes through, whatever its loss.
//
// No one strength of regularisation suits both a few hundred frauds and a million
// rows. So a run starts tightly restrained, loosens from epoch to epoch, and keeps
// the weights of the epoch that does best on the validation rows.
type Course struct {
	// Recipe never has 0 epochs.
	Recipe
	Job    fraud.Job
	Scaler nn.Scaler
	// suited says that the epochs were chosen to suit the data.
	suited bool

	report      func(fraud.Progress)
	step, steps int
}

// NewCourse plans a training by a valid recipe. If that leaves the epochs open, it
// calls cost for the multiplications that one row takes on its way forward.
func NewCourse(recipe Recipe, job fraud.Job, cost func() int, report func(fraud.Progress)) (*Course, error) {
	if len(job.Layout.Numbers) == 0 {
		return nil, errors.New("there are no inputs to learn from; keep at least one column besides the label")
	}
	c := &Course{Recipe: recipe, Job: job, Scaler: nn.FitScaler(job.Train.Rows), report: report}
	c.Scaler.ShowTellingGaps(job.Train, len(job.Layout.Classes))
	if c.Epochs == 0 {
		c.Epochs, c.suited = suitableEpochs(job.Train.Rows.N, cost()), true
	}
	c.steps = c.Epochs
	return c, nil
}

// suitableEpochs keeps a training to some seconds, unless the rows are so many
// that the fewest epochs take longer.
func suitableEpochs(rows, cost int) int {
	const (
		fewest, most = 16, 1500
		visits       = 16_000_000     // rows × epochs
		work         = 60_000_000_000 // rows × epochs × cost
	)
	return min(max(min(visits, work/cost)/rows, fewest), most)
}

// Run trains a new model, and returns it as it was in the best epoch up to last. With
// no validation rows, the last is the best.
type Run[Model any] func(train, validation Sample, last int) (best Model, bestEpoch int, err error)

// Follow returns the model that run makes of the course's job.
func Follow[Model any](c *Course, run Run[Model]) (Model, error) {
	classes := len(c.Job.Layout.Classes)
	train, validation, last := Whole(c.Job.Train), Whole(c.Job.Validation), c.Epochs
	if c.suited && slices.Contains(validation.Count(classes), 0) {
		// These rows cannot say when to stop, so a rehearsal on most of the training
		// rows finds the epoch. Made rows would give away the frauds that it holds out.
		c.steps *= 2
		most, rest := Whole(c.Job.RealTrain()).holdOut(classes)
		m, best, err := run(most, rest, last)
		if err != nil {
			return m, err
		}
		validation, last = Sample{}, best
	}
	m, _, err := run(train, validation, last)
	return m, err
}

// RealShare returns the share of the frauds among some training rows that were not made.
func (c *Course) RealShare(rows Sample) float64 {
	classes, firstMade := len(c.Job.Layout.Classes), c.Job.RealTrain().Rows.N
	made := 0
	for _, row := range rows.order {
		if int(row) >= firstMade {
			made++
		}
	}
	return 1 - float64(made)/float64(rows.Count(classes)[classes-1])
}

// Batches shuffles the rows, and yields each batch of an epoch with the share of the
// restraints that is left by then.
func (c *Course) Batches(rows Sample, epoch int, random *rand.Rand) iter.Seq2[Sample, float64] {
	const loosest = 1.0 / 25
	return func(yield func(Sample, float64) bool) {
		n := rows.Len()
		random.Shuffle(n, rows.swap)
		// Batches are of equal size, as a small last one would make a wild step.
		batches := (n + c.BatchSize - 1) / c.BatchSize
		for i := range batches {
			restraint := nn.Geometric(1, loosest, c.looseness(float64(epoch-1)+float64(i)/float64(batches)))
			if !yield(rows.Slice(i*n/batches, (i+1)*n/batches), restraint) {
				return
			}
		}
	}
}

// looseness goes from 0 to 1 as the epochs pass. It rises fastest at first, since a
// tightly restrained network settles soonest.
func (c *Course) looseness(epochs float64) float64 { return math.Sqrt(epochs / float64(c.Epochs)) }

// Check returns an error if an epoch's loss, or the network after it, is out of bounds.
func (c *Course) Check(epoch int, loss float64, network Network) error {
	if math.IsNaN(loss) || math.IsInf(loss, 0) || c.model(network).canOverflow() {
		return fmt.Errorf("training diverged in epoch %d, as its steps were too large; lower learning_rate (%v) or weight_decay (%v)",
			epoch, c.LearningRate, c.WeightDecay)
	}
	return nil
}

// Report numbers the account of an epoch, and passes it on.
func (c *Course) Report(p fraud.Progress) {
	c.step++
	p.Step, p.Steps = c.step, c.steps
	c.report(p)
}

// Fit returns the tensors of a trained network and of its input scaling, or an error if
// large steps have left it deaf to its inputs. After ordinary steps, one score for all rows
// is the right answer to data with no signal.
func (c *Course) Fit(network Network) (fraud.Fit, error) {
	m := c.model(network)
	varied := slices.ContainsFunc(c.Scaler.Scale.Row(0), func(scale float32) bool { return scale != 0 })
	if c.LearningRate > DefaultRecipe().LearningRate && varied && m.scoresAlike(c.Job.Train.Rows) {
		return fraud.Fit{}, fmt.Errorf("training diverged to a network that gives every row the same score, as its steps were too large; lower learning_rate (%v)",
			c.LearningRate)
	}
	return m.fit(), nil
}

func (c *Course) model(network Network) *model { return &model{c.Job.Layout, c.Scaler, network} }
