package porttest_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/ports/porttest"
)

// copier draws frauds at random, after its flaw has had its way with the order.
type copier struct {
	flaw func(*fraud.Order, func(fraud.Progress))
	deaf bool
}

func (c copier) Augment(ctx context.Context, order fraud.Order, report func(fraud.Progress)) (fraud.Rows, error) {
	if c.flaw != nil {
		c.flaw(&order, report)
	}
	random, made := rand.New(rand.NewPCG(order.Seed, 0)), order.NewRows()
	for i := range made.N {
		copy(made.Row(i), order.Frauds.Row(random.IntN(order.Frauds.N)))
	}
	if c.deaf {
		return made, nil
	}
	return made, ctx.Err()
}

func TestASoundAugmenterPasses(t *testing.T) { porttest.Run(t, porttest.AugmenterChecks(copier{})) }

func TestFlawedAugmentersAreFoundOut(t *testing.T) {
	var calls atomic.Uint64
	changing := func(change func(*fraud.Order)) copier {
		return copier{flaw: func(o *fraud.Order, _ func(fraud.Progress)) { change(o) }}
	}
	for want, flawed := range map[string]copier{
		"not 10001 rows":            changing(func(o *fraud.Order) { o.Count = min(o.Count, 4096) }),
		"not a finite number":       changing(func(o *fraud.Order) { o.Frauds.Numbers[0] = fraud.Missing() }),
		"far from the frauds'":      changing(func(o *fraud.Order) { o.Frauds = fraud.NewRows(1, o.Frauds.Width, 0) }),
		"different amounts":         changing(func(o *fraud.Order) { o.Frauds = o.Frauds.Slice(0, 9) }),
		"two seeds gave the same":   changing(func(o *fraud.Order) { o.Seed = 0 }),
		"one seed gave different":   changing(func(o *fraud.Order) { o.Seed = calls.Add(1) }),
		"reported step 2 of 1":      {flaw: func(_ *fraud.Order, report func(fraud.Progress)) { report(fraud.Progress{Step: 2, Steps: 1}) }},
		"its context was cancelled": {deaf: true},
	} {
		var all error
		for _, check := range porttest.AugmenterChecks(flawed) {
			all = errors.Join(all, check.Run(t.Context()))
		}
		if all == nil || !strings.Contains(all.Error(), want) {
			t.Errorf("got %v, want %q", all, want)
		}
	}
}
