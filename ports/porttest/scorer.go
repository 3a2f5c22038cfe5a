package porttest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/ports"
)

// ScorerChecks is the contract of [ports.Scorer]. Each check opens a scorer of its
// own, and closes it.
func ScorerChecks(open func(context.Context) (ports.Scorer, error)) []Check {
	check := func(name string, run func(context.Context, ports.Scorer) error) Check {
		return Check{Name: name, Run: func(ctx context.Context) error {
			s, err := open(ctx)
			if err != nil {
				return fmt.Errorf("it did not start: %w", err)
			}
			defer s.Close()
			if err := s.Layout().Check(); err != nil {
				return fmt.Errorf("its layout is unusable: %w", err)
			}
			return run(ctx, s)
		}}
	}
	return []Check{
		check("scores batches of any size", scoresAnySize),
		check("scores each row by itself", scoresRowsApart),
		check("leaves its arguments alone", leavesArguments),
		check("scores concurrent calls", scoresConcurrently),
		check("scores or refuses odd values", survivesOddValues),
		check("stops when its context is done", scoreHeedsContext),
		check("is ready until it is closed", readyUntilClosed),
	}
}

// score returns the scores of rows, which it has checked.
func score(ctx context.Context, s ports.Scorer, rows fraud.Rows) (fraud.Scores, error) {
	out := blankScores(rows, s)
	if err := s.Score(ctx, rows, out); err != nil {
		return out, fmt.Errorf("scoring %d rows failed: %w", rows.N, err)
	}
	if err := out.Check(); err != nil {
		return out, fmt.Errorf("it scored %d rows without an error, but %w", rows.N, err)
	}
	return out, nil
}

// blankScores are NaN, so that a row that is skipped shows.
func blankScores(rows fraud.Rows, s ports.Scorer) fraud.Scores {
	classes := len(s.Layout().Classes)
	return fraud.Scores{P: slices.Repeat([]float32{fraud.Missing()}, rows.N*classes), Classes: classes}
}

// scoresAs checks that rows get the scores that they got before. The tolerance is
// for vector code, which may add in another order for another size of batch.
func scoresAs(ctx context.Context, s ports.Scorer, rows fraud.Rows, before fraud.Scores) error {
	const tolerance = 1e-4
	now, err := score(ctx, s, rows)
	if err != nil {
		return err
	}
	for i, p := range now.P {
		if math.Abs(float64(p-before.P[i])) > tolerance {
			row := i / now.Classes
			return fmt.Errorf("a row that got %v now gets %v", before.Row(row), now.Row(row))
		}
	}
	return nil
}

func scoresAnySize(ctx context.Context, s ports.Scorer) error {
	for _, n := range []int{1, 0, 2, 17, 10_000, 3} {
		if _, err := score(ctx, s, sampleRows(n, s.Layout())); err != nil {
			return err
		}
	}
	return nil
}

func scoresRowsApart(ctx context.Context, s ports.Scorer) error {
	rows := sampleRows(37, s.Layout())
	together, err := score(ctx, s, rows)
	if err != nil {
		return err
	}
	for i := rows.N - 1; i >= 0; i-- {
		if err := scoresAs(ctx, s, rows.Slice(i, i+1), together.Slice(i, i+1)); err != nil {
			return fmt.Errorf("taken out of its batch, %w", err)
		}
	}
	return nil
}

func leavesArguments(ctx context.Context, s ports.Scorer) error {
	rows := sampleRows(16, s.Layout())
	out, err := score(ctx, s, rows.Slice(0, 8))
	if err != nil {
		return err
	}
	clear(out.P)
	if _, err := score(ctx, s, rows.Slice(8, 16)); err != nil {
		return err
	}
	if !sameRows(rows, sampleRows(16, s.Layout())) {
		return errors.New("it changed the rows that it was given")
	}
	if slices.Max(out.P) != 0 {
		return errors.New("it wrote to the scores of a call that had returned")
	}
	return nil
}

func scoresConcurrently(ctx context.Context, s ports.Scorer) error {
	const callers, calls, size = 8, 25, 64
	rows := sampleRows(callers*size, s.Layout())
	want, err := score(ctx, s, rows)
	if err != nil {
		return err
	}
	errs := make([]error, callers)
	var wg sync.WaitGroup
	for c := range callers {
		wg.Go(func() {
			from, to := c*size, (c+1)*size
			for call := 0; call < calls && errs[c] == nil; call++ {
				errs[c] = scoresAs(ctx, s, rows.Slice(from, to), want.Slice(from, to))
			}
		})
	}
	wg.Wait()
	if err := cmp.Or(errs...); err != nil {
		return fmt.Errorf("with %d calls at once, %w", callers, err)
	}
	return nil
}

func survivesOddValues(ctx context.Context, s ports.Scorer) error {
	usual := sampleRows(4, s.Layout())
	before, err := score(ctx, s, usual)
	if err != nil {
		return err
	}
	for _, x := range []float32{fraud.Missing(), 0, -1, math.MaxFloat32, -math.MaxFloat32} {
		rows := fraud.NewRows(1, usual.Width, usual.TextWidth)
		rows.Numbers = slices.Repeat([]float32{x}, usual.Width)
		out := blankScores(rows, s)
		if s.Score(ctx, rows, out) == nil && out.Check() != nil {
			return fmt.Errorf("it scored a row of %v without an error, but %w", x, out.Check())
		}
		if err := scoresAs(ctx, s, usual, before); err != nil {
			return fmt.Errorf("after a row of %v, %w", x, err)
		}
	}
	return nil
}

func scoreHeedsContext(ctx context.Context, s ports.Scorer) error {
	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	rows := sampleRows(4, s.Layout())
	if err := wantCancelled(s.Score(cancelled, rows, blankScores(rows, s))); err != nil {
		return err
	}
	if _, err := score(ctx, s, rows); err != nil {
		return fmt.Errorf("after a cancelled call, %w", err)
	}
	return nil
}

func wantCancelled(err error) error {
	switch {
	case err == nil:
		return errors.New("it reported success although its context was cancelled")
	case !errors.Is(err, context.Canceled):
		return fmt.Errorf("when cancelled, it did not return its context's error but: %w", err)
	}
	return nil
}

func readyUntilClosed(ctx context.Context, s ports.Scorer) error {
	if err := s.Ready(); err != nil {
		return fmt.Errorf("it started but is not ready: %w", err)
	}
	layout := s.Layout()
	rows := sampleRows(1, layout)
	out := blankScores(rows, s)
	if err := cmp.Or(s.Close(), s.Close()); err != nil {
		return fmt.Errorf("closing it twice failed: %w", err)
	}
	switch {
	case s.Ready() == nil:
		return errors.New("it is still ready after it was closed")
	case s.Score(ctx, rows, out) == nil:
		return errors.New("it still scores after it was closed")
	case !s.Layout().Equal(layout):
		return errors.New("its layout changed")
	}
	return nil
}
