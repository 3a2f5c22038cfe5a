package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/fraudd/fraudd/adapters/dataset"
	"github.com/fraudd/fraudd/core/training"
)

type seedRange struct{ first, count uint64 }

// task is a public data set, and the figure that it is judged by.
type task struct {
	title, file string
	read        dataset.Options
	// byAccuracy is for the sets whose published figures are accuracies.
	byAccuracy bool
}

var tasks = []task{
	{title: "ULB subset, PR-AUC", file: "ulb.csv.gz", read: dataset.Options{Label: "Class", Positive: "1"}},
	{title: "ULB subset without `Time`, PR-AUC", file: "ulb.csv.gz", read: dataset.Options{Label: "Class", Positive: "1", Ignore: []string{"Time"}}},
	{title: "EEG Eye State, accuracy", file: "eeg-eye-state.csv.gz", read: dataset.Options{Label: "eyeDetection", Positive: "1"}, byAccuracy: true},
	{title: "Seizure against the rest, accuracy", file: "seizure.csv.gz", read: dataset.Options{Label: "y", Positive: "1"}, byAccuracy: true},
}

func (l *lab) detect(ctx context.Context, seeds seedRange, only string) error {
	if l.data == "" {
		return errors.New("name the folder of the public data sets with --data or FRAUDD_DATA")
	}
	if seeds.count < 2 {
		return errors.New("--splits must be at least 2")
	}
	fmt.Printf("Mean ± standard deviation on the test rows of splits %d to %d.\n\n", seeds.first, seeds.first+seeds.count-1)
	fmt.Println("| Data | KestrelNet | Its parameters | XGBoost, tuned | XGBoost, defaults |\n|---|---|---|---|---|")
	for _, t := range tasks {
		if !strings.Contains(t.title, only) {
			continue
		}
		var ours, tuned, plain []float64
		var parameters int
		for seed := seeds.first; seed < seeds.first+seeds.count; seed++ {
			summary, err := l.train(ctx, t, seed)
			if err != nil {
				return err
			}
			peer, err := l.xgboost(ctx, t, seed, summary)
			if err != nil {
				return err
			}
			result := summary.Scorers["kestrel"]
			figure, name := result.Test.PRAUC, "pr_auc"
			if t.byAccuracy {
				figure, name = result.Test.Modes[0].Accuracy, "accuracy"
			}
			ours, tuned, plain = append(ours, figure), append(tuned, peer["tuned_"+name]), append(plain, peer["default_"+name])
			parameters = result.Parameters
		}
		fmt.Printf("| %s | %s | %d | %s | %s |\n", t.title, spread(ours), parameters, spread(tuned), spread(plain))
	}
	return nil
}

func spread(values []float64) string {
	mean, deviation := stat.MeanStdDev(values, nil)
	return fmt.Sprintf("%.4f ± %.4f", mean, deviation)
}

// train runs fraudd train as a user would, and reads the metrics that it leaves.
func (l *lab) train(ctx context.Context, t task, seed uint64) (*training.Summary, error) {
	args := []string{
		"train", filepath.Join(l.data, t.file), "--label", t.read.Label, "--positive", t.read.Positive,
		"--ignore", strings.Join(t.read.Ignore, ","),
		"--plugin", "kestrel", "--seed", fmt.Sprint(seed), "--out", l.path("model"), "--force",
	}
	if _, err := output(command(ctx, l.fraudd, args...)); err != nil {
		return nil, err
	}
	metrics, err := os.ReadFile(l.path("model/metrics.json"))
	if err != nil {
		return nil, err
	}
	var summary training.Summary
	return &summary, json.Unmarshal(metrics, &summary)
}

// xgboost trains and tests the peer on the rows that fraudd used.
func (l *lab) xgboost(ctx context.Context, t task, seed uint64, ours *training.Summary) (map[string]float64, error) {
	p, err := plan(ctx, filepath.Join(l.data, t.file), t.read, seed)
	if err != nil {
		return nil, err
	}
	if same := training.NewSummary(p); same.Digest != ours.Digest || same.Rows != ours.Rows {
		return nil, fmt.Errorf("%s: the peer would not get the rows that fraudd train used", t.file)
	}
	for part, rows := range map[string][]int{"train": p.Split.Train, "validation": p.Split.Validation, "test": p.Split.Test} {
		examples := p.Job(rows, nil).Train
		if err := errors.Join(share(l, part+".f32", examples.Rows.Numbers), share(l, part+".i32", examples.Labels)); err != nil {
			return nil, err
		}
	}
	return figures(l.peer(ctx, "xgboost_detection.py"))
}
