// Command fraudbench measures fraudd beside its Python peers, in one run, on the
// same cores, models and rows. docs/performance.md has the method.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/fraudd/fraudd/plugins/kestrel"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := newRoot().ExecuteContext(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func newRoot() *cobra.Command {
	var l lab
	root := &cobra.Command{
		Use:               "fraudbench",
		Short:             "Measure fraudd beside its Python peers",
		Example:           "  go run ./cmd/fraudbench speed",
		SilenceErrors:     true,
		SilenceUsage:      true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	flags := root.PersistentFlags()
	flags.StringVar(&l.python, "python", os.Getenv("FRAUDD_PYTHON"), "a Python `PROGRAM` with the packages of peers/environment.yml (default $FRAUDD_PYTHON)")
	flags.StringVar(&l.data, "data", os.Getenv("FRAUDD_DATA"), "the `DIR` of the public data sets (default $FRAUDD_DATA)")
	flags.StringVar(&l.fraudd, "fraudd", "", "the fraudd `PROGRAM` to measure (default: built from this checkout)")
	root.AddCommand(newDrift(&l))

	speed := &cobra.Command{
		Use:     "speed",
		Short:   "Time scoring and training through every interface",
		Example: "  go run ./cmd/fraudbench speed",
		Args:    cobra.NoArgs,
		RunE: l.runs(func(ctx context.Context) error {
			fmt.Printf("fraudd runs its %s kernels.\n\n", kestrel.Kernels())
			return l.speed(ctx)
		}),
	}
	speed.Flags().DurationVar(&l.duration, "duration", 3*time.Second, "how long to time each side of each row")

	var seeds seedRange
	var only string
	detect := &cobra.Command{
		Use:     "detect",
		Short:   "Measure detection on the public data sets",
		Example: "  go run ./cmd/fraudbench detect --first-seed 1",
		Args:    cobra.NoArgs,
		RunE:    l.runs(func(ctx context.Context) error { return l.detect(ctx, seeds, only) }),
	}
	seeds.addFlags(detect.Flags())
	detect.Flags().StringVar(&only, "only", "", "measure only the rows whose title holds this `TEXT`")

	root.AddCommand(speed, detect, newAugment(&l), newRules(&l), newRulesSpeed(&l), newTrees(&l), newChain(&l))
	root.AddCommand(newHandbook(&l), newWindows(&l), newDecisions(&l), newOverload(&l), newConsole(&l))
	return root
}
