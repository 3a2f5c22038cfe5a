package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/fraudd/fraudd/adapters/htmlreport"
	"github.com/fraudd/fraudd/adapters/report"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/scoring"
	"github.com/fraudd/fraudd/core/training"
)

func newEval() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "eval DATA",
		Short:   "Measure a scorer on labelled data",
		Long:    "Eval scores DATA and compares the result with its labels.\nGiven the data that the model was trained on, it uses only the test rows.",
		Example: "  fraudd eval april.csv -c model/fraudd.hcl",
		Args:    oneDataFile,
	}
	var scope training.Scope
	var period periodFlags
	s := newSettings(cmd).withData().withScorer()
	flags := cmd.Flags()
	period.add(flags, "evaluate")
	flags.Float64Var(&scope.LegitWeight, "legit-weight", 0, "each legitimate row stands for `W` (default: as in training on the training data, else 1)")
	asJSON := flags.Bool("json", false, "write JSON")
	page := newReportFlag(flags)
	cmd.RunE = s.runs(func(a *app, args []string) (err error) {
		if flags.Changed("legit-weight") {
			if err := checkLegitWeight(scope.LegitWeight); err != nil {
				return err
			}
		}
		if scope.Period, err = period.in(a.Data.Timezone); err != nil {
			return err
		}
		if err := page.check(args[0], s.File, a.policyScorer().Model); err != nil {
			return err
		}
		return a.withScoredFile(args[0], func(service *scoring.Service, file *source) error {
			verdict, err := a.evaluate(service.Policy(), file, scope)
			if err != nil {
				return err
			}
			saving := page.save(func() ([]byte, error) { return htmlreport.Evaluation(dataName(args[0]), a.Policy.Scorer, verdict) })
			if !*asJSON {
				return errors.Join(saving, report.Verdict(cmd.OutOrStdout(), verdict))
			}
			return errors.Join(saving, writeJSON(cmd.OutOrStdout(), verdict))
		})
	})
	return cmd
}

func (a *app) evaluate(scorer *scoring.Scorer, file *source, scope training.Scope) (*training.Verdict, error) {
	evaluation := training.NewEvaluation(scorer)
	add := func(table *fraud.Table) error { return evaluation.Add(a.cmd.Context(), table) }
	if file.isLog() {
		_, data, err := a.replayFor(scorer, file, true)
		if err == nil {
			scope.History, err = data.History, add(data.Table)
		}
		if err != nil {
			return nil, err
		}
	} else {
		stop := a.watch(file, "scoring")
		err := a.stream(scorer, file, scorer.Classes, add)
		if stop(); err != nil {
			return nil, err
		}
	}
	report.Gaps(a.cmd.ErrOrStderr(), file.Name(), evaluation.Gaps)
	defer report.Watch(a.cmd.ErrOrStderr(), "measuring", func() float64 { return -1 })()
	verdict, err := evaluation.Finish(scope)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name(), err)
	}
	return verdict, nil
}
