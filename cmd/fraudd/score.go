package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/fraudd/fraudd/adapters/config"
	"github.com/fraudd/fraudd/adapters/report"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/scoring"
	"github.com/fraudd/fraudd/core/training"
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
	if err := a.recogniseFor(service.Policy(), file); err != nil {
		return err
	}
	return use(service, file)
}

func (a *app) score(service *scoring.Service, file *source, explain bool) error {
	scorer, stdout := service.Policy(), a.cmd.OutOrStdout()
	w := &scoreWriter{
		out:  report.NewScores(stdout, scorer.Classes, report.ScoreColumns{ID: file.isLog(), Reasons: explain}),
		gaps: scorer.NewGaps(),
	}
	var err error
	for i := range w.batches {
		if w.batches[i], err = service.Begin(scoring.Request{Explain: explain}); err != nil {
			return err
		}
	}
	add := func(table *fraud.Table) error { return w.add(a.cmd.Context(), table) }

	if file.isLog() {
		var data training.Data
		if w.log, data, err = a.replayFor(scorer, file, false); err == nil {
			err = add(data.Table)
		}
	} else {
		stop := func() {}
		if !report.IsTerminal(stdout) { // a bar would cut through the rows
			stop = a.watch(file, "scoring")
		}
		err = a.stream(scorer, file, nil, add)
		stop()
	}
	if err := cmp.Or(err, w.writing.Wait()); err != nil {
		return err
	}
	report.Gaps(a.cmd.ErrOrStderr(), file.Name(), w.gaps)
	return w.out.Flush()
}

// scoreWriter writes out one batch while it scores the next.
type scoreWriter struct {
	out  *report.Scores
	gaps *scoring.Gaps
	// log gives the rows their ids, and is nil for a table.
	log fraud.Log

	batches [2]*scoring.Batch
	writing errgroup.Group
}

func (w *scoreWriter) add(ctx context.Context, table *fraud.Table) error {
	batch := w.batches[0]
	if err := cmp.Or(batch.ScoreTable(ctx, table), w.writing.Wait()); err != nil {
		return err
	}
	w.batches[0], w.batches[1] = w.batches[1], batch
	w.writing.Go(func() error { return w.write(batch) })
	return nil
}

func (w *scoreWriter) write(batch *scoring.Batch) error {
	w.gaps.Add(batch.Rows())
	for i := range batch.Len() {
		var id string
		if w.log != nil {
			id = w.log.At(i).ID
		}
		if err := w.out.Write(id, batch.Result(i)); err != nil {
			return err
		}
	}
	return w.out.Flush()
}
