package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/fraudd/fraudd/plugins/ensemble"
)

func newChain(l *lab) *cobra.Command {
	cmd := subcommand("chain --only speed", "Measure the default chain beside XGBoost, LightGBM and CatBoost, and with no gate")
	l.printsTables(cmd,
		printer{"detection", l.chainDetection},
		printer{"speed", func(ctx context.Context, seeds seedRange) error { return l.chainSpeed(ctx, seeds.first) }},
	)
	cmd.Flags().DurationVar(&l.duration, "duration", 3*time.Second, "how long to time each side")
	return cmd
}

func (l *lab) chainDetection(ctx context.Context, seeds seedRange) error {
	var titles []string
	cells := make(map[string]*cell)
	add := func(title string, figure float64) {
		if cells[title] == nil {
			titles, cells[title] = append(titles, title), new(cell)
		}
		cells[title].figures = append(cells[title].figures, figure)
	}
	for seed := range seeds.all {
		p, err := l.plan(ctx, ulb, seed)
		if err != nil {
			return err
		}
		summary, err := l.trainAsPlanned(ctx, ulb, p, seed, nil)
		if err != nil {
			return err
		}
		xgboost, err := l.xgboost(ctx, p)
		if err != nil {
			return err
		}
		others, err := l.figures(ctx, "boosting_detection.py")
		if err != nil {
			return err
		}

		chain := summary.Scorers[ensemble.Name]
		funnel, frauds := chain.Funnel, float64(chain.Test.Frauds)
		add("PR-AUC of the chain", chain.Test.PRAUC)
		add("with every stage on every row", funnel.UngatedPRAUC)
		for _, stage := range funnel.Stages[:len(funnel.Stages)-1] {
			add("of `"+stage.Name+"` alone", summary.Scorers[stage.Name].Test.PRAUC)
		}
		for _, way := range []string{"tuned", "default"} {
			add("of XGBoost, "+way, xgboost[way+"_pr_auc"])
			add("of LightGBM, "+way, others["lightgbm_"+way])
			add("of CatBoost, "+way, others["catboost_"+way])
		}
		add("Share of rows that the gate settles", funnel.Settled)
		add("Share of frauds that it clears", float64(funnel.Stages[0].Missed)/frauds)
		add("and avoidably so", float64(funnel.Stages[0].Avoidable)/frauds)
	}
	fmt.Printf("| ULB subset, splits %v | Mean ± standard deviation | Lowest |\n|---|---|---|\n", seeds)
	for _, title := range titles {
		fmt.Printf("| %s | %s | %.4f |\n", title, cells[title], slices.Min(cells[title].figures))
	}
	fmt.Println()
	return nil
}
