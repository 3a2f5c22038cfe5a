package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/fraudd/fraudd/adapters/dataset"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/training"
)

// method is a built-in augmenter with its settings.
type method struct{ title, plugin, settings string }

var (
	methods  = []method{{"Duplicates", "random", ""}, {"SMOTE", "smote", ""}, {"GAN", "gan", ""}}
	plainGAN = method{"Plain GAN", "gan", `{"instance_noise": 0, "moment_weight": 0, "average": false, "marginals": false, "learning_rate": 0.0002}`}
)

func newAugment(l *lab) *cobra.Command {
	var seeds seedRange
	cmd := subcommand("augment", "Measure the augmenters' rows, and what they do for detection")
	cmd.RunE = l.runs(func(ctx context.Context) error {
		if err := l.checkSplits(seeds); err != nil {
			return err
		}
		fmt.Printf("ULB subset without `Time`. Mean ± standard deviation over seeds %v.\n", seeds)
		if err := l.likeness(ctx, seeds); err != nil {
			return err
		}
		return l.benefit(ctx, seeds)
	})
	seeds.addFlags(cmd.Flags())
	return cmd
}

// likeness prints the figures of fraudd augment.
func (l *lab) likeness(ctx context.Context, seeds seedRange) error {
	file, err := dataset.Open(l.pathOf(ulb), nil, dataset.Options{Ignore: []string{"Time"}})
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
		plugin := l.builtIn(m.plugin, []byte(m.settings))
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
