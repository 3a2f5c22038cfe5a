package main

import (
	"bufio"

	"github.com/spf13/cobra"

	"github.com/fraudd/fraudd/adapters/dataset"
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
		return a.withScoredFile(args[0], func(service *scoring.Service, file *dataset.File, isLog bool) error {
			return a.score(service, file, isLog, *explain)
		})
	})
	return cmd
}

// withScoredFile starts the policy's scorer and opens DATA, for as long as use runs.
func (a *app) withScoredFile(path string, use func(service *scoring.Service, file *dataset.File, isLog bool) error) error {
	service, err := a.policyService()
	if err != nil {
		return err
	}
	defer service.Close()
	file, err := a.open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	isLog, err := a.isLogFor(service.Scorers[0], file)
	if err != nil {
		return err
	}
	return use(service, file, isLog)
}

func (a *app) score(service *scoring.Service, file *dataset.File, isLog, explain bool) error {
	scorer := service.Scorers[0]
	batch, err := service.Begin(scoring.Request{Explain: explain})
	if err != nil {
		return err
	}
	defer batch.Release()
	stdout := a.cmd.OutOrStdout()
	out, err := report.NewScores(bufio.NewWriterSize(stdout, 1<<16), scorer.Classes, report.ScoreColumns{ID: isLog, Reasons: explain})
	if err != nil {
		return err
	}
	var log fraud.Log
	write := func(table *fraud.Table) error {
		if err := batch.ScoreTable(a.cmd.Context(), table); err != nil {
			return err
		}
		for i := range table.N {
			var id string
			if isLog {
				id = log.At(i).ID
			}
			if err := out.Write(id, batch.Result(i)); err != nil {
				return err
			}
		}
		return out.Flush()
	}

	if isLog {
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
