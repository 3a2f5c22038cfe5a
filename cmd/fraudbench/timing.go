package main

import (
	"math"
	"slices"
	"time"
)

// rounds is how many parts a measurement is cut into. Each side reports its best,
// which is the one that the rest of the machine disturbed the least.
const rounds = 5

// fastest returns the seconds that one call of work takes. work is given a count.
func (l *lab) fastest(work func(call int) error) (float64, error) {
	const callsPerLook = 64 // between looks at the clock
	best := math.Inf(1)
	for range rounds {
		start, calls := time.Now(), 0
		for calls == 0 || time.Since(start) < l.duration/rounds {
			for range callsPerLook {
				if err := work(calls); err != nil {
					return 0, err
				}
				calls++
			}
		}
		best = min(best, time.Since(start).Seconds()/float64(calls))
	}
	return best, nil
}

// quickestRun returns the seconds of the best of at least one run.
func (l *lab) quickestRun(run func() error) (float64, error) {
	best := math.Inf(1)
	for start := time.Now(); math.IsInf(best, 1) || time.Since(start) < l.duration; {
		began := time.Now()
		if err := run(); err != nil {
			return 0, err
		}
		best = min(best, time.Since(began).Seconds())
	}
	return best, nil
}

func middle(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
