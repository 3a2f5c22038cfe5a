package main

import (
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/fraudd/fraudd/adapters/config"
	"github.com/fraudd/fraudd/adapters/dataset"
	"github.com/fraudd/fraudd/core/feature"
	"github.com/fraudd/fraudd/core/training"
)

var errNoData = errors.New("name the folder of the public data sets with --data or FRAUDD_DATA")

// task is a public data set, and the figure that it is judged by.
type task struct {
	title, file string
	read        dataset.Options
	// byAccuracy is for the sets whose published figures are accuracies.
	byAccuracy bool
}

var (
	ulb            = task{title: "ULB subset, PR-AUC", file: "ulb.csv.gz", read: dataset.Options{Label: "Class", Positive: "1"}}
	ulbWithoutTime = task{title: "ULB subset without `Time`, PR-AUC", file: "ulb.csv.gz", read: dataset.Options{Label: "Class", Positive: "1", Ignore: []string{"Time"}}}
	eeg            = task{title: "EEG Eye State, accuracy", file: "eeg-eye-state.csv.gz", read: dataset.Options{Label: "eyeDetection", Positive: "1"}, byAccuracy: true}
	seizure        = task{title: "Seizure against the rest, accuracy", file: "seizure.csv.gz", read: dataset.Options{Label: "y", Positive: "1"}, byAccuracy: true}
)

// wholeULB counts the rows of the file that the ULB subset was drawn from.
const wholeULB = 284_807

// ulbLegitWeight restores the fraud rate of the whole ULB file to its subset.
const ulbLegitWeight = "12.414"

func (l *lab) pathOf(t task) string { return filepath.Join(l.data, t.file) }

// figure returns the one that the task is judged by, of a scorer on its test rows.
func (t task) figure(summary *training.Summary, scorer string) float64 {
	test := summary.Scorers[scorer].Test
	if t.byAccuracy {
		return test.Modes[0].Accuracy
	}
	return test.PRAUC
}

// peerFigures returns the same of what [lab.xgboost] found.
func (t task) peerFigures(peer map[string]float64) (tuned, plain float64) {
	if t.byAccuracy {
		return peer["tuned_accuracy"], peer["default_accuracy"]
	}
	return peer["tuned_pr_auc"], peer["default_pr_auc"]
}

// text returns the task's CSV file, unzipped.
func (l *lab) text(t task) ([]byte, error) {
	file, err := os.Open(l.pathOf(t))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(unzipped)
}

func (l *lab) plan(ctx context.Context, t task, seed uint64) (*training.Plan, error) {
	return plan(ctx, l.pathOf(t), t.read, seed)
}

// plan prepares a file as fraudd train does by default, to give a peer the same rows.
func plan(ctx context.Context, path string, opts dataset.Options, seed uint64) (*training.Plan, error) {
	file, err := dataset.Open(path, nil, opts)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := read(ctx, file, config.CardFeatures)
	if err != nil {
		return nil, err
	}
	return training.Prepare(data, training.Options{Shares: training.Shares{0.7, 0.15, 0.15}, Seed: seed, LegitWeight: 1})
}

// read returns a table as it is, and of a log the given features.
func read(ctx context.Context, file *dataset.File, features config.FeatureSet) (training.Data, error) {
	mapping, err := file.Mapping()
	if err != nil {
		return training.Data{}, err
	}
	if mapping == nil {
		table, err := file.Table(ctx)
		return training.Data{Table: table}, err
	}
	log, err := file.Log(ctx, true)
	if err != nil {
		return training.Data{}, err
	}
	profile := feature.ProfileOf(log)
	return training.Featurise(ctx, log, profile, feature.Library{Definitions: features.For(profile), LabelDelay: labelDelay}, config.CardFeatures.For(nil))
}

// train runs fraudd train as a user would, and reads the metrics that it leaves.
func (l *lab) train(ctx context.Context, t task, seed uint64, flags []string) (*training.Summary, error) {
	args := []string{
		"train", l.pathOf(t), "--label", t.read.Label, "--positive", t.read.Positive,
		"--ignore", strings.Join(t.read.Ignore, ","),
		"--seed", fmt.Sprint(seed), "--out", l.path("model"), "--force",
	}
	if err := l.run(ctx, append(args, flags...)...); err != nil {
		return nil, err
	}
	metrics, err := os.ReadFile(l.path("model/metrics.json"))
	if err != nil {
		return nil, err
	}
	var summary training.Summary
	return &summary, json.Unmarshal(metrics, &summary)
}

// trainAsPlanned is [lab.train], and makes sure that it used the rows of the peer's plan.
func (l *lab) trainAsPlanned(ctx context.Context, t task, p *training.Plan, seed uint64, flags []string) (*training.Summary, error) {
	summary, err := l.train(ctx, t, seed, flags)
	if err != nil {
		return nil, err
	}
	if same := training.NewSummary(p); same.Digest != summary.Digest || same.Rows != summary.Rows {
		return nil, fmt.Errorf("%s: the peer would not get the rows that fraudd train used", t.file)
	}
	return summary, nil
}

// xgboost trains and tests the peer on the rows that fraudd used.
func (l *lab) xgboost(ctx context.Context, p *training.Plan) (map[string]float64, error) {
	for part, rows := range map[string][]int{"train": p.Split.Train, "validation": p.Split.Validation, "test": p.Split.Test} {
		examples := p.Job(rows, nil).Train
		if err := errors.Join(share(l, part+".f32", examples.Rows.Numbers), share(l, part+".i32", examples.Labels)); err != nil {
			return nil, err
		}
	}
	return l.figures(ctx, "xgboost_detection.py")
}
