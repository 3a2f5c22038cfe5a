package main

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/fraudd/fraudd/adapters/dataset"
	"github.com/fraudd/fraudd/adapters/report"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/name"
	"github.com/fraudd/fraudd/core/scoring"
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
	opts := dataset.Options{Label: d.Label, Positive: d.Positive, Ignore: d.Ignore, Text: d.Text, Map: d.Map, TimeFormat: d.TimeFormat, Timezone: d.Timezone}
	file, err := dataset.Open(path, a.cmd.InOrStdin(), opts)
	if err == nil && file.IsExport() {
		file.Use(a.forExport(opts, file.Columns()))
	}
	return &source{File: file}, err
}

// forExport leaves out what the config's file says about the spelling of another log. An export
// has been through all that already. Flags are meant for the file at hand.
func (a *app) forExport(opts dataset.Options, columns []string) dataset.Options {
	inFile := func(steps ...string) bool { return a.DataPlace(steps...).Line > 0 }
	for key, value := range map[string]*string{"label": &opts.Label, "positive": &opts.Positive, "time_format": &opts.TimeFormat} {
		if inFile(key) {
			*value = ""
		}
	}
	if inFile("ignore") { // the other log's column of that name is not the export's
		own := slices.AppendSeq([]string{"label", "label_time", "decision"}, maps.Keys(opts.Map))
		opts.Ignore = slices.DeleteFunc(slices.Clone(opts.Ignore), func(column string) bool {
			return slices.ContainsFunc(own, func(field string) bool { return name.Fold(field) == name.Fold(column) })
		})
	}
	typed, _ := a.cmd.Flags().GetStringArray("map") // a key that both give has the file's place
	typed, opts.Map = strings.Split(strings.Join(typed, ","), ","), maps.Clone(opts.Map)
	maps.DeleteFunc(opts.Map, func(field, column string) bool {
		isExtra := strings.Contains(column, ".") && slices.Contains(columns, column) // so it was not mapped on the way in
		return inFile("map", field) && !isExtra && !slices.Contains(typed, field+"="+column)
	})
	return opts
}

// recognise finds out whether a file is a log, and if so prints how it is read.
// A model that is to learn from the file could make use of more of it.
func (a *app) recognise(file *source, toLearn bool) (err error) {
	if a.Data.Table {
		return nil
	}
	if file.mapping, err = file.Mapping(); file.isLog() {
		return a.noteMapping(file, toLearn)
	}
	if err == nil && toLearn {
		if mapping := file.AsLog(); mapping != nil {
			a.cmd.PrintErrf("%s: reading a table of ready features; if it is a log of payments, add --map %s\n", file.Name(), mapping.Quoted())
		}
	}
	return err
}

func (a *app) noteMapping(file *source, toLearn bool) error {
	note := "reading a log"
	if renamed := file.mapping.Quoted(); renamed != "" {
		note += " with --map " + renamed
	}
	a.cmd.PrintErrf("%s: %s\n", file.Name(), note)
	unmapped, seeming, err := file.Unmapped()
	if len(unmapped) == 0 {
		return err
	}
	note = fmt.Sprintf("not using the columns %q", unmapped)
	if fitting := seeming.Quoted(); fitting != "" {
		note += "; --map " + fitting + " may fit"
	}
	if toLearn {
		note += "; to learn from one, add --map features.NAME=COL for numbers or attributes.NAME=COL for text"
	}
	a.cmd.PrintErrf("%s: %s\n", file.Name(), note)
	return nil
}

// recogniseFor is recognise for a file that a scorer is about to score. A file that
// has all the scorer's inputs is a table, unless it is also a log, and the scorer
// learned from one or else has features or rules beside it.
func (a *app) recogniseFor(scorer *scoring.Scorer, file *source) error {
	_, lacking := scorer.Fields(file.Columns())
	trained, ready := scorer.Origin != nil, len(lacking) == 0
	if trained && scorer.Origin.Log == nil || !trained && ready && len(a.Features)+len(a.Rules) == 0 {
		return nil
	}
	if err := a.recognise(file, false); err != nil && !ready {
		return err
	}
	return nil
}

// table reads a whole table.
func (a *app) table(file *source) (*fraud.Table, error) {
	defer a.watch(file, "reading")()
	return file.Table(a.cmd.Context())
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
