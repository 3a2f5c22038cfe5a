package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/fraudd/fraudd/core/deciding"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/scoring"
)

func newImport() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import LOG",
		Short: "Give the daemon a history of payments and labels",
		Long: "Import adds a log to the store, so that the first decisions already have a past to look back on.\n" +
			"It checks the whole log first. Payments that are there already count once. Every daemon on the store must be stopped.",
		Example: "  fraudd import payments.csv -c model/fraudd.hcl",
		Args:    oneDataFile,
	}
	s := newSettings(cmd).withData().withState(keepsState)
	cmd.Flags().Lookup("table").Hidden = true // only a log can be imported
	cmd.RunE = s.runs(func(a *app, args []string) error { return a.importLog(args[0]) })
	return cmd
}

func (a *app) importLog(path string) (err error) {
	file, err := a.open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if file.mapping, _ = file.Mapping(); !file.isLog() {
		_, err := file.Log(a.cmd.Context(), false) // which says why it is none
		return err
	}
	if err := a.noteMapping(file, false); err != nil {
		return err
	}
	store, err := a.openStore(toImport)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, store.Close()) }()
	log, err := a.readLog(file, false)
	if err != nil {
		return err
	}

	if scorer := a.policyScorer(); !scorer.Default {
		if model, _, _ := a.fit(scorer); model != nil { // importing can do without one
			a.settleDelay(scorer.Name, &model.Origin)
		}
	}
	advance, stop := a.track("importing")
	im := deciding.Import{Store: store, Log: log, Mask: fraud.NewMask(store.CardKey()), LabelDelay: a.Data.LabelDelay, Progress: advance}
	counts, err := im.Run(a.cmd.Context())
	stop()
	if fault, ok := errors.AsType[*scoring.RowError](err); ok {
		return fmt.Errorf("%s:%d: %w", file.Name(), log.Line(fault.Row), fault.Err)
	} else if err != nil {
		return err
	}
	fmt.Fprintf(a.cmd.OutOrStdout(), "imported %d payments into %s\n", counts.New, store)
	if counts.Known > 0 {
		fmt.Fprintf(a.cmd.OutOrStdout(), "%d were there already or came twice, and %d of those got a newer label\n", counts.Known, counts.Relabelled)
	}
	if counts.Outdated > 0 {
		fmt.Fprintf(a.cmd.OutOrStdout(), "%d keep a later label that differs from the log's\n", counts.Outdated)
	}
	if counts.Foreign > 0 {
		a.cmd.PrintErrf("%d payments have card numbers that were hashed with another key, so new payments on those cards will not see them; "+
			"to keep the link, move the old store with backup and restore, or import into a new folder that holds a copy of its card.key\n", counts.Foreign)
	}
	if labels := log.Labels(); labels != nil && labels.Fraud == "" && a.Data.Positive != "" && !file.IsExport() {
		a.cmd.PrintErrf("no payment has the label %q, so none counts as fraud; if that is wrong, import again with another --positive\n", a.Data.Positive)
	}
	a.warnOfExpired(log)
	return nil
}

func (a *app) warnOfExpired(log fraud.Log) {
	if a.Store.Retention <= 0 {
		return
	}
	oldest, expired := time.Now().Add(-a.Store.Retention), 0
	for i := range log.Len() {
		if log.Time(i).Before(oldest) {
			expired++
		}
	}
	if expired > 0 {
		a.cmd.PrintErrf("%d payments date from before %s, so serve will delete them as it starts; to keep them, lengthen the store's retention\n",
			expired, oldest.UTC().Format(time.RFC3339))
	}
}
