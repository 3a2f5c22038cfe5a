package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/fraudd/fraudd/adapters/config"
	"github.com/fraudd/fraudd/adapters/modeldir"
	"github.com/fraudd/fraudd/adapters/modelfile"
	"github.com/fraudd/fraudd/adapters/pluginhost"
	"github.com/fraudd/fraudd/adapters/report"
	"github.com/fraudd/fraudd/core/training"
)

const (
	configName  = "fraudd.hcl"
	metricsName = "metrics.json"
)

type trainFlags struct {
	planFlags
	out     string
	force   bool
	newRows int
}

func newTrain() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "train DATA --out DIR",
		Short: "Train models on a labelled table or log",
		Long: "Train fits every trainable scorer of the config, calibrates it, chooses its thresholds and tests it.\n" +
			"It writes the models to DIR, with a fraudd.hcl that is all that serve, score and eval need.",
		Example: "  fraudd train payments.csv --label is_fraud --out model\n" +
			"  fraudd train cards.parquet --plugin kestrel --set hidden=64,32 --out model",
		Args: oneDataFile,
	}
	var f trainFlags
	s := newSettings(cmd).withData().withColumns()
	s.Augmenter.Name = "--augment"
	flags := cmd.Flags()
	flags.StringVarP(&f.out, "out", "o", "", "the `DIR` to write to")
	flags.BoolVar(&f.force, "force", false, "replace a model that is already in DIR")
	flags.StringVar(&s.Only, "plugin", "", "train only the scorer or plugin with this `NAME`")
	flags.StringVar(&s.Augmenter.Value, "augment", "", "also learn from new frauds, made by gan, smote, random or the config's augmenter with this `NAME`")
	flags.IntVar(&f.newRows, "augment-rows", 1000, "have --augment make `N` rows")
	flags.StringArrayVar(&s.Set, "set", nil, "change a plugin's setting: `KEY=VALUE`, SCORER.KEY=VALUE or AUGMENTER.KEY=VALUE")
	flags.BoolVar(&f.Refit, "refit", false, "after testing, train the final model on all rows")
	f.add(flags)
	cmd.RunE = s.runs(func(a *app, args []string) error {
		if err := f.resolve(a); err != nil {
			return err
		}
		if err := s.checkNoneDropped(filepath.Join(f.out, configName)); err != nil {
			return err
		}
		return a.train(args[0], &f)
	})
	return cmd
}

// resolve checks the flags and completes the options from them.
func (f *trainFlags) resolve(a *app) error {
	if f.out == "" {
		return withHelp(a.cmd, errors.New("name the folder to write the model to, with --out DIR"))
	}
	if err := checkNewRows("--augment-rows", f.newRows); err != nil {
		return err
	}
	if a.Augmenter == "" && a.cmd.Flags().Changed("augment-rows") {
		return errors.New("--augment-rows does nothing alone; add --augment NAME")
	}
	return f.planFlags.resolve(a)
}

// checkNoneDropped refuses to write the one scorer of --plugin over the config that
// it was chosen from, if that has others.
func (s *settings) checkNoneDropped(target string) error {
	read, readErr := os.Stat(s.File)
	written, writtenErr := os.Stat(target)
	if s.Only == "" || readErr != nil || writtenErr != nil || !os.SameFile(read, written) {
		return nil //nolint:nilerr // without both files, one cannot replace the other
	}
	whole := *s
	whole.Only, whole.Set = "", nil
	if cfg, _ := whole.load(); cfg != nil && slices.ContainsFunc(cfg.Scorers, func(scorer config.Scorer) bool { return scorer.Name != s.Only }) {
		return fmt.Errorf("--plugin would leave %s without its other scorers; train them all, or choose another --out", target)
	}
	return nil
}

// trainee is a scorer whose plugin learns.
type trainee struct {
	*config.Scorer
	plugin *pluginhost.Plugin
	info   pluginhost.Info
}

func (t trainee) fileName() string { return t.Name + modelfile.Extension }

func (a *app) train(path string, f *trainFlags) error {
	trainees, err := a.trainees()
	if err != nil {
		return err
	}
	var augmenter *pluginhost.Plugin
	if a.Augmenter != "" {
		if augmenter, err = a.chosenAugmenter(); err != nil {
			return err
		}
	}
	names := []string{configName, metricsName}
	for _, t := range trainees {
		names = append(names, t.fileName())
	}
	if err := modeldir.Check(f.out, names, f.force); err != nil {
		return err
	}
	dir, err := filepath.Abs(f.out)
	if err != nil {
		return err
	}
	plan, err := a.plan(path, f.Options)
	if err != nil {
		return err
	}
	fit, err := a.fitter(plan, augmenter, f.newRows)
	if err != nil {
		return err
	}

	var files []modeldir.File
	var results bytes.Buffer // printed last, so that a closed pipe cannot cost the models
	summary := training.NewSummary(plan)
	for _, t := range trainees {
		outcome, err := fit(t)
		if err != nil {
			return a.ScorerProblems(t.Name, err)
		}
		file, err := modelfile.Marshal(outcome.Model)
		if err != nil {
			return a.ScorerProblems(t.Name, err)
		}
		files = append(files, modeldir.File{Name: t.fileName(), Data: file})
		t.Model = filepath.Join(dir, t.fileName())
		summary.Add(t.Name, outcome)
		if err := report.Outcome(&results, t.Name, outcome); err != nil {
			return err
		}
	}
	metrics, err := json.MarshalIndent(summary, "", "  ")
	if err != nil {
		return err
	}
	mayHoldSecrets := slices.ContainsFunc(a.Plugins, func(p config.Plugin) bool { return len(p.Env) > 0 })
	files = append(files,
		modeldir.File{Name: metricsName, Data: append(metrics, '\n')},
		modeldir.File{Name: configName, Data: a.Marshal(dir), Private: mayHoldSecrets})
	if err := a.cmd.Context().Err(); err != nil {
		return err
	}
	if err := modeldir.Save(f.out, files); err != nil {
		return err
	}
	if _, err := results.WriteTo(a.cmd.OutOrStdout()); err != nil {
		return err
	}
	a.cmd.PrintErrf("\nwrote %s; serve, score and eval take -c %s\n", f.out, filepath.Join(f.out, configName))
	return nil
}

// trainees asks each scorer's plugin whether it learns, which also checks its
// settings before any data is read.
func (a *app) trainees() ([]trainee, error) {
	var trainees []trainee
	var problems config.Problems
	for i := range a.Scorers {
		t := trainee{Scorer: &a.Scorers[i]}
		var err error
		if t.plugin, err = a.plugin(*t.Scorer); err == nil {
			t.info, err = t.plugin.Inspect(a.cmd.Context())
		}
		if err != nil {
			problems = append(problems, a.ScorerProblems(t.Name, err)...)
		} else if t.info.Trains {
			trainees = append(trainees, t)
		}
	}
	switch {
	case len(problems) > 0:
		return nil, problems
	case len(trainees) == 0:
		return nil, fmt.Errorf("no scorer of the config learns from data; add one, or train one with --plugin %s", defaultScorers[0])
	}
	return trainees, nil
}

// fit trains a scorer on the plan, under a title for its progress.
func (a *app) fit(plan *training.Plan, t trainee, title string) (*training.Outcome, error) {
	advance, stop := a.track(title)
	defer stop()
	outcome, err := plan.Fit(a.cmd.Context(), t.plugin, advance)
	if err != nil {
		return nil, err
	}
	outcome.Model.Plugin, outcome.Model.PluginVersion, outcome.Model.Settings = t.Plugin, t.info.Version, t.info.Settings
	return outcome, nil
}

// fitter returns the way to train each scorer: on the plan alone if augmenter is nil,
// and else with new frauds, and once more without them to compare.
func (a *app) fitter(plan *training.Plan, augmenter *pluginhost.Plugin, rows int) (func(trainee) (*training.Outcome, error), error) {
	if augmenter == nil {
		return func(t trainee) (*training.Outcome, error) { return a.fit(plan, t, "training "+t.Name) }, nil
	}
	advance, stop := a.track("augmenting")
	defer stop()
	augmented, err := plan.Augmented(a.cmd.Context(), augmenter, rows, advance)
	if err != nil {
		return nil, a.AugmenterProblems(a.Augmenter, err)
	}
	return func(t trainee) (*training.Outcome, error) {
		with, err := a.fit(augmented, t, "training "+t.Name)
		if err != nil {
			return nil, err
		}
		with.Augmentation = &training.Augmentation{Augmenter: a.Augmenter, Rows: rows}
		if with.Test == nil {
			return with, nil
		}
		without, err := a.fit(plan, t, "training "+t.Name+" without new rows")
		if err != nil {
			return nil, err
		}
		with.Augmentation.TestWithout = without.Test
		return with, nil
	}, nil
}
