package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/spf13/cobra"

	"github.com/fraudd/fraudd/adapters/modelfile"
	"github.com/fraudd/fraudd/adapters/pluginhost"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/scoring"
	"github.com/fraudd/fraudd/core/training"
	"github.com/fraudd/fraudd/plugins/ensemble"
	"github.com/fraudd/fraudd/ports"
)

func newChain(l *lab) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "chain",
		Short:   "Measure the default chain beside XGBoost, LightGBM and CatBoost, and with no gate",
		Example: "  go run ./cmd/fraudbench chain --only speed",
		Args:    cobra.NoArgs,
	}
	l.printsTables(cmd,
		printer{"detection", l.chainDetection},
		printer{"speed", func(ctx context.Context, seeds seedRange) error { return l.chainSpeed(ctx, seeds.first) }},
	)
	cmd.Flags().DurationVar(&l.duration, "duration", 3*time.Second, "how long to time each side")
	return cmd
}

func (l *lab) chainDetection(ctx context.Context, seeds seedRange) error {
	var titles []string
	cells := make(map[string]*cell)
	add := func(title string, figure float64) {
		if cells[title] == nil {
			titles, cells[title] = append(titles, title), new(cell)
		}
		cells[title].figures = append(cells[title].figures, figure)
	}
	for seed := seeds.first; seed < seeds.first+seeds.count; seed++ {
		p, err := plan(ctx, filepath.Join(l.data, ulb.file), ulb.read, seed)
		if err != nil {
			return err
		}
		summary, err := l.trainAsPlanned(ctx, ulb, p, seed, nil)
		if err != nil {
			return err
		}
		xgboost, err := l.xgboost(ctx, p)
		if err != nil {
			return err
		}
		others, err := figures(l.peer(ctx, "boosting_detection.py"))
		if err != nil {
			return err
		}

		chain := summary.Scorers[ensemble.Name]
		funnel, frauds := chain.Funnel, float64(chain.Test.Frauds)
		add("PR-AUC of the chain", chain.Test.PRAUC)
		add("with every stage on every row", funnel.UngatedPRAUC)
		for _, stage := range funnel.Stages[:len(funnel.Stages)-1] {
			add("of `"+stage.Name+"` alone", summary.Scorers[stage.Name].Test.PRAUC)
		}
		for _, way := range []string{"tuned", "default"} {
			add("of XGBoost, "+way, xgboost[way+"_pr_auc"])
			add("of LightGBM, "+way, others["lightgbm_"+way])
			add("of CatBoost, "+way, others["catboost_"+way])
		}
		add("Share of rows that the gate settles", funnel.Settled)
		add("Share of frauds that it clears", float64(funnel.Stages[0].Missed)/frauds)
		add("and avoidably so", float64(funnel.Stages[0].Avoidable)/frauds)
	}
	fmt.Printf("| ULB subset, splits %d to %d | Mean ± standard deviation | Lowest |\n|---|---|---|\n", seeds.first, seeds.first+seeds.count-1)
	for _, title := range titles {
		fmt.Printf("| %s | %s | %.4f |\n", title, cells[title], slices.Min(cells[title].figures))
	}
	fmt.Println()
	return nil
}

// chainSpeed scores as many rows as the whole ULB file has, drawn from the test rows at
// its true rate of fraud, through running plugins.
func (l *lab) chainSpeed(ctx context.Context, seed uint64) error {
	p, err := plan(ctx, filepath.Join(l.data, ulb.file), ulb.read, seed)
	if err != nil {
		return err
	}
	rows := atTrueRate(p)
	fmt.Println("| Each row of a large batch | The chain | Against | Its figure | The chain is faster by |\n|---|---|---|---|---|")
	for _, flags := range [][]string{nil, {"--legit-weight", ulbLegitWeight}} {
		if _, err := l.trainAsPlanned(ctx, ulb, p, seed, flags); err != nil {
			return err
		}
		var service scoring.Service
		chain, err := l.start(ctx, ensemble.Name, &service)
		if err == nil {
			err = l.timeChain(ctx, strings.Join(append([]string{"`fraudd train"}, flags...), " ")+"`", chain, rows)
		}
		if err := errors.Join(err, service.Close()); err != nil {
			return err
		}
	}
	return nil
}

func atTrueRate(p *training.Plan) fraud.Rows {
	const frauds = 492
	var byClass [2][]int
	for _, row := range p.Split.Test {
		byClass[p.Labels.Of[row]] = append(byClass[p.Labels.Of[row]], row)
	}
	random := rand.New(rand.NewPCG(1, 1))
	drawn := random.Perm(wholeULB)
	for i, place := range drawn {
		from := byClass[0]
		if place < frauds {
			from = byClass[1]
		}
		drawn[i] = from[random.IntN(len(from))]
	}
	return p.Rows.Pick(drawn)
}

func (l *lab) timeChain(ctx context.Context, title string, chain *scoring.Scorer, rows fraud.Rows) error {
	var times [2]float64
	for i, scorer := range []*scoring.Scorer{chain, chain.Ungated()} {
		whole, err := l.quickestRun(func() (err error) {
			for from := 0; from < rows.N && err == nil; from += scoring.MaxRows {
				_, _, err = scorer.Probabilities(ctx, rows.Slice(from, min(from+scoring.MaxRows, rows.N)))
			}
			return err
		})
		if err != nil {
			return err
		}
		times[i] = whole / float64(rows.N)
	}
	stages := chain.Stages()
	settled := 1 - float64(stages[len(stages)-1].Rows)/float64(stages[0].Rows)
	printTimes(fmt.Sprintf("%s, whose gate settles %.1f%%", title, 100*settled), times[0], "every stage on every row", times[1])
	return nil
}

// start runs a built-in plugin with the model that the lab last trained, and any stages
// that it has. It adds each to service, for closing.
func (l *lab) start(ctx context.Context, name string, service *scoring.Service) (*scoring.Scorer, error) {
	file, err := os.ReadFile(l.path("model/" + name + modelfile.Extension))
	if err != nil {
		return nil, err
	}
	model, err := modelfile.Unmarshal(name, file)
	if err != nil {
		return nil, err
	}
	spec := pluginhost.Spec{Name: name, Command: []string{l.fraudd, "serve-plugin", name}, Settings: model.Settings}
	port, err := pluginhost.New(spec, hclog.NewNullLogger()).Load(ctx, model.Fit())
	if err != nil {
		return nil, err
	}
	scorer := scoring.NewScorer(name, port, model)
	service.Scorers = append(service.Scorers, scorer)
	blend, isEnsemble := port.(ports.Ensemble)
	if !isEnsemble {
		return scorer, nil
	}
	var stages []*scoring.Scorer
	for _, name := range blend.Chain().Stages() {
		stage, err := l.start(ctx, name, service)
		if err != nil {
			return nil, err
		}
		stages = append(stages, stage)
	}
	return scoring.NewChain(name, port, model, blend.Chain(), stages)
}
