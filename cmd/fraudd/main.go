// Command fraudd scores payments for fraud, and trains the models that do it.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
)

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) (status int) {
	if len(args) == 2 && args[0] == builtinCommand {
		return serveBuiltin(args[1])
	}
	ctx, restore := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer restore()
	context.AfterFunc(ctx, restore) // a second signal ends the process at once

	root := newRoot()
	root.SetArgs(args)
	switch err := root.ExecuteContext(ctx); {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		fmt.Fprintln(os.Stderr, "interrupted")
		return 130
	default:
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:           "fraudd",
		Short:         "Score payments for fraud, and train the models that do it",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(withHelp)
	root.AddCommand(newServe(), newTrain(), newScore(), newEval(), newSimulate(), newCheck(), newVersion())
	return root
}

func withHelp(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
}

func oneDataFile(cmd *cobra.Command, args []string) error {
	if len(args) != 1 {
		return withHelp(cmd, errors.New("name one DATA file, or - for standard input"))
	}
	return nil
}
