package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/fraudd/fraudd/core/name"
)

func addHelp(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	help := subcommand(root, "help")
	help.Example = "  fraudd help plugin new"
	help.Args = func(_ *cobra.Command, args []string) error {
		topic, rest, _ := root.Find(args)
		if !topic.HasSubCommands() {
			return nil
		}
		return noUnknownCommand(topic, rest)
	}
}

func subcommand(parent *cobra.Command, name string) *cobra.Command {
	cmd, _, _ := parent.Find([]string{name})
	return cmd
}

// group has a command that only holds others show its help, and refuse a word that is none of them.
func group(cmd *cobra.Command) *cobra.Command {
	cmd.Args = noUnknownCommand
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	return cmd
}

func withHelp(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
}

func flagMistake(cmd *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok || unknown.GetSpecifiedShortnames() != "" {
		return withHelp(cmd, err)
	}
	var flags []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { flags = append(flags, flag.Name) })
	if near, ok := name.Nearest(unknown.GetSpecifiedName(), flags); ok {
		return fmt.Errorf("%w; did you mean --%s?", err, near)
	}
	return withHelp(cmd, err)
}

func noUnknownCommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	var commands []string
	for _, child := range cmd.Commands() {
		commands = append(commands, child.Name())
	}
	hint := cmp.Or(name.DidYouMean(args[0], commands), "; its commands are "+strings.Join(commands, ", "))
	return fmt.Errorf("%s has no command %q%s", cmd.CommandPath(), args[0], hint)
}

func noArgs(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	err := fmt.Errorf("%s takes only flags, and %q is not one", cmd.Name(), args[0])
	if cmd.Flags().Lookup("config") != nil && strings.HasSuffix(args[0], ".hcl") {
		return fmt.Errorf("%w; name a config with -c", err)
	}
	return withHelp(cmd, err)
}

// onlyPrints is noArgs for a command whose result is a file.
func onlyPrints(cmd *cobra.Command, args []string) error {
	if len(args) == 1 && !strings.HasSuffix(args[0], ".hcl") {
		return withHelp(cmd, fmt.Errorf("%s writes to standard output, so put > before %q", cmd.Name(), args[0]))
	}
	return noArgs(cmd, args)
}

func atMostOneFile(cmd *cobra.Command, args []string) error {
	if len(args) > 1 {
		return withHelp(cmd, fmt.Errorf("name one file, not %q; put quotes round a value that has spaces", args))
	}
	return nil
}

func oneFile(how string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return withHelp(cmd, errors.New(how))
		}
		return atMostOneFile(cmd, args)
	}
}

var (
	oneDataFile   = oneFile("name one DATA file, or - for standard input")
	oneBackupFile = oneFile("name one FILE, or - for the standard stream")
)
