package main

import (
	"cmp"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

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
	s := newSettings(cmd).withData().withScorer().withState(onlyKeyOfDir)
	s.text("mode", "policy.mode", "the threshold `MODE`: standard, conservative or strict (default: the policy's)")
	explain := cmd.Flags().Bool("explain", false, "add the inputs that moved each score the most")
	cmd.RunE = s.runs(func(a *app, args []string) error {
		return a.withScoredFile(args[0], func(service *scoring.Service, file *source) error {
			return a.score(service, file, *explain)
		})
	})
	return cmd
}

func (a *app) score(service *scoring.Service, file *source, explain bool) error {
	scorer := service.Policy()
	w := &scoreWriter{
		out:  report.NewScores(a.cmd.OutOrStdout(), scorer.Classes, report.ScoreColumns{ID: file.isLog(), Rule: a.Rules != nil, Reasons: explain}),
		gaps: scorer.NewGaps(),
	}
	score := a.scoreTable
	if file.isLog() {
		score = a.scoreLog
	}
	if err := cmp.Or(score(service, file, explain, w), w.writing.Wait()); err != nil {
		return err
	}
	report.Gaps(a.cmd.ErrOrStderr(), file.Name(), file.given(w.gaps))
	return w.out.Flush()
}

func (a *app) scoreLog(service *scoring.Service, file *source, explain bool, w *scoreWriter) error {
	judge, _, err := a.judge(service)
	if err != nil {
		return err
	}
	log, err := a.readLog(file, false)
	if err != nil {
		return err
	}
	w.log = log
	frame, err := a.replay(judge, file, log)
	if err != nil {
		return err
	}
	const rowsAtOnce = 1 << 16
	for from := 0; from < frame.N; from += rowsAtOnce {
		batch, err := judge.Score(a.cmd.Context(), frame.Slice(from, min(from+rowsAtOnce, frame.N)), explain)
		if err != nil {
			return err
		}
		if err := w.add(batch); err != nil {
			return err
		}
	}
	return nil
}

func (a *app) scoreTable(service *scoring.Service, file *source, explain bool, w *scoreWriter) error {
	if a.Rules != nil {
		_, paymentsOnly, err := a.judge(service)
		if err != nil {
			return err
		} else if paymentsOnly != nil {
			a.cmd.PrintErrf("%s: the rules %q need more than the scorer's inputs, so they do not apply to a table\n", file.Name(), paymentsOnly)
		}
	}
	if !report.IsTerminal(a.cmd.OutOrStdout()) { // a bar would cut through the rows
		defer a.watch(file, "scoring")()
	}
	var batches [2]*scoring.Batch
	for i := range batches {
		var err error
		if batches[i], err = service.Begin(scoring.Request{Explain: explain}); err != nil {
			return err
		}
	}
	return a.stream(service.Policy(), file, nil, func(table *fraud.Table) error {
		batches[0], batches[1] = batches[1], batches[0]
		if err := batches[0].ScoreTable(a.cmd.Context(), table); err != nil {
			return err
		}
		return w.add(batches[0])
	})
}

// scoreWriter writes out one batch while it scores the next.
type scoreWriter struct {
	out  *report.Scores
	gaps *scoring.Gaps
	// log gives the rows their ids, and is nil for a table.
	log fraud.Log

	written int
	writing errgroup.Group
}

// add starts to write a batch, once the one before it is done with.
func (w *scoreWriter) add(batch *scoring.Batch) error {
	if err := cmp.Or(batch.Whole(), w.writing.Wait()); err != nil {
		return err
	}
	w.writing.Go(func() error { return w.write(batch) })
	return nil
}

func (w *scoreWriter) write(batch *scoring.Batch) error {
	w.gaps.Add(batch.Rows())
	for i := range batch.Len() {
		var id string
		if w.log != nil {
			id = w.log.At(w.written + i).ID
		}
		if err := w.out.Write(id, batch.Result(i)); err != nil {
			return err
		}
	}
	w.written += batch.Len()
	return w.out.Flush()
}
