package porttest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/ports"
)

// ScorerChecks is the contract of [ports.Scorer]. Each check opens a scorer of its
// own, and closes it.
func ScorerChecks(open func(context.Context) (ports.Scorer, error)) []Check {
	return Plugin{Start: open, Explains: true}.Checks()
}

type scorerSuite struct {
	open func(context.Context) (ports.Scorer, error)
	samples
}

func (c scorerSuite) checks(explains bool) []Check {
	checks := []Check{
		{
			Name: "scores batches of any size", Run: c.opened(c.scoresAnySize),
			Remedy: "Answer every row of a batch, in time, with probabilities from 0 to 1 that add up to 1.",
		},
		{
			Name: "scores each row by itself", Run: c.opened(c.scoresRowsApart),
			Remedy: "Use nothing from the batch's other rows, from earlier calls, or from chance. Unrelated payments share a batch.",
		},
		{
			Name: "leaves its arguments alone", Run: c.opened(c.leavesArguments), Kind: InProcess,
			Remedy: "Copy the rows before changing them, and keep neither them nor the scores.",
		},
		{
			Name: "scores concurrent calls", Run: c.opened(c.scoresConcurrently),
			Remedy: "Share no scratch space between calls, or guard it with a lock.",
		},
		{
			Name: "survives odd values", Run: c.opened(c.survivesOddValues),
			Remedy: "Answer a missing, negative or huge number with a probability or an error, and carry on.",
		},
		{
			Name: "scores missing and extreme values", Run: c.opened(c.scoresOddValues), Kind: Advised,
			Remedy: "Give such a row a probability too. Real data has them, and each fails the call that it is in.",
		},
		{
			Name: "stops when its context is done", Run: c.opened(c.heedsContext), Kind: InProcess,
			Remedy: heedContext,
		},
		{
			Name: "is ready until it is closed", Run: c.opened(c.readyUntilClosed), Kind: InProcess,
			Remedy: "Fail Ready and Score after Close, and only then.",
		},
	}
	if explains {
		checks = append(checks, Check{
			Name: "explains a batch", Run: c.opened(c.explains),
			Remedy: "Give remarks for every row, and each branch a name and a probability.",
		})
	}
	return checks
}

// opened gives run a scorer of its own.
func (c scorerSuite) opened(run func(context.Context, ports.Scorer) error) func(context.Context) error {
	return func(ctx context.Context) error {
		s, err := c.open(ctx)
		if err != nil {
			return Blocking(fmt.Errorf("it did not start: %w", err))
		}
		defer s.Close()
		if err := c.checkLayout(s.Layout()); err != nil {
			return Blocking(fmt.Errorf("its layout is unusable: %w", err))
		}
		return run(ctx, s)
	}
}

// score returns the scores of rows, which it has checked.
func score(ctx context.Context, s ports.Scorer, rows fraud.Rows) (fraud.Scores, error) {
	out := blankScores(rows, s)
	if err := s.Score(ctx, rows, out); err != nil {
		return out, fmt.Errorf("scoring a batch of %d failed: %w", rows.N, err)
	}
	if err := out.Check(); err != nil {
		return out, fmt.Errorf("it scored a batch of %d without an error, but %w", rows.N, err)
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

func (c scorerSuite) scoresAnySize(ctx context.Context, s ports.Scorer) error {
	for _, n := range []int{1, 0, 2, 17, 10_000, 3} {
		if _, err := score(ctx, s, c.rows(n, s.Layout())); err != nil {
			return err
		}
	}
	return nil
}

func (c scorerSuite) scoresRowsApart(ctx context.Context, s ports.Scorer) error {
	rows := c.rows(37, s.Layout())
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

func (c scorerSuite) leavesArguments(ctx context.Context, s ports.Scorer) error {
	rows := c.rows(16, s.Layout())
	out, err := score(ctx, s, rows.Slice(0, 8))
	if err != nil {
		return err
	}
	clear(out.P)
	if _, err := score(ctx, s, rows.Slice(8, 16)); err != nil {
		return err
	}
	if !sameRows(rows, c.rows(16, s.Layout())) {
		return errors.New("it changed the rows that it was given")
	}
	if slices.Max(out.P) != 0 {
		return errors.New("it wrote to the scores of a call that had returned")
	}
	return nil
}

func (c scorerSuite) scoresConcurrently(ctx context.Context, s ports.Scorer) error {
	const callers, calls, size = 8, 25, 64
	rows := c.rows(callers*size, s.Layout())
	want, err := score(ctx, s, rows)
	if err != nil {
		return err
	}
	err = together(callers, func(k int) (err error) {
		from, to := k*size, (k+1)*size
		for call := 0; call < calls && err == nil; call++ {
			err = scoresAs(ctx, s, rows.Slice(from, to), want.Slice(from, to))
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("with %d calls at once, %w", callers, err)
	}
	return nil
}

func (c scorerSuite) survivesOddValues(ctx context.Context, s ports.Scorer) error {
	usual := c.rows(4, s.Layout())
	before, err := score(ctx, s, usual)
	if err != nil {
		return err
	}
	for _, x := range append([]float32{fraud.Missing()}, c.extremes()...) {
		rows := rowOf(x, s.Layout())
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

// rowOf returns one row whose numbers are all x, and whose texts are missing.
func rowOf(x float32, layout fraud.Layout) fraud.Rows {
	row := fraud.NewRows(1, len(layout.Numbers), len(layout.Texts))
	row.Numbers = slices.Repeat([]float32{x}, row.Width)
	return row
}

func (c scorerSuite) scoresOddValues(ctx context.Context, s ports.Scorer) error {
	for j, input := range s.Layout().Numbers {
		row := c.rows(1, s.Layout())
		row.Numbers[j] = fraud.Missing()
		if _, err := score(ctx, s, row); err != nil {
			return fmt.Errorf("with %q missing, %w", input, err)
		}
	}
	for _, x := range c.extremes() {
		if _, err := score(ctx, s, rowOf(x, s.Layout())); err != nil {
			return fmt.Errorf("with every number at %v and every text missing, %w", x, err)
		}
	}
	return nil
}

func (c scorerSuite) explains(ctx context.Context, s ports.Scorer) error {
	rows := c.rows(17, s.Layout())
	if err := s.Explain(ctx, rows, make([]fraud.Remarks, rows.N)); err != nil {
		return fmt.Errorf("explaining failed: %w", err)
	}
	return nil
}

func (c scorerSuite) heedsContext(ctx context.Context, s ports.Scorer) error {
	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	rows := c.rows(4, s.Layout())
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

func (c scorerSuite) readyUntilClosed(ctx context.Context, s ports.Scorer) error {
	if err := s.Ready(); err != nil {
		return fmt.Errorf("it started but is not ready: %w", err)
	}
	layout := s.Layout()
	rows := c.rows(1, layout)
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
