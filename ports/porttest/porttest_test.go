package porttest_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/ports"
	"github.com/fraudd/fraudd/ports/porttest"
)

func TestLinearKeepsBothContracts(t *testing.T) {
	porttest.Run(t, porttest.TrainerChecks(porttest.Linear{}))
}

// wantCaught fails unless the named check objects in words that include want.
func wantCaught(t *testing.T, checks []porttest.Check, name, want string) {
	t.Helper()
	i := slices.IndexFunc(checks, func(c porttest.Check) bool { return c.Name == name })
	if i < 0 {
		t.Fatalf("no check is named %q", name)
	}
	if err := checks[i].Run(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%q gave %v, want an error with %q", name, err, want)
	}
}

// flawedScorer keeps the contract until one of its fields is set.
type flawedScorer struct {
	classes              fraud.Classes
	after                func(rows fraud.Rows, out fraud.Scores) error
	deaf, immortal, sulk bool
	closed               atomic.Bool
}

func (s *flawedScorer) Layout() fraud.Layout {
	if s.classes != nil {
		return fraud.Layout{Classes: s.classes}
	}
	return fraud.Layout{Numbers: []string{"x"}, Texts: []string{"t"}, Classes: fraud.TwoClasses()}
}

func (s *flawedScorer) Score(ctx context.Context, rows fraud.Rows, out fraud.Scores) error {
	if s.closed.Load() && !s.immortal {
		return errors.New("closed")
	}
	if ctx.Err() != nil && !s.deaf {
		return ctx.Err()
	}
	for i := range rows.Len() {
		out.SetFraud(i, 0)
		if x := float64(rows.At(i, 0)); x > 0 {
			out.SetFraud(i, float32(x/(1+x)))
		}
	}
	if s.after != nil {
		return s.after(rows, out)
	}
	return nil
}

func (*flawedScorer) Explain(context.Context, fraud.Rows, []fraud.Remarks) error { return nil }

func (s *flawedScorer) Ready() error {
	if s.closed.Load() || s.sulk {
		return errors.New("not now")
	}
	return nil
}

func (s *flawedScorer) Close() error {
	s.closed.Store(true)
	return nil
}

func TestScorerChecksPassASoundScorer(t *testing.T) {
	porttest.Run(t, porttest.ScorerChecks(func(context.Context) (ports.Scorer, error) { return new(flawedScorer), nil }))
}

func TestScorerChecksCatchFlaws(t *testing.T) {
	var kept fraud.Scores
	var inFlight atomic.Int32
	var poisoned bool
	for _, tc := range []struct {
		check, want string
		scorer      *flawedScorer
	}{
		{"scores batches of any size", "at least two", &flawedScorer{classes: fraud.Classes{"one"}}},
		{"scores batches of any size", "row 4097: NaN", &flawedScorer{after: func(rows fraud.Rows, out fraud.Scores) error {
			if rows.N > 4096 {
				out.SetFraud(4096, fraud.Missing())
			}
			return nil
		}}},
		{"scores batches of any size", "a batch of 0 failed", &flawedScorer{after: func(rows fraud.Rows, _ fraud.Scores) error {
			if rows.N == 0 {
				return errors.New("empty")
			}
			return nil
		}}},
		{"scores each row by itself", "taken out of its batch", &flawedScorer{after: func(rows fraud.Rows, out fraud.Scores) error {
			out.SetFraud(0, 1/float32(rows.N))
			return nil
		}}},
		{"leaves its arguments alone", "changed the rows", &flawedScorer{after: func(rows fraud.Rows, _ fraud.Scores) error {
			rows.Texts[0] = ""
			return nil
		}}},
		{"leaves its arguments alone", "a call that had returned", &flawedScorer{after: func(_ fraud.Rows, out fraud.Scores) error {
			copy(kept.P, out.P)
			kept = out
			return nil
		}}},
		{"scores concurrent calls", "calls at once", &flawedScorer{after: func(_ fraud.Rows, out fraud.Scores) error {
			defer inFlight.Add(-1)
			if inFlight.Add(1) > 1 {
				out.SetFraud(0, 1)
			}
			time.Sleep(5 * time.Millisecond)
			return nil
		}}},
		{"survives odd values", "a row of NaN without an error", &flawedScorer{after: func(rows fraud.Rows, out fraud.Scores) error {
			out.SetFraud(0, min(rows.At(0, 0), 1))
			return nil
		}}},
		{"survives odd values", "after a row of -1", &flawedScorer{after: func(rows fraud.Rows, _ fraud.Scores) error {
			if poisoned = poisoned || rows.At(0, 0) < 0; poisoned {
				return errors.New("poisoned")
			}
			return nil
		}}},
		{"stops when its context is done", "reported success", &flawedScorer{deaf: true}},
		{"is ready until it is closed", "not ready", &flawedScorer{sulk: true}},
		{"is ready until it is closed", "still scores", &flawedScorer{immortal: true}},
	} {
		t.Run(tc.want, func(t *testing.T) {
			checks := porttest.ScorerChecks(func(context.Context) (ports.Scorer, error) { return tc.scorer, nil })
			wantCaught(t, checks, tc.check, tc.want)
		})
	}
}

// flawedTrainer is Linear with a step before or after training, or another Load.
type flawedTrainer struct {
	before func(ctx *context.Context, job *fraud.Job, report func(fraud.Progress))
	after  func(job fraud.Job, fit *fraud.Fit)
	load   func(ctx context.Context, fit fraud.Fit) (ports.Scorer, error)
}

func (f flawedTrainer) Train(ctx context.Context, job fraud.Job, report func(fraud.Progress)) (fraud.Fit, error) {
	if f.before != nil {
		f.before(&ctx, &job, report)
	}
	fit, err := porttest.Linear{}.Train(ctx, job, report)
	if err == nil && f.after != nil {
		f.after(job, &fit)
	}
	return fit, err
}

func (f flawedTrainer) Load(ctx context.Context, fit fraud.Fit) (ports.Scorer, error) {
	if f.load != nil {
		return f.load(ctx, fit)
	}
	return porttest.Linear{}.Load(ctx, fit)
}

// tied scores under the context that it was loaded with.
type tied struct {
	ports.Scorer
	ctx context.Context
}

func (s tied) Score(_ context.Context, rows fraud.Rows, out fraud.Scores) error {
	return s.Scorer.Score(s.ctx, rows, out)
}

func TestTrainerChecksCatchFlaws(t *testing.T) {
	weights := func(fit *fraud.Fit) []float32 { return fit.Tensors[len(fit.Tensors)-1].Floats }
	forgetIf := func(when func(fraud.Job) bool) flawedTrainer {
		return flawedTrainer{after: func(job fraud.Job, fit *fraud.Fit) {
			if when(job) {
				clear(weights(fit))
			}
		}}
	}
	var runs atomic.Int32
	var last fraud.Fit
	for _, tc := range []struct {
		check, want string
		trainer     flawedTrainer
	}{
		{"learns an easy job", "only 0% of the time", forgetIf(func(fraud.Job) bool { return true })},
		{"learns an easy job", "not the job's", flawedTrainer{after: func(_ fraud.Job, fit *fraud.Fit) { fit.Layout = fraud.Layout{} }}},
		{"learns an easy job", "+Inf, not a finite number", flawedTrainer{after: func(_ fraud.Job, fit *fraud.Fit) {
			weights(fit)[0] = float32(math.Inf(1))
		}}},
		{"learns an easy job", "not the fit's", flawedTrainer{load: func(context.Context, fraud.Fit) (ports.Scorer, error) {
			return new(flawedScorer), nil
		}}},
		{"learns an easy job", "context canceled", flawedTrainer{load: func(ctx context.Context, fit fraud.Fit) (ports.Scorer, error) {
			s, err := porttest.Linear{}.Load(ctx, fit)
			return tied{s, ctx}, err
		}}},
		{"reports its steps in order", "step 0 of 5", flawedTrainer{before: func(_ *context.Context, _ *fraud.Job, report func(fraud.Progress)) {
			report(fraud.Progress{Steps: 5})
		}}},
		{"gives the same bits for the same job", "different tensors", flawedTrainer{after: func(_ fraud.Job, fit *fraud.Fit) {
			weights(fit)[0] += 1e-6 * float32(runs.Add(1))
		}}},
		{"trains without validation rows", "outranks", forgetIf(func(job fraud.Job) bool { return job.Validation.Rows.N == 0 })},
		{"trains with missing and constant values", "outranks", forgetIf(func(job fraud.Job) bool {
			return slices.ContainsFunc(job.Train.Rows.Numbers, fraud.IsMissing)
		})},
		{"learns or refuses three classes", "a review row", forgetIf(func(job fraud.Job) bool { return len(job.Layout.Classes) == 3 })},
		{"fires exactly the rules of its fit", "does not serve the rules", flawedTrainer{after: func(_ fraud.Job, fit *fraud.Fit) {
			fit.Rules = &fraud.RuleSet{Rules: []fraud.Rule{{When: []fraud.Condition{{Above: true}}}}}
		}}},
		{"stops training when its context is done", "reported success", flawedTrainer{before: func(ctx *context.Context, _ *fraud.Job, _ func(fraud.Progress)) {
			*ctx = context.WithoutCancel(*ctx)
		}}},
		{"refuses a fit without its tensors", "taken out", flawedTrainer{
			after: func(_ fraud.Job, fit *fraud.Fit) { last = *fit },
			load:  func(ctx context.Context, _ fraud.Fit) (ports.Scorer, error) { return porttest.Linear{}.Load(ctx, last) },
		}},
	} {
		t.Run(tc.check, func(t *testing.T) { wantCaught(t, porttest.TrainerChecks(tc.trainer), tc.check, tc.want) })
	}
}
