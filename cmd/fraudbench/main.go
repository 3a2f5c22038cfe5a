// Command fraudbench measures fraudd beside its Python peers, in one run, on the
// same cores, models and rows. docs/performance.md has the method.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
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
	root.AddCommand(
		newAugment(&l), newChain(&l), newConsole(&l), newDecisions(&l), newDetect(&l), newDrift(&l), newHandbook(&l),
		newOverload(&l), newRules(&l), newRulesSpeed(&l), newSpeed(&l), newTrees(&l), newWindows(&l),
	)
	return root
}

// subcommand returns one that takes no arguments. Its name is the first word of the example.
func subcommand(example, short string) *cobra.Command {
	name, _, _ := strings.Cut(example, " ")
	return &cobra.Command{Use: name, Short: short, Example: "  go run ./cmd/fraudbench " + example, Args: cobra.NoArgs}
}
