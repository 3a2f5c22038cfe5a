package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/go-hclog"
	"github.com/spf13/cobra"

	"github.com/fraudd/fraudd/adapters/dataset"
	"github.com/fraudd/fraudd/adapters/pluginhost"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/training"
)

// ulbLegitWeight restores the fraud rate of the whole ULB file to its subset.
const ulbLegitWeight = "12.414"

// method is a built-in augmenter with its settings.
type method struct{ title, plugin, settings string }

var (
	methods  = []method{{"Duplicates", "random", ""}, {"SMOTE", "smote", ""}, {"GAN", "gan", ""}}
	plainGAN = method{"Plain GAN", "gan", `{"instance_noise": 0, "moment_weight": 0, "average": false, "marginals": false, "learning_rate": 0.0002}`}
)

func newAugment(l *lab) *cobra.Command {
	var seeds seedRange
	cmd := &cobra.Command{
		Use:     "augment",
		Short:   "Measure the augmenters' rows, and what they do for detection",
		Example: "  go run ./cmd/fraudbench augment",
		Args:    cobra.NoArgs,
		RunE: l.runs(func(ctx context.Context) error {
			if err := l.checkSplits(seeds); err != nil {
				return err
			}
			fmt.Printf("ULB subset without `Time`. Mean ± standard deviation over seeds %d to %d.\n", seeds.first, seeds.first+seeds.count-1)
			path := filepath.Join(l.data, "ulb.csv.gz")
			if err := l.likeness(ctx, path, seeds); err != nil {
				return err
			}
			return l.benefit(ctx, seeds)
		}),
	}
	seeds.addFlags(cmd.Flags())
	return cmd
}

// likeness prints the figures of fraudd augment.
func (l *lab) likeness(ctx context.Context, path string, seeds seedRange) error {
	file, err := dataset.Open(path, nil, dataset.Options{Ignore: []string{"Time"}})
	if err != nil {
		return err
	}
	defer file.Close()
	table, err := file.Table(ctx)
	if err != nil {
		return err
	}
	frauds, err := training.FraudsOf(table, nil)
	if err != nil {
		return err
	}
	fmt.Println("\n| Augmenter | Shape | Correlation | Detection | Novelty |\n|---|---|---|---|---|")
	for _, m := range append(slices.Clone(methods), plainGAN) {
		plugin := pluginhost.New(pluginhost.Spec{Command: []string{l.fraudd, "serve-plugin", m.plugin}, Settings: []byte(m.settings)}, hclog.NewNullLogger())
		err := printSpreads(m.title, seeds, func(seed uint64) ([]float64, error) {
			t, err := frauds.Try(ctx, plugin, seed, func(fraud.Progress) {})
			if t == nil {
				return nil, errors.Join(errors.New(m.title+" was not measured"), err)
			}
			return []float64{t.Shape, t.Correlation, t.Detection, t.Novelty}, nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// benefit prints the test figures of fraudd train --augment.
func (l *lab) benefit(ctx context.Context, seeds seedRange) error {
	fmt.Printf("\nKestrelNet on the test rows, each legitimate one weighted %s.\n", ulbLegitWeight)
	fmt.Println("\n| 1,000 new rows | Recall | F1 | PR-AUC |\n|---|---|---|---|")
	for _, m := range append([]method{{title: "None"}}, methods...) {
		err := printSpreads(m.title, seeds, func(seed uint64) ([]float64, error) {
			summary, err := l.train(ctx, ulbWithoutTime, seed, []string{"--legit-weight", ulbLegitWeight, "--plugin", "kestrel", "--augment", m.plugin})
			if err != nil {
				return nil, err
			}
			test := summary.Scorers["kestrel"].Test
			return []float64{test.Modes[0].Recall, test.Modes[0].F1, test.PRAUC}, nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// printSpreads prints the mean and spread of each figure over the seeds.
func printSpreads(title string, seeds seedRange, measure func(seed uint64) ([]float64, error)) error {
	columns := make(map[int][]float64)
	for i := range seeds.count {
		measured, err := measure(seeds.first + i)
		if err != nil {
			return err
		}
		for j, figure := range measured {
			columns[j] = append(columns[j], figure)
		}
	}
	cells := []string{title}
	for j := range len(columns) {
		cells = append(cells, cell{figures: columns[j]}.String())
	}
	fmt.Printf("| %s |\n", strings.Join(cells, " | "))
	return nil
}
