package training

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/scoring"
	"github.com/fraudd/fraudd/ports"
)

// Stage is a running scorer that an ensemble can be trained over. The caller closes it.
type Stage struct {
	// Scorer has the model that was tested, which a refit is not.
	*scoring.Scorer
	// unseen holds, by row of the data, what the stage makes of a row that it did not
	// learn from, before [scoring.Scorer.Calibrate].
	unseen fraud.Scores
	// kept is the digest of the model that will be served, or "".
	kept string
	// model is that model, if it was trained.
	model *scoring.Model
}

// Stage starts the model that was tested. stages is as for [Plan.FitChain], or nil.
func (o *Outcome) Stage(ctx context.Context, name string, trainer ports.Trainer, stages []*Stage) (*Stage, error) {
	port, err := trainer.Load(ctx, o.tested.Fit())
	if err != nil {
		return nil, err
	}
	stage := &Stage{Scorer: scoring.NewScorer(name, port, o.tested), unseen: o.unseen, kept: o.Model.Digest(), model: o.Model}
	if o.chain != nil {
		if stage.Scorer, err = scoring.NewChain(name, port, o.tested, *o.chain, scorersOf(stages)); err != nil {
			_ = port.Close()
			return nil, err
		}
	}
	return stage, nil
}

// AsStage runs a scorer that does not learn over the rows that an ensemble learns from.
func (p *Plan) AsStage(ctx context.Context, scorer *scoring.Scorer) (*Stage, error) {
	all, err := p.rowsFor(scorer)
	if err != nil {
		return nil, err
	}
	rows := slices.Concat(p.heldOut(), p.Split.Test)
	scores, _, err := scorer.Probabilities(ctx, all.Pick(rows))
	if err != nil {
		return nil, err
	}
	stage := &Stage{Scorer: scorer, unseen: fraud.NewScores(all.N, scores.Classes), kept: scorer.Digest}
	spread(stage.unseen, rows, scores)
	return stage, nil
}

// rowsFor encodes all of the data for a scorer, whose inputs need not be the plan's.
func (p *Plan) rowsFor(scorer *scoring.Scorer) (fraud.Rows, error) {
	if scorer.Takes(p.Schema.Layout()) {
		return p.Rows, nil
	}
	var columns []string
	for _, column := range p.data.Table.Columns {
		columns = append(columns, column.Name)
	}
	if _, lacking := scorer.Fields(columns); len(lacking) > 0 {
		remedy := "add such a column, and do not --ignore it"
		if p.history != nil {
			remedy = "add --map features." + lacking[0] + "=COL"
		}
		return fraud.Rows{}, fmt.Errorf("it needs %s, which the data does not give; %s", strings.Join(lacking, ", "), remedy)
	}
	rows, err := scorer.Encode(p.data.Table)
	if errors.Is(err, scoring.ErrWantsText) {
		err = fmt.Errorf("%w; name it with --text", err)
	}
	return rows, err
}

func scorersOf(stages []*Stage) []*scoring.Scorer {
	scorers := make([]*scoring.Scorer, len(stages))
	for i, stage := range stages {
		scorers[i] = stage.Scorer
	}
	return scorers
}

// spread writes scores to the given rows of all.
func spread(all fraud.Scores, rows []int, scores fraud.Scores) {
	for i, row := range rows {
		copy(all.Row(row), scores.Row(i))
	}
}
