package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/fraudd/fraudd/adapters/config"
	"github.com/fraudd/fraudd/adapters/dataset"
)

func newCheck() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check [FILE]",
		Short: "Find every mistake in a config",
		Long: "Check reads the config and the FRAUDD_* variables, reads the TLS files, starts each plugin, loads each model and scores a row.\n" +
			"It reports every mistake with its place and remedy. A config that passes will serve.",
		Example: "  fraudd check -c model/fraudd.hcl",
		Args:    atMostOneFile,
	}
	s := newSettings(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 1 {
			if s.File != "" {
				return withHelp(cmd, errors.New("name the config once, as FILE or with -c"))
			}
			s.File = args[0]
		}
		a, err := s.app(cmd)
		if a == nil {
			return err
		}
		problems, _ := errors.AsType[config.Problems](err)
		return a.check(problems)
	}
	return cmd
}

// check adds to the config's own problems those that only its users can find.
func (a *app) check(problems config.Problems) error {
	for field := range a.Data.Map {
		if err := dataset.CheckField(field); err != nil {
			problems = append(problems, a.DataProblem(err, "map", field))
		}
	}
	if err := dataset.CheckTimeFormat(a.Data.TimeFormat); err != nil {
		problems = append(problems, a.DataProblem(err, "time_format"))
	}
	problems = append(problems, checkFront(a.Config)...)
	judge, err := a.startJudge()
	if judge != nil {
		err = judge.Close()
	}
	if found, ok := errors.AsType[config.Problems](err); ok {
		problems = append(problems, found...)
	} else if err != nil {
		return err
	}
	for _, block := range a.Augmenters {
		_, found := a.augmenter(block)
		problems = append(problems, found...)
	}
	if err := problems.Err(); err != nil {
		return err
	}
	for _, s := range a.Scorers {
		fmt.Fprintf(a.cmd.OutOrStdout(), "scorer %q: ok\n", s.Name)
	}
	lists, _ := a.ReadLists() // the judge has found their problems
	for _, list := range a.Lists {
		fmt.Fprintf(a.cmd.OutOrStdout(), "list %q: ok, size %d\n", list.Name, len(lists[list.Name]))
	}
	for _, d := range a.Features {
		fmt.Fprintf(a.cmd.OutOrStdout(), "feature %q: ok\n", d.Name)
	}
	for _, rule := range a.Rules {
		fmt.Fprintf(a.cmd.OutOrStdout(), "rule %q: ok\n", rule.Name)
	}
	for _, shadow := range a.Shadows {
		fmt.Fprintf(a.cmd.OutOrStdout(), "shadow %q: ok\n", shadow.Name)
	}
	for _, challenger := range a.Challengers {
		fmt.Fprintf(a.cmd.OutOrStdout(), "challenger %q: ok\n", challenger.Name)
	}
	for _, block := range a.Augmenters {
		fmt.Fprintf(a.cmd.OutOrStdout(), "augmenter %q: ok\n", block.Name)
	}
	return nil
}
