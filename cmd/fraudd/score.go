package main

import (
	"github.com/spf13/cobra"

	"github.com/fraudd/fraudd/adapters/config"
	"github.com/fraudd/fraudd/adapters/report"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/scoring"
)

func newScore() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "score DATA",
		Short: "Score each row of a table or log",
		Long: "Score writes one CSV row for each row of DATA, in order, to standard output. It needs no label column.\n" +
			"A table is streamed. A log is replayed, using each label once it is due.",
		Example: "  fraudd score payments.csv -c model/fraudd.hcl > scores.csv",
		Args:    oneDataFile,
	}
	s := newSettings(cmd).withData().withScorer()
	s.text("mode", "policy.mode", "the threshold `MODE`: standard, conservative or strict (default: the policy's)")
	explain := cmd.Flags().Bool("explain", false, "add the inputs that moved each score the most")
	cmd.RunE = s.runs(func(a *app, args []string) error {
		return a.withScoredFile(args[0], func(service *scoring.Service, file *source) error {
			return a.score(service, file, *explain)
		})
	})
	return cmd
}

// withScoredFile starts the policy's scorer and opens DATA, for as long as use runs.
func (a *app) withScoredFile(path string, use func(service *scoring.Service, file *source) error) error {
	service, err := a.service([]config.Scorer{a.policyScorer()})
	if err != nil {
		return err
	}
	defer service.Close()
	file, err := a.open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := a.recogniseFor(service.Scorers[0], file); err != nil {
		return err
	}
	return use(service, file)
}

func (a *app) score(service *scoring.Service, file *source, explain bool) error {
	scorer := service.Scorers[0]
	batch, err := service.Begin(scoring.Request{Explain: explain})
	if err != nil {
		return err
	}
	defer batch.Release()
	stdout := a.cmd.OutOrStdout()
	out := report.NewScores(stdout, scorer.Classes, report.ScoreColumns{ID: file.isLog(), Reasons: explain})
	gaps := scorer.NewGaps()
	defer report.Gaps(a.cmd.ErrOrStderr(), file.Name(), gaps)
	var log fraud.Log
	write := func(table *fraud.Table) error {
		if err := batch.ScoreTable(a.cmd.Context(), table); err != nil {
			return err
		}
		gaps.Add(batch.Rows())
		for i := range table.N {
			var id string
			if file.isLog() {
				id = log.At(i).ID
			}
			if err := out.Write(id, batch.Result(i)); err != nil {
				return err
			}
		}
		return out.Flush()
	}

	if file.isLog() {
		replayed, data, err := a.replayFor(scorer, file, false)
		if err != nil {
			return err
		}
		log = replayed
		return write(data.Table)
	}
	if !report.IsTerminal(stdout) { // a bar would cut through the rows
		defer a.watch(file, "scoring")()
	}
	if err := a.stream(scorer, file, nil, write); err != nil {
		return err
	}
	return out.Flush()
}
