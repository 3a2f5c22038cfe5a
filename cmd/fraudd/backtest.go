package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/fraudd/fraudd/adapters/config"
	"github.com/fraudd/fraudd/adapters/dataset"
	"github.com/fraudd/fraudd/core/deciding"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/scoring"
	"github.com/fraudd/fraudd/core/training"
)

// backtestFlags say what a log's decisions are set against.
type backtestFlags struct {
	// against is nil, or has the old config.
	against *app
	topK    int
}

// oldApp loads the config that another is set against. Variables and flags describe the new one,
// apart from those about the data.
func (s *settings) oldApp(a *app, file string) (*app, error) {
	old := *s
	old.File, old.onlyData = file, true
	return old.app(a.cmd)
}

// trial is a log under one config.
type trial struct {
	conduct *deciding.Conduct
	data    training.Data
	evaluation
}

func (a *app) try(service *scoring.Service, file *source, log *dataset.Log, scope inquiry) (*trial, error) {
	judge, _, err := a.judge(service)
	if err != nil {
		return nil, err
	}
	frame, err := a.replay(judge, file, log)
	if err != nil {
		return nil, err
	}
	t := &trial{data: training.FromLog(log, judge.Features.Table(frame), a.Data.LabelDelay)}
	e := scope.begin(service.Policy())
	if err := e.Add(a.cmd.Context(), t.data.Table); err != nil {
		return nil, err
	}
	scope.History = t.data.History
	if t.evaluation, err = a.finish(e, file, scope); err != nil {
		return nil, err
	}
	scored, err := judge.Score(a.cmd.Context(), frame, false)
	if err != nil {
		return nil, err
	}
	t.conduct = judge.Conduct(scored)
	return t, scored.Whole()
}

// backtest evaluates a log, and counts what the policy would have decided.
func (a *app) backtest(service *scoring.Service, file *source, scope inquiry, f backtestFlags) (evaluation, error) {
	log, err := a.readLog(file, true)
	if err != nil {
		return evaluation{}, err
	}
	own, err := a.try(service, file, log, scope)
	if err != nil {
		return evaluation{}, err
	}
	rows := own.Chosen
	own.Trials = deciding.Compare(log, log.Trials(), own.data, rows, f.topK)
	if f.against == nil {
		own.Backtest = deciding.NewBacktest(log, own.data, rows, f.topK, own.conduct, nil)
		return own.evaluation, nil
	}

	// The old model is tried on the same rows, but for any that it learned from.
	var old *trial
	if scope.studied = false; scope.Period.IsZero() {
		scope.Period.From = log.Time(rows[0])
	}
	err = f.against.withScorers(func(service *scoring.Service) (err error) {
		old, err = f.against.try(service, file, log, scope)
		return err
	})
	if _, placed := errors.AsType[config.Problems](err); err != nil && !placed {
		err = fmt.Errorf("--against: %w", err)
	}
	if err != nil {
		return evaluation{}, err
	}
	unseen := slices.Sorted(slices.Values(old.Chosen))
	rows = slices.DeleteFunc(slices.Clone(rows), func(row int) bool { _, found := slices.BinarySearch(unseen, row); return !found })
	if old.Overlap > 0 {
		a.cmd.PrintErrf("%d of the rows date from the time that the old model learned from, and may flatter it; --from leaves them out\n", old.Overlap)
	}
	if !slices.ContainsFunc(rows, func(row int) bool { return log.At(row).Label == fraud.Fraudulent }) {
		return evaluation{}, errors.New("--against: no fraud is left that neither model learned from; choose later rows with --from")
	}
	own.Backtest, own.oldOverlap = deciding.NewBacktest(log, own.data, rows, f.topK, own.conduct, old.conduct), old.Overlap
	return own.evaluation, nil
}
