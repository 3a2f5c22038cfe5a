package wire

import (
	"sync"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/sdk/wire/pluginv1"
)

func packProgress(p fraud.Progress) *pluginv1.Progress {
	return &pluginv1.Progress{Step: uint32(p.Step), Steps: uint32(p.Steps), Figures: p.Figures}
}

func unpackProgress(p *pluginv1.Progress) fraud.Progress {
	return fraud.Progress{Step: int(p.GetStep()), Steps: int(p.GetSteps()), Figures: p.GetFigures()}
}

// oneAtATime guards a stream's Send, since a plugin may report from any goroutine.
func oneAtATime[Response any](send func(*Response) error) func(*Response) error {
	var mu sync.Mutex
	return func(response *Response) error {
		mu.Lock()
		defer mu.Unlock()
		return send(response)
	}
}
