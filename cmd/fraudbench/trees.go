package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"runtime"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/scoring"
	"github.com/fraudd/fraudd/plugins/trees"
)

func newTrees(l *lab) *cobra.Command {
	cmd := subcommand("trees --only scoring", "Measure the boosted trees beside XGBoost and LightGBM")
	l.printsTables(cmd,
		printer{"scoring", func(ctx context.Context, _ seedRange) error { return l.treeScoring(ctx) }},
		printer{"training", func(ctx context.Context, _ seedRange) error { return l.treeTraining(ctx) }},
		printer{"detection", l.treeDetection},
	)
	cmd.Flags().DurationVar(&l.duration, "duration", 3*time.Second, "how long to time each side of each row")
	return cmd
}

// shuffled returns a job of n of a task's rows, or of each of them once if n is 0, and
// shares them with the peers.
func (l *lab) shuffled(ctx context.Context, t task, n int) (fraud.Job, error) {
	p, err := l.plan(ctx, t, 1)
	if err != nil {
		return fraud.Job{}, err
	}
	order := rand.New(rand.NewPCG(1, 1)).Perm(max(n, p.Rows.N))
	for i := range order {
		order[i] %= p.Rows.N
	}
	job := p.Job(order, nil)
	return job, l.shareJob(job)
}

// treeScoring imports models of 500 trees from both libraries. Those of the ULB subset
// are lopsided, and those of EEG Eye State are full.
func (l *lab) treeScoring(ctx context.Context) error {
	fmt.Println("| 500 trees | Widest gap | One row | Library | Faster by | Row of a batch | Library | Faster by |\n|---|---|---|---|---|---|---|---|")
	for _, c := range []struct {
		task          task
		depth, leaves int
	}{{ulb, 6, 31}, {eeg, 6, 31}, {eeg, 12, 255}} {
		job, err := l.shuffled(ctx, c.task, 0)
		if err != nil {
			return err
		}
		data, _, _ := strings.Cut(c.task.title, ",")
		if err := l.compareScoring(ctx, job, fmt.Sprintf("%s, XGBoost of depth %d", data, c.depth), "XGBoost", c.depth); err != nil {
			return err
		}
		if err := l.compareScoring(ctx, job, fmt.Sprintf("%s, LightGBM with %d leaves", data, c.leaves), "LightGBM", c.leaves); err != nil {
			return err
		}
	}
	fmt.Println()
	return nil
}

func (l *lab) compareScoring(ctx context.Context, job fraud.Job, title, library string, size int) error {
	peer, err := l.figures(ctx, "tree_scoring.py", library, fmt.Sprint(size), l.peerSeconds())
	if err != nil {
		return err
	}
	file, err := os.ReadFile(l.path("trees.model"))
	if err != nil {
		return err
	}
	model := trees.New()
	if err := model.Import(file); err != nil {
		return err
	}
	gap, err := l.widestGap(ctx, model, job.Train.Rows)
	if err != nil {
		return err
	}
	s := &subject{model: &scoring.Model{Schema: scoring.SchemaOf(job.Layout)}, job: job}
	one, oneErr := l.timeRows(ctx, s, model.Score, 1)
	each, eachErr := l.timeRows(ctx, s, model.Score, treeBatchRows)
	if err := errors.Join(oneErr, eachErr); err != nil {
		return err
	}
	cells := func(ours, theirs float64) string {
		return fmt.Sprintf("%s | %s | %.1fx", seconds(ours), seconds(theirs), theirs/ours)
	}
	fmt.Printf("| %s | %.1e | %s | %s |\n", title, gap, cells(one, peer["one"]), cells(each, peer["batch"]))
	return nil
}

// treeBatchRows is small enough for many calls to fit in a round.
const treeBatchRows = 512

// widestGap compares our probabilities with those that the library left.
func (l *lab) widestGap(ctx context.Context, model *trees.Trees, rows fraud.Rows) (widest float64, err error) {
	expected, err := collect[float64](l, "expected.f64", rows.N)
	if err != nil {
		return 0, err
	}
	out := fraud.NewScores(rows.N, 2)
	err = model.Score(ctx, rows, out)
	for i, p := range expected {
		widest = max(widest, math.Abs(float64(out.Fraud(i))-p))
	}
	return widest, err
}

// treeTraining gives both trainers one core and the same settings: the defaults, and
// then every row, column and cut.
func (l *lab) treeTraining(ctx context.Context) error {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	sampling, exhaustive := trees.New(), trees.New()
	exhaustive.RowShare, exhaustive.ColumnShare, exhaustive.Cuts = 1, 1, 255

	fmt.Println("| Training | fraudd | Peer | Peer's figure | fraudd is faster by |\n|---|---|---|---|---|")
	for _, rows := range []int{0, wholeULB} {
		job, err := l.shuffled(ctx, ulb, rows)
		if err != nil {
			return err
		}
		for i, model := range []*trees.Trees{sampling, exhaustive} {
			model.Trees = 200
			ours, err := l.quickestRun(func() error {
				_, err := model.Train(ctx, job, func(fraud.Progress) {})
				return err
			})
			if err != nil {
				return err
			}
			settings, err := json.Marshal(model)
			if err != nil {
				return err
			}
			peer, err := l.figures(ctx, "tree_training.py", string(settings), l.peerSeconds())
			if err != nil {
				return err
			}
			work := fmt.Sprintf("%d trees of depth %d on %d rows, %s", model.Trees, model.Depth, job.Train.Rows.N, []string{"sampled as by default", "with no sampling"}[i])
			printTimes(work, ours, "XGBoost, hist", peer["training"])
		}
	}
	fmt.Println()
	return nil
}

// treeDetection runs fraudd train with the default settings, and the peers on its rows.
func (l *lab) treeDetection(ctx context.Context, seeds seedRange) error {
	fmt.Println("| Data | fraudd's trees | XGBoost, tuned | XGBoost, defaults |\n|---|---|---|---|")
	for _, t := range []task{ulb, ulbWithoutTime, eeg} {
		err := printSpreads(t.title, seeds, func(seed uint64) ([]float64, error) {
			p, err := l.plan(ctx, t, seed)
			if err != nil {
				return nil, err
			}
			summary, err := l.trainAsPlanned(ctx, t, p, seed, []string{"--plugin", trees.Name})
			if err != nil {
				return nil, err
			}
			peer, err := l.xgboost(ctx, p)
			tuned, plain := t.peerFigures(peer)
			return []float64{t.figure(summary, trees.Name), tuned, plain}, err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
