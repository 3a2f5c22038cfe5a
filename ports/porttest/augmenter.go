package porttest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/synth"
	"github.com/fraudd/fraudd/ports"
)

// AugmenterChecks is the contract of [ports.Augmenter].
func AugmenterChecks(a ports.Augmenter) []Check {
	s := augmenterSuite{a}
	return []Check{
		{
			Name: "makes rows that lie among the frauds", Run: s.resembles,
			Remedy: "Return finite, varied rows in the order's columns, each in its own units.",
		},
		{
			Name: "makes one row, or more than a message holds", Run: s.fillsAnyCount,
			Remedy: "Make exactly as many rows as the order counts, however many frauds it has.",
		},
		{Name: "reports its steps in order", Run: s.reportsInOrder, Remedy: countSteps},
		{Name: "takes all its chance from the seed", Run: s.repeats, Remedy: "Seed every source of chance with the order's seed."},
		{Name: "stops when its context is done", Run: s.heedsContext, Remedy: heedContext, Kind: InProcess},
	}
}

type augmenterSuite struct{ ports.Augmenter }

// sampleOrder has columns of very different sizes, one of them a flag.
func sampleOrder(count int, seed uint64) fraud.Order {
	random := rand.New(rand.NewPCG(3, 3))
	frauds := fraud.NewRows(120, 3, 0)
	for i := range frauds.N {
		x := random.NormFloat64()
		copy(frauds.Row(i), []float32{float32(5000 + 300*x), float32((x+random.NormFloat64())/100 - 1), float32(i % 2)})
	}
	return fraud.Order{Columns: []string{"amount", "risk", "abroad"}, Frauds: frauds, Count: count, Seed: seed}
}

// augment returns rows that it has checked.
func (s augmenterSuite) augment(ctx context.Context, order fraud.Order, report func(fraud.Progress)) (fraud.Rows, error) {
	made, err := s.Augment(ctx, order, report)
	if err != nil {
		return made, fmt.Errorf("augmenting failed: %w", err)
	}
	return made, order.Check(made)
}

func (s augmenterSuite) resembles(ctx context.Context) error {
	order := sampleOrder(500, 7)
	made, err := s.augment(ctx, order, ignore)
	if err != nil {
		return Blocking(err)
	}
	want, got := synth.MomentsOf(order.Frauds), synth.MomentsOf(made)
	for j, column := range order.Columns {
		if math.Abs(got.Mean[j]-want.Mean[j]) > want.Deviation[j] {
			return fmt.Errorf("%q has the mean %.4g in the new rows, far from the frauds' %.4g", column, got.Mean[j], want.Mean[j])
		}
	}
	if amounts := slices.Compact(made.SortedColumn(0)); len(amounts) < 10 {
		return fmt.Errorf("%d new rows have only %d different amounts", made.N, len(amounts))
	}
	return nil
}

func (s augmenterSuite) fillsAnyCount(ctx context.Context) error {
	_, one := s.augment(ctx, sampleOrder(1, 7), ignore)
	_, many := s.augment(ctx, sampleOrder(10_001, 7), ignore)
	return cmp.Or(one, many)
}

func (s augmenterSuite) reportsInOrder(ctx context.Context) error {
	var steps stepWatch
	_, err := s.augment(ctx, sampleOrder(10, 7), steps.report)
	return cmp.Or(err, steps.wrong)
}

// repeats fills its orders at once, as an augmenter is safe for concurrent use.
func (s augmenterSuite) repeats(ctx context.Context) error {
	var made [3]fraud.Rows
	err := together(len(made), func(i int) (err error) {
		made[i], err = s.augment(ctx, sampleOrder(50, []uint64{7, 7, 8}[i]), ignore)
		return err
	})
	switch {
	case err != nil:
		return err
	case !sameRows(made[0], made[1]):
		return errors.New("one seed gave different rows in two runs")
	case sameRows(made[0], made[2]):
		return errors.New("two seeds gave the same rows")
	}
	return nil
}

func (s augmenterSuite) heedsContext(ctx context.Context) error {
	return stopsWhenCancelled(ctx, func(ctx context.Context, report func(fraud.Progress)) error {
		_, err := s.Augment(ctx, sampleOrder(10, 7), report)
		return err
	})
}
