package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/fraudd/fraudd/adapters/config"
	"github.com/fraudd/fraudd/adapters/report"
	"github.com/fraudd/fraudd/core/training"
	"github.com/fraudd/fraudd/plugins/kestrel"
)

// sweepPoints are the present settings, and then each of a grid's points that differs
// from those before it.
type sweepPoints struct {
	distinct []training.Point
	// configs has one for each of distinct.
	configs       []*config.Config
	presentInGrid bool
}

// points has the plugin judge every point's settings, side by side, and returns its
// objections to the first that it refuses.
func (a *app) points(grid *config.Grid) (*sweepPoints, error) {
	configs, err := grid.Points()
	if err != nil {
		return nil, err
	}
	var checked atomic.Int64
	defer report.Watch(a.cmd.ErrOrStderr(), "checking settings", func() float64 { return float64(checked.Load()) / float64(len(configs)) })()

	all, errs := make([]training.Point, len(configs)), make([]error, len(configs))
	checking, refused := errgroup.WithContext(a.cmd.Context())
	checking.SetLimit(runtime.GOMAXPROCS(0))
	for i := 0; i < len(configs) && refused.Err() == nil; i++ {
		checking.Go(func() error {
			defer checked.Add(1)
			all[i], errs[i] = a.point(configs[i], grid.Settings())
			return errs[i]
		})
	}
	_ = checking.Wait() // errs has them in the grid's order
	if err := cmp.Or(a.cmd.Context().Err(), cmp.Or(errs...)); err != nil {
		return nil, err
	}

	all[0].Present = true
	points := new(sweepPoints)
	for i, point := range all {
		switch slices.IndexFunc(points.distinct, func(p training.Point) bool { return p.Identity == point.Identity }) {
		case -1:
			points.distinct, points.configs = append(points.distinct, point), append(points.configs, configs[i].Config)
		case 0: // the grid's config is the better one to save, as it spells the values out
			points.configs[0], points.presentInGrid = configs[i].Config, true
		}
	}
	return points, nil
}

func (a *app) point(c config.Point, varied []string) (training.Point, error) {
	plugin, err := a.plugin(*c.Scorer)
	if err != nil {
		return training.Point{}, err
	}
	info, refusal := plugin.Inspect(a.cmd.Context())
	settings, values, err := c.InEffect(info.Settings)
	if err != nil {
		return training.Point{}, err
	}
	if refusal != nil {
		for i, setting := range varied {
			values[i] = setting + "=" + values[i]
		}
		return training.Point{}, fmt.Errorf("%w\nthat is at the point %s; --grid chooses what to try",
			c.ScorerProblems(c.Scorer.Name, refusal), strings.Join(values, " "))
	}
	declared := slices.DeleteFunc(slices.Clone(a.Plugins), func(p config.Plugin) bool { return p.Name != c.Scorer.Plugin })
	identity, err := json.Marshal([]any{version(), kestrel.Kernels(), declared, info.Name, info.Version, json.RawMessage(settings)})
	return training.Point{Identity: string(identity), Trainer: plugin, Values: values}, err
}

// best returns the winner's config, unless nothing in the grid could be trained.
func (p *sweepPoints) best(standings []training.Standing) (*config.Config, error) {
	if !slices.ContainsFunc(standings, func(s training.Standing) bool { return !s.Failed && (p.presentInGrid || !s.Present) }) {
		return nil, errors.New("every point of the grid failed, so no config was written; the last said: " + standings[len(standings)-1].Cause)
	}
	return p.configs[standings[0].Index], nil
}
