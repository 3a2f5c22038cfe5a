// Command fraudd scores payments for fraud, and trains the models that do it.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"
	_ "time/tzdata" // so that --timezone works on a machine with no zone files

	"github.com/spf13/cobra"
)

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) (status int) {
	if len(args) == 2 && args[0] == builtinCommand {
		return serveBuiltin(args[1])
	}
	ctx, restore := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer restore()

	root := newRoot()
	root.SetArgs(args)
	// An interrupted command may be stuck on a pipe, so the wait for it is bounded.
	patience := time.Second
	if cmd, _, err := root.Find(args); err == nil && cmd.Name() == "serve" {
		patience = 2 * drainTime
	}
	done := make(chan error, 1)
	go func() { done <- root.ExecuteContext(ctx) }()
	var err error
	select {
	case err = <-done:
	case <-ctx.Done():
		restore() // a second signal ends the process at once
		select {
		case err = <-done:
		case <-time.After(patience):
			err = ctx.Err()
		}
	}
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		fmt.Fprintln(os.Stderr, "interrupted")
		return 130
	}
	fmt.Fprintln(os.Stderr, err)
	return 1
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "fraudd",
		Short: "Score payments for fraud, and train the models that do it",
		Example: "  fraudd serve\n  fraudd simulate --to http://127.0.0.1:8410\n" +
			"  fraudd train payments.csv --out model\n  fraudd serve -c model/fraudd.hcl",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(flagMistake)
	root.AddCommand(newServe(), newTrain(), newSweep(), newScore(), newEval(), newImport(), newExport(), newBackup(), newRestore(),
		newFeatures(), newRules(), newAugment(), newSimulate(), newCheck(), newKey(), newPlugin(), newVersion())
	addHelp(group(root))
	addCompletion(root)
	return root
}
