package wire

import (
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/sdk/wire/pluginv1"
)

func packProgress(p fraud.Progress) *pluginv1.Progress {
	packed := &pluginv1.Progress{Step: uint32(p.Step), Steps: uint32(p.Steps), Figures: p.Figures}
	for _, cuts := range p.Cuts {
		packed.Cuts = append(packed.Cuts, &pluginv1.Cuts{Values: cuts})
	}
	if p.Sample.N > 0 {
		packed.Sample = packRows(new(pluginv1.Rows), p.Sample)
	}
	return packed
}

// unpackProgress takes the progress of work on rows of so many numbers. It leaves out
// what cannot be drawn, which is no reason to fail that work.
func unpackProgress(packed *pluginv1.Progress, width int) fraud.Progress {
	p := fraud.Progress{Step: int(packed.GetStep()), Steps: int(packed.GetSteps()), Figures: packed.GetFigures()}
	maps.DeleteFunc(p.Figures, func(_ string, x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) })
	if len(packed.GetCuts()) == width {
		for _, cuts := range packed.GetCuts() {
			p.Cuts = append(p.Cuts, slices.DeleteFunc(cuts.GetValues(), notFinite))
		}
	}
	if sample, err := appendRows(fraud.Rows{Width: width}, packed.GetSample()); err == nil && sample.N > 0 && !slices.ContainsFunc(sample.Numbers, notFinite) {
		p.Sample = sample
	}
	return p
}

func notFinite(x float32) bool { return !fraud.IsFinite(x) }

// oneAtATime guards a stream's Send, since a plugin may report from any goroutine.
func oneAtATime[Response any](send func(*Response) error) func(*Response) error {
	var mu sync.Mutex
	return func(response *Response) error {
		mu.Lock()
		defer mu.Unlock()
		return send(response)
	}
}
