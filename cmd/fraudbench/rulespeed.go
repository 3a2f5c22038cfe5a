package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/rulelearner"
)

// timedSeeds is how many models the authors train in one go.
const timedSeeds = 5

// shape is the rule learner with some settings, each JSON, laid over its defaults.
type shape struct {
	title    string
	settings map[string]json.RawMessage
}

var shapes = []shape{
	{"the default shape", map[string]json.RawMessage{}},
	{"the published shape", map[string]json.RawMessage{
		"hidden": []byte("[128, 64]"), "batch_size": []byte("2048"), "cuts": []byte("3"),
		"class_balance": []byte("1"), "clip_norm": []byte("1"), "learn_through_mix": []byte("true"),
	}},
}

func newRulesSpeed(l *lab) *cobra.Command {
	var epochs int
	cmd := subcommand("rules-speed", "Time five seeds of the rule learner against PyTorch, and measure their memory")
	cmd.RunE = l.runs(func(ctx context.Context) error {
		if l.data == "" {
			return errNoData
		}
		if epochs < 1 {
			return errors.New("--epochs must be at least 1")
		}
		return l.rulesSpeed(ctx, epochs)
	})
	cmd.Flags().IntVar(&epochs, "epochs", 80, "how many epochs each seed trains for")
	return cmd
}

func (l *lab) rulesSpeed(ctx context.Context, epochs int) error {
	big := l.path("big.csv")
	job, err := l.shareWholeULB(ctx, big)
	if err != nil {
		return err
	}
	fmt.Printf("One core and %d rows. fraudd's time is that of %d whole fits over their %d epochs each, and PyTorch's is its best epoch.\n", job.Train.Rows.N, timedSeeds, epochs)
	fmt.Println("\n" + speedHeader)
	for _, s := range shapes {
		h := rulelearner.New()
		h.Epochs, h.EarliestStop = epochs, 1
		if err := l.timeShape(ctx, s, h, job); err != nil {
			return err
		}
	}
	fmt.Println()
	for _, s := range shapes {
		// Memory does not grow with the epochs.
		args := []string{"train", big, "--label", ulb.read.Label, "--plugin", rulelearner.Name, "--seeds", fmt.Sprint(timedSeeds), "--set", "epochs=5", "--out", l.path("model"), "--force"}
		for name, value := range s.settings {
			args = append(args, "--set", name+"="+string(value))
		}
		_, peak, err := cost(command(ctx, l.fraudd, args...))
		if err != nil {
			return err
		}
		fmt.Printf("`fraudd train --seeds %d` and its plugins peak at %.0f MB in %s.\n", timedSeeds, peak/1e6, s.title)
	}
	return nil
}

// shareWholeULB writes a file as long as the whole ULB data, and returns its rows, which the peers get too.
func (l *lab) shareWholeULB(ctx context.Context, path string) (fraud.Job, error) {
	if _, err := l.resample(path, wholeULB); err != nil {
		return fraud.Job{}, err
	}
	p, err := plan(ctx, path, ulb.read, 1)
	if err != nil {
		return fraud.Job{}, err
	}
	job := p.Job(slices.Concat(p.Split.Train, p.Split.Validation, p.Split.Test), nil)
	return job, l.shareJob(job)
}

// ruleTraining is the first row of rules-speed, from shorter fits.
func (l *lab) ruleTraining(ctx context.Context) error {
	job, err := l.shareWholeULB(ctx, l.path("big.csv"))
	if err != nil {
		return err
	}
	h := rulelearner.New()
	h.Epochs, h.EarliestStop = 20, 1
	return l.timeShape(ctx, shapes[0], h, job)
}

// timeShape gives h the shape, and prints its row of the table.
func (l *lab) timeShape(ctx context.Context, s shape, h *rulelearner.Hybrid, job fraud.Job) error {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	changes, err := json.Marshal(s.settings)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(changes, h); err != nil {
		return err
	}
	settings, err := json.Marshal(h)
	if err != nil {
		return err
	}
	if err := os.WriteFile(l.path("settings.json"), settings, 0o600); err != nil {
		return err
	}

	start, epochs := time.Now(), 0.0
	for job.Seed = range timedSeeds {
		if _, err := h.Train(ctx, job, func(fraud.Progress) { epochs++ }); err != nil {
			return err
		}
	}
	ours := time.Since(start).Seconds() / epochs
	torch, err := l.figures(ctx, "torch_rules.py", "10")
	if err != nil {
		return err
	}
	printTimes(fmt.Sprintf("One epoch of the rule learner in %s: %v, batches of %d", s.title, h.Hidden, h.BatchSize), ours, "PyTorch", torch["epoch"])
	return nil
}
