package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/fraudd/fraudd/adapters/dataset"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/scoring"
	"github.com/fraudd/fraudd/plugins/kestrel"
)

// subject is what the speed rows are measured on: the 14-32-16-3 network, trained on
// simulated payments.
type subject struct {
	model *scoring.Model
	// job has the training rows, which are also the rows that are scored.
	job fraud.Job
}

func newSpeed(l *lab) *cobra.Command {
	cmd := subcommand("speed", "Time scoring and training through every interface")
	cmd.Flags().DurationVar(&l.duration, "duration", 3*time.Second, "how long to time each side of each row")
	cmd.RunE = l.runs(l.speed)
	return cmd
}

func (l *lab) speed(ctx context.Context) error {
	fmt.Printf("fraudd runs its %s kernels.\n\n", kestrel.Kernels())
	s, err := l.newSubject(ctx)
	if err != nil {
		return err
	}
	fmt.Println(speedHeader)
	for _, measure := range []func(context.Context, *subject) error{l.scoring, l.training, l.gullnetTraining, l.adversarial, l.http, l.grpc} {
		if err := measure(ctx, s); err != nil {
			return err
		}
	}
	onPublicData := []func(context.Context) error{l.file, l.chainAgainstTrees, l.ruleTraining}
	if l.data == "" {
		fmt.Fprintln(os.Stderr, "skipped the rows that need --data or FRAUDD_DATA")
		onPublicData = nil
	}
	for _, measure := range onPublicData {
		if err := measure(ctx); err != nil {
			return err
		}
	}
	return l.footprint(ctx)
}

func (l *lab) newSubject(ctx context.Context) (*subject, error) {
	path := l.path("payments.csv")
	if err := l.simulate(ctx, path); err != nil {
		return nil, err
	}
	if err := l.run(ctx, "train", path, "--plugin", "kestrel", "--features", "card", "--out", l.path("card")); err != nil {
		return nil, err
	}
	model, err := l.model("card", kestrel.Name)
	if err != nil {
		return nil, err
	}
	p, err := plan(ctx, path, dataset.Options{}, 1)
	if err != nil {
		return nil, err
	}
	s := &subject{model: model, job: p.Job(p.Split.Train, nil)}
	return s, l.shareJob(s.job)
}
