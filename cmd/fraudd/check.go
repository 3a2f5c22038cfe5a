package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
)

func newCheck() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check [FILE]",
		Short: "Find every mistake in a config",
		Long: "Check reads the config and the FRAUDD_* variables, starts each plugin, loads each model and scores a row.\n" +
			"It reports every mistake with its place and remedy. A config that passes will serve.",
		Example: "  fraudd check -c model/fraudd.hcl",
		Args:    cobra.MaximumNArgs(1),
	}
	s := newSettings(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 1 {
			if s.File != "" {
				return withHelp(cmd, errors.New("name the config once, as FILE or with -c"))
			}
			s.File = args[0]
		}
		a, mistakes := s.app(cmd)
		if a == nil {
			return mistakes
		}
		service, err := a.service(a.Scorers)
		if err != nil {
			return errors.Join(mistakes, err)
		}
		if err := errors.Join(mistakes, service.Close()); err != nil {
			return err
		}
		for _, scorer := range service.Scorers {
			fmt.Fprintf(cmd.OutOrStdout(), "scorer %q: ok\n", scorer.Name)
		}
		return nil
	}
	return cmd
}
