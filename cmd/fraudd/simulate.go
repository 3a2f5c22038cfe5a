package main

import (
	"cmp"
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
		Use:     "simulate",
		Short:   "Write a made-up log of payments, with labels",
		Long:    "Simulate writes a CSV log of honest and fraudulent payments to standard output.\nThe same flags give the same log.",
		Example: "  fraudd simulate --seed 7 --accounts 500 > payments.csv",
		Args:    cobra.NoArgs,
	}
	opts := simulate.Defaults()
	flags := cmd.Flags()
	flags.Uint64Var(&opts.Seed, "seed", opts.Seed, "the `N` that decides all chance")
	flags.IntVar(&opts.Accounts, "accounts", opts.Accounts, "simulate `N` accounts")
	flags.IntVar(&opts.Days, "days", opts.Days, "simulate `N` days")
	flags.TimeVar(&opts.Start, "start", opts.Start, []string{time.DateOnly}, "the first `DATE`")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := opts.Validate(); err != nil {
			return err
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
