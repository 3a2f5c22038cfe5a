package pluginhost

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/ports"
)

func scoreOne(ctx context.Context, s ports.Scorer, x float32) error {
	return s.Score(ctx, fraud.Rows{N: 1, Width: 1, Numbers: []float32{x}}, fraud.NewScores(1, 2))
}

func TestAPluginThatPassesOnlyTheProbeIsCutOffAndTriedAgain(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		fault, cause string
		onceSound    bool
	}{
		{"error", "no such payment", true},
		{"error", "no such payment", false},
		{"NaN", "NaN is not a probability", true},
		{"hang", "did not answer", true},
		{"freeze", "did not answer", false},
	} {
		t.Run(test.fault, func(t *testing.T) {
			t.Parallel()
			spec := playing("fickle")
			spec.Dir, spec.Timeout = t.TempDir(), 200*time.Millisecond
			s, book := start(t, spec)
			scores := func() bool { return scoreOne(t.Context(), s, 3) == nil }
			if test.onceSound {
				eventually(t, "it scores", scores)
			}

			write(t, filepath.Join(spec.Dir, "fault"), test.fault)
			var err error
			eventually(t, "it is cut off", func() bool {
				err = scoreOne(t.Context(), s, 3)
				return strings.Contains(fmt.Sprint(err), "cut off") && s.Ready() != nil
			})
			wantError(t, err, test.cause)
			book.await(t, "as it keeps failing")

			write(t, filepath.Join(spec.Dir, "fault"), "")
			eventually(t, "it is ready and scores again", func() bool { return s.Ready() == nil && scores() })
		})
	}
}

func TestCutOffsGrowUntilACallSucceeds(t *testing.T) {
	var b breaker
	var pauses []time.Duration
	for i := range 8 {
		if i == 7 {
			b.note(fraud.NewRows(1, 1, 0), nil)
		}
		pauses = append(pauses, b.strike(nil).pause)
	}
	if got, want := fmt.Sprint(pauses), "[1s 2s 4s 8s 16s 32s 32s 1s]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestBadRowsCannotCutAPluginOff(t *testing.T) {
	t.Parallel()
	for name, onceSound := range map[string]bool{"after a good call": true, "from the start": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, book := start(t, playing("fickle"))
			if onceSound {
				if err := scoreOne(t.Context(), s, 3); err != nil {
					t.Fatal(err)
				}
			}
			var clients sync.WaitGroup
			for range 4 {
				clients.Go(func() {
					for start := time.Now(); time.Since(start) < 2*trialPeriod && !t.Failed(); time.Sleep(time.Millisecond) {
						wantError(t, scoreOne(t.Context(), s, -2), "no such payment")
					}
				})
			}
			clients.Wait()
			if err := scoreOne(t.Context(), s, 3); err != nil || book.String() != "" {
				t.Errorf("a good call got %v, or something was logged", err)
			}
		})
	}
}
