package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fraudd/fraudd/adapters/config"
	"github.com/fraudd/fraudd/adapters/modeldir"
	"github.com/fraudd/fraudd/adapters/modelfile"
	"github.com/fraudd/fraudd/adapters/report"
	"github.com/fraudd/fraudd/core/training"
)

const (
	configName  = config.FileName
	metricsName = "metrics.json"
	reportName  = "report.html"
)

const mostSeeds = 100

type trainFlags struct {
	planFlags
	out     string
	force   bool
	newRows int
	seeds   int
}

func newTrain() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "train DATA --out DIR",
		Short: "Train models on a labelled table or log",
		Long: "Train fits every trainable scorer of the config, by default a whole chain, calibrates it, chooses its thresholds and tests it.\n" +
			"It writes the models to DIR, with a fraudd.hcl that is all that serve, score and eval need.",
		Example: "  fraudd train payments.csv --label is_fraud --out model\n" +
			"  fraudd train cards.parquet --plugin kestrel --set hidden=64,32 --out model",
		Args: oneDataFile,
	}
	var f trainFlags
	s := newSettings(cmd).withData().withColumns().withFeatures()
	s.Augmenter.Name = "--augment"
	flags := cmd.Flags()
	flags.StringVarP(&f.out, "out", "o", "", "the `DIR` to write to")
	flags.BoolVar(&f.force, "force", false, "replace a model that is already in DIR")
	flags.StringVar(&s.Only, "plugin", "", "train only the scorer or plugin with this `NAME`")
	flags.StringVar(&s.Augmenter.Value, "augment", "", "also learn from new frauds, made by gan, smote, random or the config's augmenter with this `NAME`")
	flags.IntVar(&f.newRows, "augment-rows", 1000, "have --augment make `N` rows")
	flags.StringArrayVar(&s.Set, "set", nil, "change a plugin's setting: `KEY=VALUE`, SCORER.KEY=VALUE or AUGMENTER.KEY=VALUE")
	flags.BoolVar(&f.Refit, "refit", false, "after testing, train the final model on all rows")
	flags.IntVar(&f.seeds, "seeds", 1, "train with `N` seeds from --seed on, report how they vary, and keep the first model")
	f.add(flags)
	cmd.RunE = s.runs(func(a *app, args []string) error {
		if err := f.resolve(a); err != nil {
			return err
		}
		if err := s.checkNoneDropped(filepath.Join(f.out, configName)); err != nil {
			return err
		}
		return a.train(args[0], &f, s.Set)
	})
	return cmd
}

// resolve checks the flags and completes the options from them.
func (f *trainFlags) resolve(a *app) error {
	if f.out == "" {
		return withHelp(a.cmd, errors.New("name the folder to write the model to, with --out DIR"))
	}
	if f.seeds < 1 || f.seeds > mostSeeds {
		return fmt.Errorf("--seeds: %d is not from 1 to %d", f.seeds, mostSeeds)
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

func (a *app) train(path string, f *trainFlags, set []string) error {
	wholeDefault := a.Scorers[0].Default && !a.cmd.Flags().Changed("plugin")
	for _, assignment := range set {
		if key, _, _ := strings.Cut(assignment, "="); wholeDefault && !strings.Contains(key, ".") {
			a.cmd.PrintErrf("--set %s is for %s alone; another scorer's is written as %s.KEY\n", key, a.Scorers[0].Name, a.Policy.Scorer)
		}
	}
	c := course{app: a, newRows: f.newRows}
	var err error
	if c.trainees, err = a.trainees(); err != nil {
		return err
	}
	if a.Augmenter != "" {
		if c.augmenter, err = a.chosenAugmenter(); err != nil {
			return err
		}
	}
	names := []string{configName, metricsName, reportName}
	for _, t := range c.trainees {
		names = append(names, fileName(t))
	}
	if err := modeldir.Check(f.out, names, f.force); err != nil {
		return err
	}
	f.Unsupervised = !slices.ContainsFunc(c.trainees, func(t *trainee) bool { return !t.opened.Unsupervised })
	plan, err := a.plan(path, f.Options)
	if err != nil {
		return err
	}
	if why, first := plan.SuitsChain(), c.trainees[0]; wholeDefault && why != nil {
		a.cmd.PrintErrf("training %s alone, since %v\n", first.Name, why)
		c.trainees = c.trainees[:1]
		a.KeepOnly(first.Name)
	}
	outcomes, err := c.repeat(a.cmd.Context(), plan, f.seeds)
	if err != nil {
		return err
	}
	return c.save(f.out, path, plan, outcomes)
}

// save writes the models of a course on the data at path into the folder out.
func (c *course) save(out, path string, plan *training.Plan, outcomes []*training.Outcome) error {
	dir, err := filepath.Abs(out)
	if err != nil {
		return err
	}
	var files []modeldir.File
	var results bytes.Buffer // printed last, so that a closed pipe cannot cost the models
	summary := training.NewSummary(plan)
	for i, t := range c.trainees {
		outcome := outcomes[i]
		file, err := modelfile.Marshal(outcome.Model)
		if err != nil {
			return c.ScorerProblems(t.Name, err)
		}
		files = append(files, modeldir.File{Name: fileName(t), Data: file})
		c.Scorer(t.Name).Model = filepath.Join(dir, fileName(t))
		summary.Add(t.Name, outcome)
		write := report.Outcome
		if slices.ContainsFunc(c.trainees, func(above *trainee) bool { return slices.Contains(above.stages, t) }) {
			write = report.Stage
		}
		if err := write(&results, t.Name, outcome); err != nil {
			return err
		}
	}
	metrics, err := json.MarshalIndent(summary, "", "  ")
	if err != nil {
		return err
	}
	page, err := c.page(path, plan, outcomes)
	if err != nil {
		return err
	}
	files = append(files,
		modeldir.File{Name: metricsName, Data: append(metrics, '\n')},
		modeldir.File{Name: reportName, Data: page},
		modeldir.File{Name: configName, Data: c.Marshal(dir), Private: c.MayHoldSecrets()})
	if err := c.cmd.Context().Err(); err != nil {
		return err
	}
	if err := modeldir.Save(out, files); err != nil {
		return err
	}
	if _, err := results.WriteTo(c.cmd.OutOrStdout()); err != nil {
		return err
	}
	c.cmd.PrintErrf("\nwrote %s; serve, score and eval take -c %s\n", out, filepath.Join(out, configName))
	return nil
}
