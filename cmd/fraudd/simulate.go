package main

import (
	"cmp"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"github.com/fraudd/fraudd/adapters/dataset"
	"github.com/fraudd/fraudd/adapters/report"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/simulate"
)

func newSimulate() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "simulate",
		Short: "Make up payments, as a log or for a running daemon",
		Long: "Simulate writes a CSV log of honest and fraudulent payments to standard output. The same flags give the same log.\n" +
			"With --to it feeds a daemon instead: first past days, with their labels, and then live payments. Their ids start with " + simulate.Mark + ".",
		Example: "  fraudd simulate --seed 7 --accounts 500 > payments.csv\n" +
			"  fraudd simulate --to http://127.0.0.1:8410 --rate 5 --for 10m",
		Args: onlyPrints,
	}
	opts := simulate.Defaults()
	flags := cmd.Flags()
	flags.Uint64Var(&opts.Seed, "seed", opts.Seed, "the `N` that decides all chance")
	flags.IntVar(&opts.Accounts, "accounts", opts.Accounts, "simulate `N` accounts")
	flags.IntVar(&opts.Days, "days", opts.Days, fmt.Sprintf("simulate `N` days, or with --to %d unless given", pastDays))
	flags.TimeVar(&opts.Start, "start", opts.Start, []string{time.DateOnly}, "the first `DATE`")
	var feeding feedFlags
	feeding.add(flags)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := cmp.Or(opts.Validate(), feeding.check(flags)); err != nil {
			return err
		} else if flags.Changed("to") {
			return feeding.feed(cmd, opts)
		}
		var day atomic.Int64
		if !report.IsTerminal(cmd.OutOrStdout()) {
			defer report.Watch(cmd.ErrOrStderr(), "simulating", func() float64 { return float64(day.Load()) / float64(opts.Days) })()
		}
		err := dataset.WriteLog(cmd.OutOrStdout(), func(yield func(fraud.Entry) bool) {
			for entry := range simulate.Log(opts) {
				day.Store(int64(entry.Time.Sub(opts.Start).Hours() / 24))
				if cmd.Context().Err() != nil || !yield(entry) {
					return
				}
			}
		})
		return cmp.Or(err, cmd.Context().Err())
	}
	return cmd
}
