package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fraudd/fraudd/adapters/dataset"
	"github.com/fraudd/fraudd/adapters/report"
	"github.com/fraudd/fraudd/core/deciding"
	"github.com/fraudd/fraudd/core/feature"
	"github.com/fraudd/fraudd/core/formula"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/name"
	"github.com/fraudd/fraudd/core/scoring"
	"github.com/fraudd/fraudd/core/training"
)

func (a *app) readLog(file *source, needLabels bool) (*dataset.Log, error) {
	stop := a.watch(file, "reading")
	log, err := file.Log(a.cmd.Context(), needLabels)
	if stop(); err != nil {
		return nil, err
	}
	if log.Labels() == nil {
		a.cmd.PrintErrf("%s: there is no label column, so the features see no past fraud; --label names one\n", file.Name())
	}
	if refunds := log.Refunds(); 2*refunds > log.Len() {
		a.cmd.PrintErrf("%s: %d of %d amounts are negative, and so count as refunds; if they are payments, reverse the sign with --map amount=-COL\n",
			file.Name(), refunds, log.Len())
	}
	return log, nil
}

func (a *app) computing() (stop func()) {
	return report.Wait(a.cmd.ErrOrStderr(), "computing features")
}

// featurise reads a log and computes all that there is to learn from.
func (a *app) featurise(file *source, needLabels bool) (training.Data, error) {
	library, problems := a.library()
	if err := problems.Err(); err != nil {
		return training.Data{}, err
	}
	log, err := a.readLog(file, needLabels)
	if err != nil {
		return training.Data{}, err
	}
	defer a.computing()()
	log = log.AsServed(library.Mask, a.Data.Timezone)
	profile := feature.ProfileOf(log)
	library.Definitions = a.trainingFeatures(profile)
	data, err := training.Featurise(a.cmd.Context(), log, profile, library, cardFeatures())
	if err == nil {
		markCards(data.Table)
	}
	return data, a.FormulaProblems(err).Err()
}

// markCards has each card's hash pass for a card number, which training keeps out of a model.
// The model would else single out cards, and only under one key.
func markCards(table *fraud.Table) {
	const anyCard = "4111111111111111"
	for _, column := range table.Columns {
		for i := 0; column.Text != nil && i < len(column.Text.Values); i++ {
			if (fraud.Mask{}).IsForeign(column.Text.Values[i]) {
				column.Text.Values[i] = anyCard
			}
		}
	}
}

// replay computes the features that a judge needs, once it has seen that the log has all that takes.
func (a *app) replay(judge *deciding.Judge, file *source, log *dataset.Log) (*formula.Frame, error) {
	for _, input := range judge.Features.Unmade() {
		if !file.maps("features." + input) {
			return nil, fmt.Errorf("%s: scorer %q needs %s, which the log does not give; add --map features.%[3]s=COL", file.Name(), judge.Default, input)
		}
	}
	if err := a.checkFields(judge.Policy(), file); err != nil {
		return nil, err
	}
	defer a.computing()()
	return judge.Features.Replay(a.cmd.Context(), log.AsServed(judge.Features.Mask, a.Data.Timezone))
}

// maps reports whether a log has a column for the field.
func (s *source) maps(field string) bool {
	for mapped := range s.mapping {
		if name.Fold(mapped) == name.Fold(field) {
			return true
		}
	}
	return false
}

// given returns the gaps that the file is to blame for. Features that a log's windows make are
// bound to be missing until there is some history.
func (s *source) given(gaps *scoring.Gaps) []scoring.Gap {
	return slices.DeleteFunc(gaps.Found(), func(gap scoring.Gap) bool { return s.isLog() && gap.Unknown == 0 && !s.maps("features."+gap.Input) })
}

// checkFields refuses a log that lacks a field that the model learned from, since
// its scores would be quietly wrong. The starter is for trying any log on.
func (a *app) checkFields(scorer *scoring.Scorer, file *source) error {
	if scorer.Origin == nil || scorer.Origin.Log == nil {
		return nil
	}
	absent := slices.DeleteFunc(slices.Clone(scorer.Origin.Log.Fields), func(field string) bool {
		return file.maps(field) || slices.Contains(a.Data.Ignore, field)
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
