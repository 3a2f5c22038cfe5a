package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/fraudd/fraudd/adapters/config"
	"github.com/fraudd/fraudd/adapters/htmlreport"
	"github.com/fraudd/fraudd/adapters/pluginhost"
	"github.com/fraudd/fraudd/adapters/report"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/training"
)

const mostNewRows = 10_000_000

func newAugment() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "augment DATA --rows N",
		Short: "Write new frauds that resemble those of a table",
		Long: "Augment trains an augmenter on all of DATA's frauds, and writes only the new rows to standard output, as CSV.\n" +
			"It reports on standard error how well such rows pass for real ones.",
		Example: "  fraudd augment cards.csv --rows 1000 > new.csv\n" +
			"  fraudd augment cards.csv --rows 500 --with smote --set neighbours=3 > new.csv",
		Args: oneDataFile,
	}
	s := newSettings(cmd).withData().withColumns()
	s.Augmenter.Name, s.DefaultAugmenter = "--with", defaultAugmenter
	flags := cmd.Flags()
	rows := flags.Int("rows", 0, "write `N` new rows")
	seed := flags.Uint64("seed", 1, "the `N` that decides all chance")
	flags.StringVar(&s.Augmenter.Value, "with", "", "gan, smote, random, or the `NAME` of an augmenter of the config (default: its only one, or else gan)")
	flags.StringArrayVar(&s.Set, "set", nil, "change a setting of the augmenter: `KEY=VALUE`")
	page := newReportFlag(flags)
	cmd.RunE = s.runs(func(a *app, args []string) error {
		if err := checkNewRows("--rows", *rows); err != nil {
			return err
		}
		if err := page.check(args[0], s.File); err != nil {
			return err
		}
		return a.augment(args[0], *rows, *seed, page)
	})
	return cmd
}

func checkNewRows(flag string, n int) error {
	if n < 1 || n > mostNewRows {
		return fmt.Errorf("%s: say how many new rows to make, from 1 to %d", flag, mostNewRows)
	}
	return nil
}

func (a *app) augment(path string, rows int, seed uint64, page *reportFlag) error {
	augmenter, err := a.chosenAugmenter()
	if err != nil {
		return err
	}
	file, err := a.open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := a.recognise(file, false); err != nil {
		return err
	}
	if file.isLog() {
		return fmt.Errorf("%s: a new payment would have no history; train --augment makes rows of a log's features, and --table imitates its columns as they are", file.Name())
	}
	table, err := a.table(file)
	if err != nil {
		return err
	}
	frauds, err := training.FraudsOf(table, a.Data.Keep)
	if err != nil {
		return fmt.Errorf("%s: %w", file.Name(), err)
	}
	report.Omissions(a.cmd.ErrOrStderr(), frauds.Omitted)

	ctx := a.cmd.Context()
	advance, stop := a.track("augmenting")
	defer stop()
	made, portrait, err := frauds.Portray(ctx, augmenter, rows, seed, func(p fraud.Progress) { advance(p.Share() / 2) })
	if err != nil {
		return a.AugmenterProblems(a.Augmenter, err)
	}
	trial, err := frauds.Try(ctx, augmenter, seed, func(p fraud.Progress) { advance((1 + p.Share()) / 2) })
	if err != nil {
		return a.AugmenterProblems(a.Augmenter, fmt.Errorf("with some frauds held out, to measure it: %w", err))
	}
	stop()
	saving := page.save(func() ([]byte, error) {
		return htmlreport.Augmentation(dataName(path), htmlreport.Augmenter{Name: a.Augmenter, Rows: made.N, Portrait: portrait, Trial: trial})
	})
	if err := errors.Join(saving, report.NewFrauds(a.cmd.OutOrStdout(), file.Columns(), made, table.Labels)); err != nil {
		return err
	}
	a.cmd.PrintErrf("%s made %d rows from %d frauds; ", a.Augmenter, made.N, frauds.Len())
	return report.Trial(a.cmd.ErrOrStderr(), trial)
}

// chosenAugmenter returns the augmenter that the command was told to use.
func (a *app) chosenAugmenter() (*pluginhost.Plugin, error) {
	i := slices.IndexFunc(a.Augmenters, func(block config.Augmenter) bool { return block.Name == a.Augmenter })
	plugin, problems := a.augmenter(a.Augmenters[i])
	return plugin, problems.Err()
}

// augmenter returns the plugin behind an augmenter, once that has accepted its settings.
func (a *app) augmenter(block config.Augmenter) (*pluginhost.Plugin, config.Problems) {
	var info pluginhost.Info
	plugin, err := a.host(block.Plugin, pluginhost.Spec{Name: block.Name, Settings: block.Settings})
	if err == nil {
		info, err = plugin.Inspect(a.cmd.Context())
	}
	if err == nil && !info.Augments {
		err = pluginhost.ErrCannotAugment
	}
	return plugin, a.AugmenterProblems(block.Name, err)
}
