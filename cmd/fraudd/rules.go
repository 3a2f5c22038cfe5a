package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fraudd/fraudd/adapters/config"
	"github.com/fraudd/fraudd/adapters/report"
	"github.com/fraudd/fraudd/core/rule"
)

func newRules() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rules",
		Short: "Print the rules that a model learned",
		Long:  "Rules prints exactly the rules that a trained scorer serves, with how well they did.",
		Example: "  fraudd train cards.csv --plugin rulelearner --out model\n" +
			"  fraudd rules -c model/fraudd.hcl --format sql",
		Args: noArgs,
	}
	s := newSettings(cmd)
	s.text("scorer", "policy.scorer", "the scorer whose rules to print, by `NAME` (default: the one that has rules)")
	format := cmd.Flags().String("format", "text", "the `FORMAT`: text, json, hcl or sql")
	cmd.RunE = s.runs(func(a *app, _ []string) error {
		write, ok := report.RuleFormats[*format]
		if !ok {
			return fmt.Errorf("--format: %q is none of %s", *format, strings.Join(slices.Sorted(maps.Keys(report.RuleFormats)), ", "))
		}
		scorers := a.Scorers
		if cmd.Flags().Changed("scorer") {
			scorers = []config.Scorer{a.policyScorer()}
		}
		book, err := a.book(scorers)
		if err != nil {
			return err
		}
		if len(book.Rules) == 0 && *format != "text" {
			cmd.PrintErrln(rule.NoRule)
		}
		return write(cmd.OutOrStdout(), book)
	})
	return cmd
}

// book returns the rules of the one scorer among these that has any.
func (a *app) book(scorers []config.Scorer) (book *rule.Book, err error) {
	var with, without []string
	for _, s := range scorers {
		model, _, err := a.fit(s)
		switch {
		case err != nil:
			return nil, a.ModelProblem(s.Name, err)
		case model == nil || model.Rules == nil:
			without = append(without, s.Name)
		default:
			book, with = model.Rules, append(with, s.Name)
		}
	}
	switch {
	case len(with) == 0:
		return nil, fmt.Errorf("%s learned no rules; run fraudd train DATA --plugin rulelearner --out DIR, and then give -c DIR/%s", strings.Join(without, " and "), configName)
	case len(with) > 1:
		return nil, fmt.Errorf("%s each have rules; choose one with --scorer", strings.Join(with, " and "))
	}
	return book, nil
}
