package main

import (
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/fraudd/fraudd/adapters/control"
	"github.com/fraudd/fraudd/adapters/dataset"
	"github.com/fraudd/fraudd/adapters/pebblestore"
	"github.com/fraudd/fraudd/core/scoring"
	"github.com/fraudd/fraudd/ports"
)

func newExport() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "export",
		Short:   "Write the stored payments, decisions and labels as a log",
		Long:    "Export writes a CSV log to standard output, oldest first, that train, eval and import read as it is.\nThe daemon may be running.",
		Example: "  fraudd export > payments.csv\n  fraudd export --state-dir /var/lib/fraudd --from 2025-03-01 | gzip > march.csv.gz",
		Args:    onlyPrints,
	}
	s := newSettings(cmd).withState(keepsState)
	var period periodFlags
	cmd.Flags().StringVar(&period.from, "from", "", "write the payments from this `DATE` on")
	cmd.Flags().StringVar(&period.until, "until", "", "write the payments before this `DATE`")
	cmd.RunE = s.runs(func(a *app, _ []string) error {
		chosen, err := period.in(a.Data.Timezone)
		if err != nil {
			return err
		}
		store, err := a.openStore(toRead)
		if errors.Is(err, pebblestore.ErrInUse) {
			dir, _ := a.stateDir()
			return control.Export(cmd.Context(), dir, cmd.OutOrStdout(), chosen)
		} else if err != nil {
			return err
		}
		return errors.Join(exportFrom(store)(cmd.Context(), cmd.OutOrStdout(), chosen), store.Close())
	})
	return cmd
}

func exportFrom(store ports.Store) control.Exporter {
	return func(ctx context.Context, w io.Writer, period scoring.Period) error {
		return dataset.WriteRecords(w, store.Scan(ctx, ports.Scope{From: period.From, Until: period.Until}))
	}
}
