package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/fraudd/fraudd/adapters/htmlreport"
	"github.com/fraudd/fraudd/adapters/report"
	"github.com/fraudd/fraudd/core/deciding"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/scoring"
	"github.com/fraudd/fraudd/core/training"
)

func newEval() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "eval DATA",
		Short: "Measure a scorer on labelled data",
		Long: "Eval scores DATA and compares the result with its labels.\nGiven the data that the model was trained on, it uses only the test rows.\n" +
			"On a log it also counts what the policy would have decided, rules included, and with --against what would change.\n" +
			"On an export it compares each recorded shadow and challenger with the live policy.",
		Example: "  fraudd eval april.csv -c model/fraudd.hcl\n  fraudd eval april.csv -c new/fraudd.hcl --against old/fraudd.hcl",
		Args:    oneDataFile,
	}
	var scope inquiry
	var period periodFlags
	s := newSettings(cmd).withData().withScorer().withState(onlyKeyOfDir)
	flags := cmd.Flags()
	period.add(flags, "evaluate")
	flags.Float64Var(&scope.LegitWeight, "legit-weight", 0, "each legitimate row stands for `W` (default: as in training on the training data, else 1)")
	var backtest backtestFlags
	against := flags.String("against", "", "compare a log's decisions with those under the config in `FILE`")
	flags.IntVar(&backtest.topK, "top", 100, "give the precision among the `K` most suspect cards of each day")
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
		if err := page.check(args[0], s.File, *against, a.policyScorer().Model); err != nil {
			return err
		}
		if backtest.topK < 1 {
			return fmt.Errorf("--top: %d is not 1 or more", backtest.topK)
		}
		if *against != "" {
			if backtest.against, err = s.oldApp(a, *against); err != nil {
				return err
			}
		}
		scope.studied = page.path != ""
		return a.withScoredFile(args[0], func(service *scoring.Service, file *source) error {
			e, err := a.evaluate(service, file, scope, backtest)
			if err != nil {
				return err
			}
			saving := page.save(func() ([]byte, error) { return a.draw(e, args[0], service.Policy()) })
			if *asJSON {
				return errors.Join(saving, writeJSON(cmd.OutOrStdout(), e))
			}
			if err = report.Verdict(cmd.OutOrStdout(), e.Verdict); err == nil && e.Backtest != nil {
				err = report.Backtest(cmd.OutOrStdout(), e.Backtest, e.Trials...)
			}
			return errors.Join(saving, err)
		})
	})
	return cmd
}

// inquiry is what eval is asked to find out.
type inquiry struct {
	training.Scope
	// studied asks for all that a report shows, which takes longer.
	studied bool
}

func (q inquiry) begin(scorer *scoring.Scorer) *training.Evaluation {
	e := training.NewEvaluation(scorer)
	if q.studied {
		e.KeepRows()
	}
	return e
}

// evaluation has a backtest only if it is of a log.
type evaluation struct {
	*training.Verdict
	Backtest *deciding.Backtest `json:"backtest,omitempty"`
	// Trials are the shadows and challengers that an export has recorded.
	Trials []deciding.Comparison `json:"trials,omitempty"`

	study *training.Study
	// oldOverlap is the Overlap of the model that it is set against.
	oldOverlap int
}

func (a *app) draw(e evaluation, path string, scorer *scoring.Scorer) ([]byte, error) {
	cards, err := a.cards(scorer)
	if err != nil {
		return nil, err
	}
	return htmlreport.Evaluation(htmlreport.About{Data: dataName(path), Mode: a.Policy.Mode, Cards: cards},
		htmlreport.Evaluated{Verdict: e.Verdict, Study: e.study, Backtest: e.Backtest, Trials: e.Trials, OldOverlap: e.oldOverlap})
}

func (a *app) evaluate(service *scoring.Service, file *source, scope inquiry, backtest backtestFlags) (evaluation, error) {
	switch {
	case file.isLog():
		return a.backtest(service, file, scope, backtest)
	case backtest.against != nil:
		return evaluation{}, fmt.Errorf("--against compares decisions on a log, and %s is a table; run eval once with each config", file.Name())
	case a.Rules != nil:
		a.cmd.PrintErrf("%s is a table, so these are the figures of the scorer without the rules; score applies them\n", file.Name())
	}
	scorer := service.Policy()
	e := scope.begin(scorer)
	stop := a.watch(file, "scoring")
	err := a.stream(scorer, file, scorer.Classes, func(table *fraud.Table) error { return e.Add(a.cmd.Context(), table) })
	if stop(); err != nil {
		return evaluation{}, err
	}
	return a.finish(e, file, scope)
}

func (a *app) finish(e *training.Evaluation, file *source, scope inquiry) (result evaluation, err error) {
	report.Gaps(a.cmd.ErrOrStderr(), file.Name(), file.given(e.Gaps))
	defer report.Wait(a.cmd.ErrOrStderr(), "measuring")()
	if result.Verdict, err = e.Finish(scope.Scope); err != nil {
		return result, fmt.Errorf("%s: %w", file.Name(), err)
	}
	if scope.studied {
		result.study, err = e.Study(a.cmd.Context())
	}
	return result, a.makeDoWith(result.study, err)
}
