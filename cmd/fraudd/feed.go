package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/fraudd/fraudd/adapters/feeder"
	"github.com/fraudd/fraudd/adapters/report"
	"github.com/fraudd/fraudd/core/simulate"
)

const (
	keyVariable = "FRAUDD_KEY"
	// pastDays warm most of the windows, in a few seconds.
	pastDays = 60
)

// feedFlags are those of simulate --to.
type feedFlags struct {
	to     string
	rate   float64
	length time.Duration
	force  bool
}

func (f *feedFlags) add(flags *pflag.FlagSet) {
	flags.StringVar(&f.to, "to", "", "send the payments to the daemon at this `URL`, with any key in $"+keyVariable)
	flags.Float64Var(&f.rate, "rate", 1, "with --to, send `N` live payments a second")
	flags.DurationVar(&f.length, "for", 0, "with --to, stop after this `TIME` of live payments (default: when interrupted)")
	flags.BoolVar(&f.force, "force", false, "with --to, feed even a daemon that holds other payments")
}

func (f *feedFlags) check(flags *pflag.FlagSet) error {
	for _, name := range []string{"rate", "for", "force"} {
		if flags.Changed(name) && !flags.Changed("to") {
			return fmt.Errorf("--%s needs --to", name)
		}
	}
	switch {
	case flags.Changed("to") && flags.Changed("start"):
		return errors.New("--start does not go with --to, whose payments lead up to now; use --days")
	case !(f.rate >= 0.01 && f.rate <= 100_000):
		return fmt.Errorf("--rate is %v; make it 0.01 to 100000", f.rate)
	case flags.Changed("for") && f.length <= 0:
		return fmt.Errorf("--for is %v; make it a time such as 30s or 5m", f.length)
	}
	return nil
}

func (f *feedFlags) feed(cmd *cobra.Command, opts simulate.Options) error {
	ctx, notes := cmd.Context(), cmd.ErrOrStderr()
	if !cmd.Flags().Changed("days") {
		opts.Days = pastDays
	}
	stop := report.Wait(notes, "waiting for the daemon")
	feed, err := feeder.Open(ctx, feeder.Options{
		Options: opts, URL: f.to, Key: strings.TrimSpace(os.Getenv(keyVariable)), Patience: 10 * time.Second, Force: f.force,
	})
	if stop(); err != nil {
		return withRemedy(err)
	}
	defer feed.Close()

	fmt.Fprintf(notes, "Filling in the last %d days. The console is at %s/\n", opts.Days, strings.TrimRight(f.to, "/"))
	stop = report.Watch(notes, "the past", func() float64 { return max(1-time.Since(feed.Tally().Reached).Hours()/24/float64(opts.Days), 0) })
	err = feed.SendPast(ctx)
	if stop(); err == nil {
		err = f.goLive(ctx, notes, feed)
	}
	_, unwritten := fmt.Fprintf(cmd.OutOrStdout(), "Sent %s.\n", describeTally(feed.Tally()))
	return cmp.Or(withRemedy(err), unwritten)
}

func (f *feedFlags) goLive(ctx context.Context, notes io.Writer, feed *feeder.Feeder) error {
	end := "until interrupted"
	if f.length > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, f.length)
		defer cancel()
		end = "for " + f.length.String()
	}
	fmt.Fprintf(notes, "Now live, at %v a second, %s.\n", f.rate, end)
	defer report.Status(notes, func() string { return describeTally(feed.Tally()) })()
	return feed.SendLive(ctx, f.rate)
}

func describeTally(t feeder.Tally) string {
	return fmt.Sprintf("%d payments (%d for review, %d fraudulent) and %d labels", t.Payments, t.Review, t.Fraudulent, t.Labels)
}

func withRemedy(err error) error {
	switch {
	case errors.Is(err, feeder.ErrKey):
		return fmt.Errorf("%w\nSet %s to the secret of a key with the roles decide, label and read", err, keyVariable)
	case errors.Is(err, feeder.ErrInUse):
		return fmt.Errorf("%w, and made-up ones would spoil its features and any model that learns from it\n"+
			"Serve with a --state-dir of its own, or add --force", err)
	}
	return err
}
