package main

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/scoring"
	"github.com/fraudd/fraudd/plugins/trees"
)

func newTrees(l *lab) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "trees",
		Short:   "Measure the boosted trees beside XGBoost and LightGBM",
		Example: "  go run ./cmd/fraudbench trees --only scoring",
		Args:    cobra.NoArgs,
	}
	l.printsTables(cmd,
		printer{"scoring", func(ctx context.Context, _ seedRange) error { return l.treeScoring(ctx) }},
		printer{"training", func(ctx context.Context, _ seedRange) error { return l.treeTraining(ctx) }},
		printer{"detection", l.treeDetection},
	)
	cmd.Flags().DurationVar(&l.duration, "duration", 3*time.Second, "how long to time each side of each row")
	return cmd
}

var eeg = tasks[2]

// shuffled returns a job of n of a task's rows, or of each of them once if n is 0, and
// shares them with the peers.
func (l *lab) shuffled(ctx context.Context, t task, n int) (fraud.Job, error) {
	p, err := plan(ctx, filepath.Join(l.data, t.file), t.read, 1)
	if err != nil {
		return fraud.Job{}, err
	}
	order := rand.New(rand.NewPCG(1, 1)).Perm(max(n, p.Rows.N))
	for i := range order {
		order[i] %= p.Rows.N
	}
	job := p.Job(order, nil)
	return job, errors.Join(share(l, "rows.f32", job.Train.Rows.Numbers), share(l, "labels.i32", job.Train.Labels))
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
	peer, err := figures(l.peer(ctx, "tree_scoring.py", library, fmt.Sprint(size), fmt.Sprint(l.duration.Seconds())))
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
	raw, err := os.ReadFile(l.path("expected.f64"))
	if err != nil {
		return 0, err
	}
	expected, out := make([]float64, rows.N), fraud.NewScores(rows.N, 2)
	if _, err := binary.Decode(raw, binary.LittleEndian, expected); err != nil {
		return 0, err
	}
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
			peer, err := figures(l.peer(ctx, "tree_training.py", string(settings), fmt.Sprint(l.duration.Seconds())))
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
		var ours, tuned, plain cell
		for seed := seeds.first; seed < seeds.first+seeds.count; seed++ {
			p, err := plan(ctx, filepath.Join(l.data, t.file), t.read, seed)
			if err != nil {
				return err
			}
			summary, err := l.train(ctx, t, seed, []string{"--plugin", trees.Name})
			if err != nil {
				return err
			}
			peer, err := l.xgboost(ctx, p)
			if err != nil {
				return err
			}
			test := summary.Scorers[trees.Name].Test
			name, figure := "pr_auc", test.PRAUC
			if t.byAccuracy {
				name, figure = "accuracy", test.Modes[0].Accuracy
			}
			ours.figures = append(ours.figures, figure)
			tuned.figures, plain.figures = append(tuned.figures, peer["tuned_"+name]), append(plain.figures, peer["default_"+name])
		}
		fmt.Printf("| %s | %s | %s | %s |\n", t.title, ours, tuned, plain)
	}
	return nil
}
