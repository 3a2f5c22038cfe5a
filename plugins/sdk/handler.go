package sdk

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"runtime/debug"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/sdk/wire"
)

// maxStreams is far above the number of cores, because batches in flight together
// share their system calls.
const maxStreams = 64

// handler answers the host's calls from an author's [Scorer].
type handler struct {
	name, version string
	scorer        Scorer
}

func (h *handler) Describe() (_ wire.Description, err error) {
	defer catchPanic(&err)
	if reflect.Indirect(reflect.ValueOf(h.scorer)).Kind() != reflect.Struct || reflect.TypeOf(h.scorer).Kind() != reflect.Pointer {
		return wire.Description{}, fmt.Errorf("sdk.Serve was given a %T, but needs a pointer to a struct", h.scorer)
	}
	_, trains := h.scorer.(Trainer)
	defaults, err := h.settings()
	return wire.Description{
		Name:       h.name,
		Version:    h.version,
		Scores:     true,
		Trains:     trains,
		Defaults:   defaults,
		MaxStreams: maxStreams,
	}, err
}

func (h *handler) Configure(settings []byte) (_ []byte, err error) {
	defer catchPanic(&err)
	if problems := configure(h.scorer, settings); len(problems) > 0 {
		return nil, problems
	}
	return h.settings()
}

func (h *handler) settings() ([]byte, error) {
	settings, err := json.Marshal(h.scorer)
	if err != nil {
		return nil, fmt.Errorf("a %T's exported fields are its settings, so each must suit JSON or be tagged `json:\"-\"`: %w", h.scorer, err)
	}
	return settings, nil
}

func (h *handler) Load(fit *Fit) (_ Layout, err error) {
	defer catchPanic(&err)
	layout := Layout{Classes: fraud.TwoClasses()}
	trainer, trains := h.scorer.(Trainer)
	if trains != (fit != nil) {
		return Layout{}, errors.New("a plugin is given a fit if, and only if, it trains")
	}
	if trains {
		if err := trainer.Load(*fit); err != nil {
			return Layout{}, err
		}
		layout = fit.Layout
	}
	layout.Numbers = h.scorer.Inputs()
	if reader, ok := h.scorer.(TextScorer); ok {
		layout.Texts = reader.TextInputs()
	}
	return layout, nil
}

func (h *handler) Score(ctx context.Context, rows Rows, out Scores) (err error) {
	defer catchPanic(&err)
	return h.scorer.Score(ctx, rows, out)
}

func (h *handler) Train(ctx context.Context, job Job, report func(Progress)) (_ Fit, err error) {
	defer catchPanic(&err)
	trainer, ok := h.scorer.(Trainer)
	if !ok {
		return Fit{}, errors.New("the plugin does not train")
	}
	return trainer.Train(ctx, job, report)
}

// catchPanic, when deferred, turns a panic into the failure of one call.
func catchPanic(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the plugin panicked: %v", cause)
		Logger().Error("recovered from a panic", "cause", fmt.Sprint(cause), "stack", string(debug.Stack()))
	}
}
