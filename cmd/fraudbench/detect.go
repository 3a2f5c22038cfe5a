package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/gullnet"
	"github.com/fraudd/fraudd/plugins/kestrel"
)

func newDetect(l *lab) *cobra.Command {
	cmd := subcommand("detect --first-seed 1", "Measure detection on the public data sets")
	var seeds seedRange
	seeds.addFlags(cmd.Flags())
	only := cmd.Flags().String("only", "", "measure only the rows whose title holds this `TEXT`")
	cmd.RunE = l.runs(func(ctx context.Context) error { return l.detect(ctx, seeds, *only) })
	return cmd
}

func (l *lab) detect(ctx context.Context, seeds seedRange, only string) error {
	if err := l.checkSplits(seeds); err != nil {
		return err
	}
	fmt.Printf("Mean ± standard deviation on the test rows of splits %v, and a network's parameters in brackets.\n\n", seeds)
	fmt.Println("| Data | KestrelNet | GullNet | Dense, of GullNet's size | XGBoost, tuned | XGBoost, defaults |\n|---|---|---|---|---|---|")
	for _, t := range []task{ulb, ulbWithoutTime, eeg, seizure} {
		if !strings.Contains(t.title, only) {
			continue
		}
		var r row
		for seed := range seeds.all {
			if err := l.measure(ctx, t, seed, &r); err != nil {
				return err
			}
		}
		fmt.Printf("| %s | %s | %s | %s | %s | %s |\n", t.title, r.kestrel, r.gullnet, r.dense, r.tuned, r.plain)
	}
	return nil
}

// row is every model's figures on one task.
type row struct{ kestrel, gullnet, dense, tuned, plain cell }

// measure adds one split to the row.
func (l *lab) measure(ctx context.Context, t task, seed uint64, r *row) error {
	p, err := l.plan(ctx, t, seed)
	if err != nil {
		return err
	}
	network := func(c *cell, plugin string, flags ...string) error {
		summary, err := l.trainAsPlanned(ctx, t, p, seed, append(flags, "--plugin", plugin))
		if err != nil {
			return err
		}
		c.figures, c.parameters = append(c.figures, t.figure(summary, plugin)), summary.Scorers[plugin].Parameters
		return nil
	}
	if err := network(&r.kestrel, kestrel.Name); err != nil {
		return err
	}
	if err := network(&r.gullnet, gullnet.Name); err != nil {
		return err
	}
	first, second := hiddenOfSize(p.Schema.Layout(), r.gullnet.parameters)
	if err := network(&r.dense, kestrel.Name, "--set", fmt.Sprintf("hidden=%d,%d", first, second)); err != nil {
		return err
	}

	peer, err := l.xgboost(ctx, p)
	if err != nil {
		return err
	}
	tuned, plain := t.peerFigures(peer)
	r.tuned.figures, r.plain.figures = append(r.tuned.figures, tuned), append(r.plain.figures, plain)
	return nil
}

// hiddenOfSize returns the narrowest two layers, in KestrelNet's proportions, that
// have at least the given number of parameters.
func hiddenOfSize(layout fraud.Layout, parameters int) (first, second int) {
	for first = 2; ; first++ {
		second = first / 2
		if (len(layout.Numbers)+1)*first+(first+1)*second+(second+1)*len(layout.Classes) >= parameters {
			return first, second
		}
	}
}
