package training

import (
	"context"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/scoring"
)

// Funnel is how labelled rows went through a chain.
type Funnel struct {
	// Stages ends with the ensemble's own blend.
	Stages []FunnelStage `json:"stages"`
	// Settled is the share of rows that a gate cleared.
	Settled float64 `json:"settled"`
	// UngatedPRAUC is what running every stage on every row gives. Only training measures it.
	UngatedPRAUC float64 `json:"ungated_pr_auc,omitempty"`
}

// FunnelStage is one stage's part in a [Funnel].
type FunnelStage struct {
	Name string `json:"name"`
	Seen int    `json:"rows_seen"`
	// Gating is nil unless the stage is a pre-filter.
	*Gating
	// Seconds is the rows seen, times the stage's mean time for a row. Training leaves
	// it out, so that the same seed gives the same files.
	Seconds float64 `json:"seconds,omitempty"`
}

// Gating is what a gate did.
type Gating struct {
	Cleared int `json:"rows_cleared"`
	// Missed counts the frauds that it cleared, and Avoidable those of them that the whole
	// ensemble flags. MissBudget is the share of all frauds that may be avoidable misses.
	Missed     int     `json:"frauds_missed"`
	Avoidable  int     `json:"frauds_missed_avoidably"`
	MissBudget float64 `json:"miss_budget"`
}

// exit is where a row left a chain.
type exit struct {
	passed    int32
	avoidable bool
}

// addExits notes where rows left the chain, and asks every stage about the frauds that were cleared.
func (e *Evaluation) addExits(ctx context.Context, rows fraud.Rows, labels []int32, routes []*scoring.Route) error {
	first := len(e.exits)
	var missed []int
	for i, route := range routes {
		e.exits = append(e.exits, exit{passed: int32(route.Passed)})
		if route.Stage != e.scorer.Name && e.isFraud(labels[i]) {
			missed = append(missed, i)
		}
	}
	scores, _, err := e.ungated.Probabilities(ctx, rows.Pick(missed))
	for i, row := range missed {
		e.exits[first+row].avoidable = e.scorer.Thresholds.Flags(scores.Row(i))
	}
	return err
}

func (e *Evaluation) isFraud(label int32) bool { return int(label) == len(e.labels.Classes)-1 }

// funnel covers the given rows, of those that were added. It is nil unless the scorer is an ensemble.
func (e *Evaluation) funnel(rows []int) *Funnel {
	if e.ungated == nil {
		return nil
	}
	f := new(Funnel)
	for _, work := range e.scorer.Stages() {
		stage := FunnelStage{Name: work.Name}
		if work.Gate != nil {
			stage.Gating = &Gating{MissBudget: work.Gate.MissBudget}
		}
		for _, row := range rows {
			exit := e.exits[row]
			if int(exit.passed) >= work.Behind {
				stage.Seen++
			}
			if stage.Gating != nil && int(exit.passed) == work.Behind {
				stage.add(e.isFraud(e.labels.Of[row]), exit.avoidable)
			}
		}
		f.Stages = append(f.Stages, stage)
	}
	f.Settled = 1 - float64(f.Stages[len(f.Stages)-1].Seen)/float64(len(rows))
	return f
}

func (g *Gating) add(isFraud, avoidable bool) {
	g.Cleared++
	if isFraud {
		g.Missed++
	}
	if avoidable {
		g.Avoidable++
	}
}

// time fills in how long each stage took.
func (f *Funnel) time(stages []scoring.StageWork) {
	for k, work := range stages {
		f.Stages[k].Seconds = work.Spent.Seconds() * float64(f.Stages[k].Seen) / float64(max(work.Rows, 1))
	}
}
