package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/fraudd/fraudd/adapters/dataset"
	"github.com/fraudd/fraudd/adapters/report"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/scoring"
	"github.com/fraudd/fraudd/core/training"
)

// open opens DATA. That can wait on a pipe for ever, so Ctrl-C does not wait for it.
func (a *app) open(path string) (*dataset.File, error) {
	d := a.Data
	opts := dataset.Options{Label: d.Label, Positive: d.Positive, Ignore: d.Ignore, Map: d.Map, TimeFormat: d.TimeFormat, Timezone: d.Timezone}
	var file *dataset.File
	opened := make(chan error, 1)
	go func() {
		var err error
		file, err = dataset.Open(path, a.cmd.InOrStdin(), opts)
		opened <- err
	}()
	select {
	case err := <-opened:
		return file, err
	case <-a.cmd.Context().Done():
		return nil, a.cmd.Context().Err()
	}
}

// isLog reports whether a file is a log, and if so prints how it is read.
func (a *app) isLog(file *dataset.File) (bool, error) {
	if a.Data.Table {
		return false, nil
	}
	mapping, err := file.Mapping()
	if mapping != nil {
		a.cmd.PrintErrf("%s: reading a log with --map %s\n", file.Name(), mapping)
	}
	return mapping != nil, err
}

// isLogFor is isLog for a file that a scorer is about to score. A file that has
// all the scorer's inputs is a table, unless it is also a log, and the scorer
// learned from one.
func (a *app) isLogFor(scorer *scoring.Scorer, file *dataset.File) (bool, error) {
	_, lacking := scorer.Fields(file.Columns())
	trained, ready := scorer.Origin != nil, len(lacking) == 0
	if trained && scorer.Origin.Log == nil || !trained && ready {
		return false, nil
	}
	isLog, err := a.isLog(file)
	if ready && err != nil {
		return false, nil //nolint:nilerr // not a log, but a sound table
	}
	return isLog, err
}

// replay reads a log and computes its features.
func (a *app) replay(file *dataset.File, needLabels bool) (fraud.Log, training.Data, error) {
	stop := a.watch(file, "reading")
	log, err := file.Log(a.cmd.Context(), needLabels)
	stop()
	if err != nil {
		return nil, training.Data{}, err
	}
	defer report.Watch(a.cmd.ErrOrStderr(), "computing features", func() float64 { return -1 })()
	data, err := training.FromLog(a.cmd.Context(), log, a.Data.LabelDelay)
	return log, data, err
}

// replayFor is replay for a scorer, all of whose inputs the features must cover.
func (a *app) replayFor(scorer *scoring.Scorer, file *dataset.File, needLabels bool) (fraud.Log, training.Data, error) {
	log, data, err := a.replay(file, needLabels)
	if err != nil {
		return nil, data, err
	}
	var features []string
	for _, column := range data.Table.Columns {
		features = append(features, column.Name)
	}
	if _, lacking := scorer.Fields(features); len(lacking) > 0 {
		err = fmt.Errorf("%s: scorer %q needs %s, which the log does not give; add --map features.%s=COL",
			file.Name(), scorer.Name, strings.Join(lacking, ", "), lacking[0])
	}
	return log, data, err
}

// stream passes a table's batches to use, with the columns that a scorer needs.
func (a *app) stream(scorer *scoring.Scorer, file *dataset.File, classes fraud.Classes, use func(*fraud.Table) error) error {
	fields, _ := scorer.Fields(file.Columns())
	before := 0
	return file.Stream(a.cmd.Context(), fields, classes, func(table *fraud.Table) error {
		err := use(table)
		if fault, ok := errors.AsType[*scoring.RowError](err); ok {
			fault.Row += before
			return fmt.Errorf("%s: %w", file.Name(), fault)
		}
		before += table.N
		return err
	})
}

// watch shows how much of a file has been read.
func (a *app) watch(file *dataset.File, what string) (stop func()) {
	return report.Watch(a.cmd.ErrOrStderr(), what, func() float64 {
		done, total := file.Progress()
		if total == 0 {
			return -1
		}
		return float64(done) / float64(total)
	})
}
