package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/fraudd/fraudd/adapters/dataset"
	"github.com/fraudd/fraudd/adapters/report"
	"github.com/fraudd/fraudd/core/feature"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/scoring"
	"github.com/fraudd/fraudd/core/training"
)

// source is an open DATA file.
type source struct {
	*dataset.File
	// mapping is nil while the file counts as a table.
	mapping dataset.Mapping
}

func (s *source) isLog() bool { return s.mapping != nil }

func (a *app) open(path string) (*source, error) {
	d := a.Data
	file, err := dataset.Open(path, a.cmd.InOrStdin(), dataset.Options{
		Label: d.Label, Positive: d.Positive, Ignore: d.Ignore, Text: d.Text, Map: d.Map, TimeFormat: d.TimeFormat, Timezone: d.Timezone,
	})
	return &source{File: file}, err
}

// recognise finds out whether a file is a log, and if so prints how it is read.
func (a *app) recognise(file *source) (err error) {
	if a.Data.Table {
		return nil
	}
	if file.mapping, err = file.Mapping(); !file.isLog() {
		return err
	}
	a.cmd.PrintErrf("%s: reading a log with --map %s\n", file.Name(), file.mapping)
	unmapped, seeming, err := file.Unmapped()
	if len(unmapped) > 0 {
		remedy := "features.NAME=COL makes one an input"
		if len(seeming) > 0 {
			remedy = seeming.String() + " may fit, and " + remedy
		}
		a.cmd.PrintErrf("%s: not using the columns %q; --map %s\n", file.Name(), unmapped, remedy)
	}
	return err
}

// recogniseFor is recognise for a file that a scorer is about to score. A file that
// has all the scorer's inputs is a table, unless it is also a log, and the scorer
// learned from one.
func (a *app) recogniseFor(scorer *scoring.Scorer, file *source) error {
	_, lacking := scorer.Fields(file.Columns())
	trained, ready := scorer.Origin != nil, len(lacking) == 0
	if trained && scorer.Origin.Log == nil || !trained && ready {
		return nil
	}
	if err := a.recognise(file); err != nil && !ready {
		return err
	}
	if trained && file.isLog() {
		return a.checkFields(scorer, file)
	}
	return nil
}

// checkFields refuses a log that lacks a field that the model learned from, since
// its scores would be quietly wrong. The starter is for trying any log on.
func (a *app) checkFields(scorer *scoring.Scorer, file *source) error {
	absent := slices.DeleteFunc(slices.Clone(scorer.Origin.Log.Fields), func(field string) bool {
		return file.mapping[field] != "" || slices.Contains(a.Data.Ignore, field)
	})
	if len(absent) == 0 {
		return nil
	}
	problem := fmt.Sprintf("%s: the model learned from a log with %s, and this one lacks that", file.Name(), strings.Join(absent, ", "))
	if a.policyScorer().Default {
		a.cmd.PrintErrln(problem)
		return nil
	}
	return fmt.Errorf("%s; name the column with --map %s=COL, or do without with --ignore %s", problem, absent[0], strings.Join(absent, ","))
}

// table reads a whole table.
func (a *app) table(file *source) (*fraud.Table, error) {
	defer a.watch(file, "reading")()
	return file.Table(a.cmd.Context())
}

// replay reads a log and computes its features.
func (a *app) replay(file *source, needLabels bool) (fraud.Log, training.Data, error) {
	stop := a.watch(file, "reading")
	log, err := file.Log(a.cmd.Context(), needLabels)
	stop()
	if err != nil {
		return nil, training.Data{}, err
	}
	if log.Labels() == nil {
		a.cmd.PrintErrf("%s: there is no label column, so the features see no past fraud; --label names one\n", file.Name())
	}
	defer report.Watch(a.cmd.ErrOrStderr(), "computing features", func() float64 { return -1 })()
	data, err := training.FromLog(a.cmd.Context(), log, a.Data.LabelDelay)
	if err != nil {
		return nil, data, err
	}
	data.History.Fields = slices.DeleteFunc(feature.OptionalFields(), func(field string) bool { return file.mapping[field] == "" })
	return log, data, nil
}

// replayFor is replay for a scorer, all of whose inputs the features must cover.
func (a *app) replayFor(scorer *scoring.Scorer, file *source, needLabels bool) (fraud.Log, training.Data, error) {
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
func (a *app) stream(scorer *scoring.Scorer, file *source, classes fraud.Classes, use func(*fraud.Table) error) error {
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
func (a *app) watch(file *source, what string) (stop func()) {
	return report.Watch(a.cmd.ErrOrStderr(), what, func() float64 {
		done, total := file.Progress()
		if total == 0 {
			return -1
		}
		return float64(done) / float64(total)
	})
}

// track shows the share of some work that advance was last given.
func (a *app) track(what string) (advance func(share float64), stop func()) {
	var done atomic.Uint64
	stop = report.Watch(a.cmd.ErrOrStderr(), what, func() float64 { return math.Float64frombits(done.Load()) })
	return func(share float64) { done.Store(math.Float64bits(share)) }, stop
}
