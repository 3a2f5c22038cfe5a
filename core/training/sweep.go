package training

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/ports"
)

// Point is one choice of a plugin's settings.
type Point struct {
	// Identity is all that decides what the trainer makes of a job: the plugin, its
	// version and every setting.
	Identity string
	Trainer  ports.Trainer
	// Values are those of the settings that vary, for people to read.
	Values []string
	// Present marks the settings as they were before the sweep.
	Present bool
}

// Journal keeps results from one sweep to the next. It is safe for concurrent use.
type Journal interface {
	Find(key string) (Result, bool)
	// Add returns once the result would survive a crash.
	Add(key string, result Result) error
}

// Standing is a point with its result.
type Standing struct {
	Point
	Result
	// Index is the point's place among those that the sweep was given.
	Index int
	// Unsettled marks a failure that was no fault of the settings, such as a crash.
	// It is not in the journal, so the next sweep tries the point again.
	Unsettled bool
}

// Sweep compares points on a plan's validation rows. It never reads a test row.
type Sweep struct {
	plan   *Plan
	points []Point
	// context is all besides a point's identity that decides its result.
	context [sha256.Size]byte
}

// Sweep returns an error if the validation rows cannot tell one model from another.
func (p *Plan) Sweep(points []Point) (*Sweep, error) {
	if err := p.scored(p.Split.Validation, fraud.Scores{}).checkClasses(); err != nil {
		return nil, fmt.Errorf("a sweep judges by the validation rows, and %w; add data, or raise the validation share of --split", err)
	}
	text, err := json.Marshal([]any{p.origin, p.Schema.Layout(), p.Split})
	return &Sweep{plan: p, points: points, context: sha256.Sum256(text)}, err
}

func (s *Sweep) key(point Point) string {
	return fmt.Sprintf("%x", sha256.Sum256(append(s.context[:], point.Identity...)))
}

// Left returns the indices of the points that the journal lacks.
func (s *Sweep) Left(journal Journal) (left []int) {
	for i, point := range s.points {
		if _, found := journal.Find(s.key(point)); !found {
			left = append(left, i)
		}
	}
	return left
}

// Run tries the points that are left, on all cores, and returns every point from the
// best down. progress is called as by [Plan.Fit].
func (s *Sweep) Run(ctx context.Context, journal Journal, progress func(done float64)) ([]Standing, error) {
	standings := make([]Standing, len(s.points))
	for i, point := range s.points {
		result, _ := journal.Find(s.key(point))
		standings[i] = Standing{Point: point, Result: result, Index: i}
	}
	left, split := s.Left(journal), s.plan.Split
	job := s.plan.Job(split.Train, split.Validation)
	err := sideBySide(ctx, len(left), progress, func(ctx context.Context, i int, report func(fraud.Progress)) (err error) {
		if err := ctx.Err(); err != nil {
			return err
		}
		standing, r := &standings[left[i]], &run{heldOut: split.Validation}
		if r.fit, err = standing.Trainer.Train(ctx, job, report); err != nil {
			_, refused := errors.AsType[ports.Refusal](err)
			standing.Unsettled = !refused
		} else if err = s.plan.try(ctx, standing.Trainer, r, false); err != nil {
			standing.Unsettled = true
		}
		switch {
		case err == nil:
			standing.Result = newResult(r.fit, job.Validation.Rows, s.plan.scored(split.Validation, r.scores))
		case ctx.Err() != nil:
			return ctx.Err()
		default:
			standing.Result = Result{Failed: true, Cause: strings.Join(strings.Fields(err.Error()), " ")}
		}
		if standing.Unsettled {
			return nil
		}
		return journal.Add(s.key(standing.Point), standing.Result)
	})
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(standings, func(a, b Standing) int { return a.compare(b.Result) })
	return standings, nil
}
