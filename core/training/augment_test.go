package training_test

import (
	"context"
	"slices"
	"sync"
	"testing"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/training"
	"github.com/fraudd/fraudd/ports"
	"github.com/fraudd/fraudd/ports/porttest"
)

// echo copies the frauds in turn, so that each new row shows where it came from.
type echo struct {
	mu     sync.Mutex
	orders []fraud.Order
}

func (e *echo) Augment(_ context.Context, order fraud.Order, _ func(fraud.Progress)) (fraud.Rows, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.orders = append(e.orders, order)
	made := order.NewRows()
	for i := range made.N {
		copy(made.Row(i), order.Frauds.Row(i%order.Frauds.N))
	}
	return made, nil
}

// witness is a trainer that notes its jobs, and counts the rows that it scores.
type witness struct {
	porttest.Linear
	mu     sync.Mutex
	jobs   []fraud.Job
	scored int
}

func (w *witness) Train(ctx context.Context, job fraud.Job, report func(fraud.Progress)) (fraud.Fit, error) {
	w.mu.Lock()
	w.jobs = append(w.jobs, job)
	w.mu.Unlock()
	return w.Linear.Train(ctx, job, report)
}

func (w *witness) Load(ctx context.Context, fit fraud.Fit) (ports.Scorer, error) {
	scorer, err := w.Linear.Load(ctx, fit)
	return witnessed{scorer, w}, err
}

type witnessed struct {
	ports.Scorer
	by *witness
}

func (w witnessed) Score(ctx context.Context, rows fraud.Rows, out fraud.Scores) error {
	w.by.mu.Lock()
	w.by.scored += rows.N
	w.by.mu.Unlock()
	return w.Scorer.Score(ctx, rows, out)
}

// signals returns the distinct signals of the frauds, which tell them apart.
func signals(e fraud.Examples, from, to int) (distinct []float32) {
	for i := from; i < to; i++ {
		if e.Labels[i] == 1 {
			distinct = append(distinct, e.Rows.At(i, 1))
		}
	}
	slices.Sort(distinct)
	return slices.Compact(distinct)
}

func TestEachTrainingsNewFraudsComeFromItsOwnRows(t *testing.T) {
	const count = 500 // more than there are frauds, so each that echo sees comes back
	for name, data := range map[string]training.Data{"table": {Table: table(2000, 1)}, "log": timed(table(2000, 1), 200)} {
		t.Run(name, func(t *testing.T) {
			plan, augmenter, trainer := prepare(t, data, defaults), new(echo), new(witness)
			augmented, err := plan.Augmented(t.Context(), augmenter, count, func(float64) {})
			if err != nil {
				t.Fatal(err)
			}
			outcome, err := augmented.Fit(t.Context(), trainer, func(float64) {})
			if err != nil {
				t.Fatal(err)
			}
			if outcome.Folds != 5 || len(augmenter.orders) != 6 || len(trainer.jobs) != 6 {
				t.Fatalf("got %d folds, %d orders and %d jobs", outcome.Folds, len(augmenter.orders), len(trainer.jobs))
			}
			s, learned := plan.Split, 0
			for _, job := range trainer.jobs {
				own := job.RealTrain().Rows.N
				learned += own
				if job.MadeRows != count {
					t.Fatalf("the job owns to %d made rows, want %d", job.MadeRows, count)
				}
				if !slices.Equal(signals(job.Train, 0, own), signals(job.Train, own, own+count)) {
					t.Error("the new frauds were made from other rows than the training's own")
				}
				if job.Validation.Rows.N != len(s.Validation) {
					t.Errorf("got %d validation rows, want %d", job.Validation.Rows.N, len(s.Validation))
				}
			}
			// Each training row is learned by the main run and four folds, and scored by the fifth.
			if learned != 5*len(s.Train) || trainer.scored != len(s.Train)+len(s.Validation)+len(s.Test) || outcome.Test.Rows != len(s.Test) {
				t.Errorf("%d real rows were learned, %d scored and %d tested", learned, trainer.scored, outcome.Test.Rows)
			}
		})
	}
}

func TestATrialKeepsItsHeldOutFraudsFromTheAugmenter(t *testing.T) {
	frauds, err := training.FraudsOf(table(1000, 1), nil)
	if err != nil {
		t.Fatal(err)
	}
	augmenter := new(echo)
	trial, err := frauds.Try(t.Context(), augmenter, 1, nil)
	if err != nil {
		t.Fatal(err)
	}
	if saw := augmenter.orders[0].Frauds.N; saw != trial.Trained || saw+trial.HeldOut != frauds.Len() || trial.HeldOut == 0 || trial.Novelty != 0 {
		t.Errorf("of %d frauds it saw %d, and got %+v", frauds.Len(), saw, trial)
	}
}

func TestAPlansPortraitAndTrialAreOfItsTrainingFrauds(t *testing.T) {
	plan := prepare(t, training.Data{Table: table(1000, 1)}, defaults)
	augmented, err := plan.Augmented(t.Context(), new(echo), 5, func(float64) {})
	if err != nil {
		t.Fatal(err)
	}
	trial, err := plan.Try(t.Context(), new(echo), nil)
	if err != nil {
		t.Fatal(err)
	}
	frauds := len(signals(plan.Job(plan.Split.Train, nil).Train, 0, len(plan.Split.Train)))
	if drawn := len(augmented.Portrait.Real); drawn != frauds || trial.Trained+trial.HeldOut != frauds {
		t.Errorf("of %d frauds, %d were drawn, and the trial is %+v", frauds, drawn, trial)
	}
}

func TestFraudsThatCannotBeImitated(t *testing.T) {
	_, err := training.FraudsOf(table(30, 1), nil)
	wantError(t, err, "too few frauds to imitate")

	same := table(300, 1)
	same.Columns = nil
	addNumbers(same, "same", func(int) float32 { return 1 })
	frauds, err := training.FraudsOf(same, nil)
	if err == nil {
		_, err = frauds.Imitate(t.Context(), new(echo), 1, 1, nil)
	}
	wantError(t, err, "the frauds are all the same")
}
