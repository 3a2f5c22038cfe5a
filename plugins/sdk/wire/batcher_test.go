package wire

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/fraudd/fraudd/core/fraud"
)

// A row's one number is its score, unless it is one of these.
const (
	refused  = -1
	givesNaN = -2
	hangs    = -3
)

const testTimeout = time.Second

var errRefused = errors.New("refused")

// timedLane is a plugin whose hops take toll, and perRow for each row.
type timedLane struct {
	toll, perRow time.Duration

	mu                 sync.Mutex
	frozen             bool
	hops, flying, peak int
}

func (l *timedLane) score(rows fraud.Rows, out fraud.Scores, limit time.Duration) error {
	l.mu.Lock()
	l.hops++
	l.flying++
	l.peak = max(l.peak, l.flying)
	took := l.toll + time.Duration(rows.N)*l.perRow
	late := l.frozen || took > limit || slices.Contains(rows.Numbers, hangs)
	l.mu.Unlock()
	defer func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.flying--
	}()

	if late {
		time.Sleep(limit)
		return errLate
	}
	time.Sleep(took)
	if slices.Contains(rows.Numbers, refused) {
		return errRefused
	}
	for i, x := range rows.Numbers {
		if x == givesNaN {
			x = fraud.Missing()
		}
		out.SetFraud(i, x)
	}
	return nil
}

func (l *timedLane) freeze(frozen bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.frozen = frozen
}

func (l *timedLane) batcher(lanes int) *batcher {
	return newBatcher(fraud.Layout{Numbers: []string{"x"}, Classes: fraud.TwoClasses()}, lanes, testTimeout, func() lane { return l })
}

// onFakeClock runs test with a batcher that has seen a few calls, as a serving one has.
func (l *timedLane) onFakeClock(t *testing.T, lanes int, test func(*testing.T, *batcher)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		b := l.batcher(lanes)
		for _, n := range []int{1, 4, 16} {
			timed(t, b, draw(n)...)
		}
		l.hops = 0
		test(t, b)
		time.Sleep(time.Minute) // for hops that nobody awaits
	})
}

func draw(n int) []float32 {
	numbers := make([]float32, n)
	for i := range numbers {
		numbers[i] = rand.Float32()
	}
	return numbers
}

func column(numbers ...float32) fraud.Rows {
	return fraud.Rows{N: len(numbers), Width: 1, Numbers: numbers}
}

// ask scores numbers, and checks that it gets their scores and nobody else's. It then
// writes over its buffers, for the race detector to catch any later use.
func ask(ctx context.Context, b *batcher, numbers ...float32) error {
	rows, out := column(slices.Clone(numbers)...), fraud.NewScores(len(numbers), 2)
	defer clear(rows.Numbers)
	defer clear(out.P)
	if err := b.score(ctx, rows, out); err != nil {
		return err
	}
	for i, x := range numbers {
		if out.Fraud(i) != x {
			return errMixedUp
		}
	}
	return nil
}

var errMixedUp = errors.New("a row got another's score")

func timed(t *testing.T, b *batcher, numbers ...float32) time.Duration {
	t.Helper()
	start := time.Now()
	if err := ask(t.Context(), b, numbers...); err != nil {
		t.Error(err)
	}
	return time.Since(start)
}

func TestALoneCallNeverWaits(t *testing.T) {
	l := &timedLane{toll: 100 * time.Microsecond}
	l.onFakeClock(t, 64, func(t *testing.T, b *batcher) {
		for _, ctx := range []context.Context{t.Context(), context.WithoutCancel(t.Context())} {
			start := time.Now()
			if err := ask(ctx, b, 0.5); err != nil || time.Since(start) != l.toll {
				t.Errorf("got %v after %v", err, time.Since(start))
			}
		}
	})
}

func TestConcurrentCallsShareAHop(t *testing.T) {
	l := &timedLane{toll: 100 * time.Microsecond}
	l.onFakeClock(t, 64, func(t *testing.T, b *batcher) {
		var callers sync.WaitGroup
		for range 64 {
			callers.Go(func() { timed(t, b, draw(2)...) })
		}
		if callers.Wait(); l.hops != smallHops+1 {
			t.Errorf("64 calls took %d hops", l.hops)
		}
	})
}

func TestCallsToASlowPluginSpreadOverItsLanes(t *testing.T) {
	l := &timedLane{perRow: 10 * time.Millisecond}
	l.onFakeClock(t, 64, func(t *testing.T, b *batcher) {
		var callers sync.WaitGroup
		for range 64 {
			callers.Go(func() {
				if took := timed(t, b, 0.5); took > 5*l.perRow {
					t.Errorf("a call took %v", took)
				}
			})
		}
		callers.Wait()
	})
}

func TestLargeAndSmallCallsDoNotHoldEachOtherUp(t *testing.T) {
	for name, test := range map[string]struct {
		lanes        int
		toll, perRow time.Duration
		// The most that a small call and a large one may take.
		small, large time.Duration
	}{
		"many lanes":           {64, 100 * time.Microsecond, 20 * time.Microsecond, 300 * time.Microsecond, 1500 * time.Millisecond},
		"two lanes":            {2, 100 * time.Microsecond, 20 * time.Microsecond, 300 * time.Microsecond, 4500 * time.Millisecond},
		"one lane":             {1, 100 * time.Microsecond, 20 * time.Microsecond, 2500 * time.Microsecond, 4800 * time.Millisecond},
		"one lane with a toll": {1, 5 * time.Millisecond, 20 * time.Microsecond, 26 * time.Millisecond, 7 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			l := &timedLane{toll: test.toll, perRow: test.perRow}
			l.onFakeClock(t, test.lanes, func(t *testing.T, b *batcher) {
				busy, done := context.WithCancel(t.Context())
				var large, small sync.WaitGroup
				for range 2 {
					large.Go(func() {
						if took := timed(t, b, draw(70_000)...); took > test.large {
							t.Errorf("a large call took %v", took)
						}
					})
				}
				small.Go(func() {
					for busy.Err() == nil && !t.Failed() {
						if took := timed(t, b, 0.5); took > test.small {
							t.Errorf("a small call took %v", took)
						}
					}
				})
				large.Wait()
				done()
				if small.Wait(); l.peak > test.lanes {
					t.Errorf("%d hops flew at once", l.peak)
				}
			})
		})
	}
}

func TestAPoisonousRowFailsOnlyItsOwnCall(t *testing.T) {
	for poison, want := range map[float32]struct {
		err  string
		hops int
	}{refused: {"refused", 14}, givesNaN: {"row 2: NaN is not a probability", 2}} {
		l := &timedLane{toll: 100 * time.Microsecond}
		l.onFakeClock(t, 1, func(t *testing.T, b *batcher) {
			var callers sync.WaitGroup
			for i := range 64 {
				callers.Go(func() {
					if i != 20 {
						timed(t, b, draw(2)...)
					} else if err := ask(t.Context(), b, 0.5, poison); err == nil || !strings.Contains(err.Error(), want.err) {
						t.Errorf("got %v, want %s", err, want.err)
					}
				})
				synctest.Wait()
			}
			if callers.Wait(); l.hops > want.hops {
				t.Errorf("finding the row took %d hops", l.hops)
			}
		})
	}
}

func TestARowThatHangsHoldsUpOnlyItsOwnHop(t *testing.T) {
	l := &timedLane{toll: 100 * time.Microsecond}
	l.onFakeClock(t, 64, func(t *testing.T, b *batcher) {
		var callers sync.WaitGroup
		for range smallHops {
			callers.Go(func() { _ = ask(t.Context(), b, hangs) })
			synctest.Wait()
		}
		if took := timed(t, b, 0.5); took > brief+l.toll {
			t.Errorf("the next call took %v", took)
		}
		callers.Wait()
		time.Sleep(2 * testTimeout)
		timed(t, b, 0.5)
	})
}

func TestACallerLeavesASharedHopOnItsOwnDeadline(t *testing.T) {
	l := &timedLane{toll: 100 * time.Millisecond}
	l.onFakeClock(t, 1, func(t *testing.T, b *batcher) {
		var callers sync.WaitGroup
		callers.Go(func() { timed(t, b, 0.1) })
		synctest.Wait()
		for _, patience := range []time.Duration{l.toll / 2, 3 * l.toll / 2} { // in the queue, and in the air
			callers.Go(func() {
				ctx, cancel := context.WithTimeout(t.Context(), patience)
				defer cancel()
				start := time.Now()
				if err := ask(ctx, b, 0.2); !errors.Is(err, context.DeadlineExceeded) || time.Since(start) != patience {
					t.Errorf("got %v after %v", err, time.Since(start))
				}
			})
		}
		synctest.Wait()
		timed(t, b, 0.3)
		if callers.Wait(); l.hops != 2 {
			t.Errorf("there were %d hops", l.hops)
		}
	})
}

func TestNobodyWaitsForASilentPluginUntilItAnswersAProbe(t *testing.T) {
	for _, lanes := range []int{1, 64} {
		l := &timedLane{toll: 100 * time.Microsecond}
		l.onFakeClock(t, lanes, func(t *testing.T, b *batcher) {
			const grace = testTimeout / 4
			probe := func() error { return b.probe(t.Context(), column(1), fraud.NewScores(1, 2), grace) }
			l.freeze(true)
			start := time.Now()
			for range 10 {
				if err := ask(t.Context(), b, 0.5); !errors.Is(err, errLate) || time.Since(start) != testTimeout || b.ready() == nil {
					t.Errorf("got %v after %v, and ready gives %v", err, time.Since(start), b.ready())
				}
			}
			if err := probe(); !errors.Is(err, errLate) || time.Since(start) != testTimeout+grace+l.toll {
				t.Errorf("the probe got %v after %v", err, time.Since(start))
			}

			l.freeze(false)
			if err := errors.Join(probe(), b.ready(), ask(t.Context(), b, 0.5)); err != nil {
				t.Errorf("once it has thawed, got %v", err)
			}
		})
	}
}

func TestEveryCallerGetsItsOwnOutcomeInACrowd(t *testing.T) {
	for _, lanes := range []int{1, 2, 64} {
		l := &timedLane{toll: 50 * time.Microsecond, perRow: time.Microsecond}
		l.onFakeClock(t, lanes, func(t *testing.T, b *batcher) {
			var callers sync.WaitGroup
			for caller := range uint64(16) {
				random := rand.New(rand.NewPCG(caller, 0))
				callers.Go(func() {
					for range 50 {
						numbers, poisoned := draw(1+random.IntN(1<<random.IntN(13))), random.IntN(8) == 0
						if poisoned {
							numbers[random.IntN(len(numbers))] = refused
						}
						ctx, cancel := context.WithTimeout(t.Context(), time.Microsecond<<random.IntN(24))
						err := ask(ctx, b, numbers...)
						cancel()
						if !errors.Is(err, context.DeadlineExceeded) && (poisoned && !errors.Is(err, errRefused) || !poisoned && err != nil) {
							t.Errorf("%d rows, poisoned %t, got %v", len(numbers), poisoned, err)
						}
					}
				})
			}
			callers.Wait()
		})
	}
}

func TestBatchingAllocatesNothing(t *testing.T) {
	b := new(timedLane).batcher(64)
	rows, out := column(0.5), fraud.NewScores(1, 2)
	for _, ctx := range []context.Context{t.Context(), context.WithoutCancel(t.Context())} {
		least := 1.0
		for range 50 { // under the race detector, a sync.Pool loses items on purpose
			least = min(least, testing.AllocsPerRun(1, func() { _ = b.score(ctx, rows, out) }))
		}
		if least != 0 {
			t.Error("every call allocates")
		}
	}
}
