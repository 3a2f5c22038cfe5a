package pluginhost

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/sdk/wire"
)

const (
	// tripAfter is how many calls must fail in a row before the plugin is suspected.
	tripAfter = 5
	// trialPeriod is how long a new process takes calls before it is judged, so that
	// good ones have their chance among the bad.
	trialPeriod = time.Second

	// A plugin is cut off for minCutOff, which doubles with each further strike.
	minCutOff    = time.Second
	maxDoublings = 5
)

// breaker tells a plugin that keeps failing from a client that keeps sending bad rows.
// Failed calls look the same either way, so they only raise the question. What settles
// it is whether the plugin still scores a row that it scored before.
type breaker struct {
	failures atomic.Int32
	// witness is a copy of a row that was scored lately, or nil if none ever was.
	witness atomic.Pointer[fraud.Rows]
	// fresh says that witness needs no replacing yet.
	fresh atomic.Bool
	// strikes counts the processes that have frozen or kept failing since a call succeeded.
	strikes atomic.Int32
}

// note takes the outcome of a call.
func (b *breaker) note(rows fraud.Rows, err error) {
	if err != nil {
		b.failures.Add(1)
		return
	}
	if rows.N == 0 {
		return
	}
	if b.failures.Load() != 0 {
		b.failures.Store(0)
	}
	if !b.fresh.Load() && !b.fresh.Swap(true) {
		b.witness.Store(new(rows.Pick([]int{0})))
		b.strikes.Store(0)
	}
}

// age has the next call that succeeds replace the witness.
func (b *breaker) age() { b.fresh.Store(false) }

// tripped is the error of a plugin that is cut off.
type tripped struct {
	pause time.Duration
	cause error
}

func (t tripped) Error() string {
	return fmt.Sprintf("cut off for %v, as it keeps failing: %v", t.pause, t.cause)
}

// judge returns a [tripped] if the failures so far are the plugin's own.
func (b *breaker) judge(ctx context.Context, scorer *wire.Scorer) error {
	if b.failures.Load() < tripAfter {
		return nil
	}
	var err error
	for _, row := range b.witnesses(scorer.Layout()) {
		if err = scorer.ProbeWith(ctx, row, 0); err == nil {
			b.failures.Store(0)
			return nil
		}
	}
	if errors.Is(err, wire.ErrGone) || b.failures.Load() < tripAfter { // it died, or a call succeeded meanwhile
		return nil
	}
	return b.strike(err)
}

// froze returns the error of a frozen process, as a [tripped] if calls have fared no
// better with the one before it.
func (b *breaker) froze(err error) error {
	first := b.strikes.Load() == 0
	if cut := b.strike(err); !first && b.failures.Load() > 0 {
		return cut
	}
	return err
}

func (b *breaker) strike(cause error) tripped {
	b.age()
	return tripped{minCutOff << min(b.strikes.Add(1)-1, maxDoublings), cause}
}

// witnesses returns rows of which a sound plugin scores at least one.
func (b *breaker) witnesses(layout fraud.Layout) []fraud.Rows {
	if row := b.witness.Load(); row != nil {
		return []fraud.Rows{*row}
	}
	return []fraud.Rows{wire.RowOf(0, layout), wire.RowOf(0.5, layout)}
}

// reset gives a new process a clean record.
func (b *breaker) reset() { b.failures.Store(0) }
