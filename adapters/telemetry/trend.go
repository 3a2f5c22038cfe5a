package telemetry

import (
	"sync"
	"time"

	"github.com/fraudd/fraudd/core/fraud"
)

// trendBars is the length of a [Trend].
const trendBars = 60

// trendSteps are the seconds that a bar may stand for.
var trendSteps = [...]int64{2, 15, 60, 24 * 60}

// Trend counts the latest decisions in equal steps of time.
type Trend struct {
	// Step is in seconds. From is when the first bar begins, in seconds since 1970, and the last is not over.
	Step int64 `json:"step"`
	From int64 `json:"from"`
	// Bars count the legitimate, the reviewed and the fraudulent.
	Bars [trendBars][3]int64 `json:"bars"`
}

// trend has a ring of bars for each step.
type trend struct {
	mu    sync.Mutex
	rings [len(trendSteps)][trendBars]bar
}

type bar struct {
	// number counts steps since 1970.
	number int64
	counts [3]int64
}

func (t *trend) add(now time.Time, decision fraud.Decision) {
	class := 0
	switch decision {
	case fraud.Review:
		class = 1
	case fraud.Fraudulent:
		class = 2
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for k, step := range trendSteps {
		number := now.Unix() / step
		b := &t.rings[k][number%trendBars]
		if b.number != number {
			*b = bar{number: number}
		}
		b.counts[class]++
	}
}

func (t *trend) read(now time.Time) (trends [len(trendSteps)]Trend) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for k, step := range trendSteps {
		first := now.Unix()/step - trendBars + 1
		trends[k] = Trend{Step: step, From: first * step}
		for _, b := range t.rings[k] {
			if i := b.number - first; i >= 0 && i < trendBars {
				trends[k].Bars[i] = b.counts
			}
		}
	}
	return trends
}
