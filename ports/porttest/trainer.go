package porttest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/ports"
)

// TrainerChecks is the contract of [ports.Trainer], followed by [ScorerChecks] on
// the scorers that it loads. Most checks share one fit.
func TrainerChecks(t ports.Trainer) []Check { return Plugin{Trainer: t, Explains: true}.Checks() }

func (p Plugin) trainerChecks(data samples) []Check {
	s := &trainerSuite{Trainer: p.Trainer, samples: data}
	checks := []Check{
		{
			Name: "learns an easy job", Run: s.learns,
			Remedy: "Put all that scoring needs in the fit, since another process loads it. Keep the job's order of classes.",
		},
		{Name: "reports its steps in order", Run: s.reportsInOrder, Remedy: countSteps},
		{
			Name: "gives the same bits for the same job", Run: s.repeats,
			Remedy: "Take all chance from the job's seed, and none from the clock or the order of maps, sets or threads.",
		},
		{
			Name: "trains without validation rows", Run: s.trainsUnvalidated,
			Remedy: "With no validation rows, train for a fixed number of steps.",
		},
		{
			Name: "trains with missing and constant values", Run: s.trainsWithGaps,
			Remedy: "Skip or fill in NaN, which is a missing value, and do not divide by a spread of 0.",
		},
		{
			Name: "learns or refuses three classes", Run: s.learnsThreeClasses,
			Remedy: "Give a probability for each of the job's classes, or fail training with an error that says so.",
		},
		{Name: "stops training when its context is done", Run: s.heedsContext, Remedy: heedContext, Kind: InProcess},
		{
			Name: "refuses a fit without its tensors", Run: s.refusesEmptyFit,
			Remedy: "When loading, check that each tensor is there and has the right shape.",
		},
	}
	if p.Explains {
		checks = append(checks, Check{
			Name: "fires exactly the rules of its fit", Run: s.firesItsRules,
			Remedy: "A condition is false at its cut, and for a missing value.",
		})
	}
	if p.Unsupervised {
		checks = append(checks, Check{
			Name: "learns with no labels", Run: s.learnsUnlabelled,
			Remedy: "Given only legitimate rows, score those that are unlike them higher.",
		})
	}
	return append(checks, scorerSuite{s.loadShared, data}.checks(p.Explains)...)
}

type trainerSuite struct {
	ports.Trainer
	samples

	mu     sync.Mutex
	shared *fraud.Fit
}

// train returns a fit that it has checked.
func (s *trainerSuite) train(ctx context.Context, job fraud.Job, report func(fraud.Progress)) (fraud.Fit, error) {
	fit, err := s.Train(ctx, job, report)
	if err != nil {
		return fit, fmt.Errorf("training failed: %w", err)
	}
	if !fit.Layout.Equal(job.Layout) {
		return fit, fmt.Errorf("the fit has the layout %v, not the job's %v", fit.Layout, job.Layout)
	}
	if err := fit.Check(); err != nil {
		return fit, fmt.Errorf("the fit is unusable: %w", err)
	}
	return fit, nil
}

func (s *trainerSuite) sharedFit(ctx context.Context) (fraud.Fit, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.shared == nil {
		fit, err := s.train(ctx, s.job(fraud.TwoClasses()), ignore)
		if err != nil {
			return fit, Blocking(err)
		}
		s.shared = &fit
	}
	return *s.shared, nil
}

var errOwnFit = errors.New("it refused its own fit")

// load cancels the context that it loads with, since the scorer must outlive it.
func (s *trainerSuite) load(ctx context.Context, fit fraud.Fit) (ports.Scorer, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	scorer, err := s.Load(ctx, fit)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errOwnFit, err)
	}
	if layout := scorer.Layout(); !layout.Equal(fit.Layout) {
		_ = scorer.Close()
		return nil, fmt.Errorf("the scorer has the layout %v, not the fit's %v", layout, fit.Layout)
	}
	return scorer, nil
}

func (s *trainerSuite) loadShared(ctx context.Context) (ports.Scorer, error) {
	fit, err := s.sharedFit(ctx)
	if err != nil {
		return nil, err
	}
	return s.load(ctx, fit)
}

// separates checks that the fit ranks the rows of each class above those of the
// first. It asks for no calibration, which is the host's work.
func (s *trainerSuite) separates(ctx context.Context, fit fraud.Fit) error {
	const enough = 0.8
	scorer, err := s.load(ctx, fit)
	if err != nil {
		return err
	}
	defer scorer.Close()

	examples := s.job(fit.Layout.Classes).Validation
	scores, err := score(ctx, scorer, examples.Rows)
	if err != nil {
		return err
	}
	for class := 1; class < scores.Classes; class++ {
		if share := outranks(scores, examples.Labels, int32(class)); share < enough {
			return fmt.Errorf("on classes that lie far apart, a %s row outranks a %s one only %.0f%% of the time",
				fit.Layout.Classes[class], fit.Layout.Classes[0], 100*share)
		}
	}
	return nil
}

// outranks returns how often a row of the class has more of its probability than
// a row of the first class does.
func outranks(scores fraud.Scores, labels []int32, class int32) float64 {
	var wins, pairs float64
	for i := range labels {
		for j := range labels {
			if labels[i] == class && labels[j] == 0 {
				pairs++
				if scores.Row(i)[class] > scores.Row(j)[class] {
					wins++
				}
			}
		}
	}
	return wins / pairs
}

func (s *trainerSuite) trainsToSeparate(ctx context.Context, job fraud.Job) error {
	fit, err := s.train(ctx, job, ignore)
	if err != nil {
		return err
	}
	return s.separates(ctx, fit)
}

func (s *trainerSuite) learns(ctx context.Context) error {
	fit, err := s.sharedFit(ctx)
	if err != nil {
		return err
	}
	err = s.separates(ctx, fit)
	if errors.Is(err, errOwnFit) {
		return Blocking(err)
	}
	return err
}

func (s *trainerSuite) learnsUnlabelled(ctx context.Context) error {
	job := s.job(fraud.TwoClasses())
	job.Train, job.Validation = legitimateOf(job.Train), legitimateOf(job.Validation)
	return s.trainsToSeparate(ctx, job)
}

func legitimateOf(e fraud.Examples) fraud.Examples {
	var kept []int
	for i, label := range e.Labels {
		if label == 0 {
			kept = append(kept, i)
		}
	}
	return fraud.Examples{Rows: e.Rows.Pick(kept), Labels: make([]int32, len(kept))}
}

func (s *trainerSuite) reportsInOrder(ctx context.Context) error {
	var steps stepWatch
	_, err := s.train(ctx, s.job(fraud.TwoClasses()), steps.report)
	return cmp.Or(err, steps.wrong)
}

// repeats trains twice at once, on one job, as a trainer is safe for concurrent use.
func (s *trainerSuite) repeats(ctx context.Context) error {
	job := s.job(fraud.TwoClasses())
	var fits [2]fraud.Fit
	err := together(len(fits), func(i int) (err error) {
		fits[i], err = s.train(ctx, job, ignore)
		return err
	})
	if err != nil {
		return err
	}
	if !slices.EqualFunc(fits[0].Tensors, fits[1].Tensors, sameTensor) || !reflect.DeepEqual(fits[0].Rules, fits[1].Rules) {
		return errors.New("two runs gave different tensors or rules")
	}
	return nil
}

func sameTensor(a, b fraud.Tensor) bool {
	return a.Name == b.Name && slices.Equal(a.Shape, b.Shape) && sameBits(a.Floats, b.Floats) && bytes.Equal(a.Bytes, b.Bytes)
}

func (s *trainerSuite) trainsUnvalidated(ctx context.Context) error {
	job := s.job(fraud.TwoClasses())
	job.Validation = fraud.Examples{Rows: job.Validation.Rows.Slice(0, 0)}
	return s.trainsToSeparate(ctx, job)
}

func (s *trainerSuite) trainsWithGaps(ctx context.Context) error {
	job := s.job(fraud.TwoClasses())
	for i := range job.Train.Rows.Len() {
		row := job.Train.Rows.Row(i)
		if len(row) > 1 {
			row[len(row)-1] = 1
		}
		if i%11 == 0 {
			row[i%len(row)] = fraud.Missing()
		}
	}
	return s.trainsToSeparate(ctx, job)
}

func (s *trainerSuite) learnsThreeClasses(ctx context.Context) error {
	job := s.job(fraud.ThreeClasses())
	fit, err := s.Train(ctx, job, ignore)
	if err != nil {
		return ctx.Err() // some models have only two
	}
	if !fit.Layout.Equal(job.Layout) {
		return fmt.Errorf("it accepted three classes, but the fit has %q", fit.Layout.Classes)
	}
	return s.separates(ctx, fit)
}

func (s *trainerSuite) firesItsRules(ctx context.Context) error {
	fit, err := s.sharedFit(ctx)
	if err != nil || fit.Rules == nil {
		return err
	}
	scorer, err := s.load(ctx, fit)
	if err != nil {
		return err
	}
	defer scorer.Close()

	// Some rows sit on a cut, and some lack the value that it is compared with.
	rows := s.job(fit.Layout.Classes).Validation.Rows
	for _, rule := range fit.Rules.Rules {
		for k, c := range rule.When {
			for i := 2 * k; i+1 < rows.N; i += 23 {
				rows.Row(i)[c.Column], rows.Row(i + 1)[c.Column] = c.Cut, fraud.Missing()
			}
		}
	}
	remarks := make([]fraud.Remarks, rows.N)
	if err := scorer.Explain(ctx, rows, remarks); err != nil {
		return fmt.Errorf("explaining failed: %w", err)
	}
	for i, said := range remarks {
		if err := fit.Rules.Verify(rows.Row(i), said); err != nil {
			return err
		}
	}
	return nil
}

func (s *trainerSuite) heedsContext(ctx context.Context) error {
	return stopsWhenCancelled(ctx, func(ctx context.Context, report func(fraud.Progress)) error {
		_, err := s.Train(ctx, s.job(fraud.TwoClasses()), report)
		return err
	})
}

func (s *trainerSuite) refusesEmptyFit(ctx context.Context) error {
	fit, err := s.sharedFit(ctx)
	if err != nil || len(fit.Tensors) == 0 {
		return err
	}
	fit.Tensors = nil
	scorer, err := s.Load(ctx, fit)
	if err != nil {
		return ctx.Err()
	}
	_ = scorer.Close()
	return errors.New("it loaded a fit whose tensors had been taken out")
}
