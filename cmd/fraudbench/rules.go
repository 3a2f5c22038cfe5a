package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fraudd/fraudd/plugins/isoforest"
	"github.com/fraudd/fraudd/plugins/rulelearner"
)

func newRules(l *lab) *cobra.Command {
	var seeds seedRange
	var settings []string
	cmd := subcommand("rules", "Measure the rule learner, its printed rules and its baselines")
	cmd.RunE = l.runs(func(ctx context.Context) error {
		if err := l.checkSplits(seeds); err != nil {
			return err
		}
		fmt.Printf("ULB subset. Mean ± standard deviation on the test rows of splits %v.\n", seeds)
		learner := []string{"--plugin", rulelearner.Name}
		for _, setting := range settings {
			learner = append(learner, "--set", setting)
		}
		if err := l.hybrid(ctx, seeds, learner); err != nil {
			return err
		}
		return l.weighted(ctx, seeds, learner)
	})
	seeds.addFlags(cmd.Flags())
	cmd.Flags().StringArrayVar(&settings, "set", nil, "change a setting of the rule learner: `KEY=VALUE`")
	return cmd
}

// hybrid prints the rule learner's PR-AUC beside XGBoost's. learner is its flags for fraudd train.
func (l *lab) hybrid(ctx context.Context, seeds seedRange, learner []string) error {
	fmt.Println("\n| Data | Hybrid | XGBoost, tuned |\n|---|---|---|")
	for _, t := range []task{ulb, ulbWithoutTime} {
		err := printSpreads(t.title, seeds, func(seed uint64) ([]float64, error) {
			p, err := l.plan(ctx, t, seed)
			if err != nil {
				return nil, err
			}
			summary, err := l.trainAsPlanned(ctx, t, p, seed, learner)
			if err != nil {
				return nil, err
			}
			peer, err := l.xgboost(ctx, p)
			return []float64{summary.Scorers[rulelearner.Name].Test.PRAUC, peer["tuned_pr_auc"]}, err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// weighted prints the figures that were published: those of three models, and then
// those of the rules alone.
func (l *lab) weighted(ctx context.Context, seeds seedRange, learner []string) error {
	fmt.Printf("\nFrom here on, each legitimate row is weighted %s.\n", ulbLegitWeight)
	fmt.Println("\n| Plugin | F1 | PR-AUC | ROC-AUC |\n|---|---|---|---|")
	books := map[uint64]book{}
	for _, plugin := range []string{isoforest.Name, rulelearner.MLPName, rulelearner.Name} {
		flags := []string{"--plugin", plugin}
		if plugin == rulelearner.Name {
			flags = learner
		}
		err := printSpreads("`"+plugin+"`", seeds, func(seed uint64) ([]float64, error) {
			summary, err := l.train(ctx, ulb, seed, append([]string{"--legit-weight", ulbLegitWeight}, flags...))
			if err != nil {
				return nil, err
			}
			if plugin == rulelearner.Name {
				books[seed], err = l.runRules(ctx, seed)
			}
			test := summary.Scorers[plugin].Test
			return []float64{test.Modes[0].F1, test.PRAUC, test.ROCAUC}, err
		})
		if err != nil {
			return err
		}
	}
	return printBooks(seeds, books)
}

// book is what fraudd rules prints, and how the peer found those rules to do.
type book struct {
	Alpha    float64 `json:"alpha"`
	Fidelity float64 `json:"fidelity"`
	Rules    []struct {
		When string `json:"when"`
	} `json:"rules"`

	byPeer map[string]float64
}

// runRules has the peer run the last model's printed rules on its test rows of the file itself.
func (l *lab) runRules(ctx context.Context, seed uint64) (b book, err error) {
	p, err := l.plan(ctx, ulb, seed)
	if err != nil {
		return b, err
	}
	printed, err := l.output(ctx, "rules", "-c", l.path("model/fraudd.hcl"), "--format", "json")
	if err != nil {
		return b, err
	}
	test := make([]int32, len(p.Split.Test))
	for i, row := range p.Split.Test {
		test[i] = int32(row)
	}
	if err := errors.Join(json.Unmarshal(printed, &b), os.WriteFile(l.path("rules.json"), printed, 0o600), share(l, "test_rows.i32", test)); err != nil {
		return b, err
	}
	b.byPeer, err = l.figures(ctx, "run_rules.py", l.pathOf(ulb), ulb.read.Label, ulbLegitWeight)
	return b, err
}

func printBooks(seeds seedRange, books map[uint64]book) error {
	fmt.Println("\n| | F1 | Coverage | Fidelity | α |\n|---|---|---|---|---|")
	err := printSpreads("The printed rules alone, run by Polars", seeds, func(seed uint64) ([]float64, error) {
		b := books[seed]
		return []float64{b.byPeer["f1"], b.byPeer["coverage"], b.Fidelity, b.Alpha}, nil
	})

	var rules, conditions []int
	splitsWith := map[string]int{}
	for _, b := range books {
		rules = append(rules, len(b.Rules))
		inputs := map[string]bool{}
		for _, rule := range b.Rules {
			parts := strings.Split(rule.When, " && ")
			conditions = append(conditions, len(parts))
			for _, part := range parts {
				inputs[strings.Fields(part)[0]] = true
			}
		}
		for input := range inputs {
			splitsWith[input]++
		}
	}
	fmt.Printf("\nA split has %d to %d rules, of at most %d conditions. Splits whose rules use each input:", slices.Min(rules), slices.Max(rules), slices.Max(append(conditions, 0)))
	for _, input := range slices.SortedFunc(maps.Keys(splitsWith), func(a, b string) int { return cmp.Or(splitsWith[b]-splitsWith[a], cmp.Compare(a, b)) }) {
		fmt.Printf(" %s %d;", input, splitsWith[input])
	}
	fmt.Printf(" of %d.\n", len(books))
	return err
}
