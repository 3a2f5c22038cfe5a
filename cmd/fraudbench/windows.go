package main

import (
	"context"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/fraudd/fraudd/adapters/config"
	"github.com/fraudd/fraudd/core/feature"
	"github.com/fraudd/fraudd/core/fraud"
)

func newWindows(l *lab) *cobra.Command {
	cmd := subcommand("windows", "Time the features of the handbook's log beside Polars and DuckDB")
	cmd.RunE = l.runs(l.windows)
	return cmd
}

// sharedWindows are those of peers/windows.py, in its order.
func sharedWindows() (windows []feature.Definition) {
	add := func(aggregate, of, by string, days time.Duration) {
		windows = append(windows, feature.Definition{
			Name: fmt.Sprint(aggregate, "_", int(days)), Aggregate: aggregate, Of: of, By: []string{by}, Window: days * day, Input: true,
		})
	}
	spans := []time.Duration{1, 7, 30}
	for _, days := range spans {
		add("count", "", "account", days)
		add("mean", "amount", "account", days)
	}
	add("spread", "amount", "account", 30)
	add("max", "amount", "account", 30)
	add("since_last", "", "account", 30)
	for _, days := range spans {
		add("settled", "", "merchant", days)
		add("fraud_rate", "", "merchant", days)
	}
	return windows
}

func (l *lab) windows(ctx context.Context) error {
	if l.data == "" {
		return errNoData
	}
	path := filepath.Join(l.data, handbookFile)
	theirs, err := l.figures(ctx, "windows.py", path)
	if err != nil {
		return err
	}
	log, err := readHandbook(ctx, path)
	if err != nil {
		return err
	}

	table, ours, err := timeFeatures(ctx, log, sharedWindows())
	if err != nil {
		return err
	}
	if err := l.checkWindows(table); err != nil {
		return err
	}
	fmt.Println(speedHeader)
	for _, peer := range slices.Sorted(maps.Keys(theirs)) {
		printTimes(fmt.Sprintf("%d windows over %d payments", len(table.Columns), table.N), ours, peer, theirs[peer])
	}
	table, ours, err = timeFeatures(ctx, log, config.DefaultFeatures.For(feature.ProfileOf(log)))
	if err == nil {
		fmt.Printf("\nThe %d default features of that log, with their formulas, take %s.\n", len(table.Columns), seconds(ours))
	}
	return err
}

// timeFeatures returns the inputs among the definitions, and the seconds of the best round.
func timeFeatures(ctx context.Context, log fraud.Log, definitions []feature.Definition) (table *fraud.Table, best float64, err error) {
	best = math.Inf(1)
	for range rounds {
		start, set := time.Now(), feature.NewSet(feature.Library{Definitions: definitions, LabelDelay: labelDelay})
		if err := set.Inputs(); err != nil {
			return nil, 0, err
		}
		frame, err := set.Replay(ctx, log)
		if err != nil {
			return nil, 0, err
		}
		table, best = set.Table(frame), min(best, time.Since(start).Seconds())
	}
	return table, best, nil
}

// checkWindows allows for the payments of one key in one second, which only fraudd puts in order.
func (l *lab) checkWindows(table *fraud.Table) error {
	theirs, err := collect[float32](l, "windows.f32", table.N*len(table.Columns))
	if err != nil {
		return err
	}
	for j, column := range table.Columns {
		differ := 0
		for i, x := range column.Numbers {
			y := theirs[j*table.N+i]
			if fraud.IsMissing(x) != fraud.IsMissing(y) || math.Abs(float64(x-y)) > 1e-3+1e-4*math.Abs(float64(x)) {
				differ++
			}
		}
		if differ > table.N/10_000 {
			return fmt.Errorf("%s differs from that of Polars in %d rows", column.Name, differ)
		}
	}
	return nil
}
