package training

import (
	"context"
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/metric"
	"github.com/fraudd/fraudd/core/scoring"
)

// Study is what people want to know of a scorer beyond its [Report], on the same rows. It only
// describes: no part of a model depends on it.
type Study struct {
	Extent Extent
	// Costs and Reliability are nil for a plain classifier.
	Costs       *Costs
	Reliability Reliability
	// Stages is nil, and Lead too, unless the scorer is an ensemble.
	Stages []Peer
	Lead   *Lead
	// Influence is nil if it could not be measured.
	Influence *Influence
}

// Peer is how another scorer did on the same rows.
type Peer struct {
	Name string
	*Report
}

// Lead is how far a chain's PR-AUC lies above that of its best stage alone.
type Lead struct {
	Stage    string
	Gain     float64
	Interval metric.Interval
	// BeyondChance says that the interval leaves out 0, and has the frauds to be trusted.
	BeyondChance bool
}

// fewestToCompare is how many independent frauds it takes for a bootstrap to tell two scorers apart.
const fewestToCompare = 10

// subject is a running scorer, with encoded rows and what it made of them.
type subject struct {
	scorer *scoring.Scorer
	rows   fraud.Rows
	scored
	// history is nil for a table. chosen holds the index that each row has in it.
	history *History
	chosen  []int
}

// Study looks into the test rows of a scorer that was tested on this plan. known holds the test
// figures of the stages that have them already. If a plugin fails, the error comes
// with a study of what was done by then.
func (p *Plan) Study(ctx context.Context, stage *Stage, known []Peer) (*Study, error) {
	all, err := p.rowsFor(stage.Scorer)
	if err != nil {
		return nil, err
	}
	test := p.Split.Test
	scores := stage.unseen.Pick(test)
	stage.Calibrate(scores)
	return subject{stage.Scorer, all.Pick(test), p.scored(test, scores), p.history, test}.study(ctx, known)
}

// Study is [Plan.Study] for the rows that [Evaluation.Finish] chose, of those that were kept.
func (e *Evaluation) Study(ctx context.Context) (*Study, error) {
	s := *e.kept
	s.rows = s.rows.Pick(s.chosen)
	return s.study(ctx, nil)
}

func (s subject) study(ctx context.Context, known []Peer) (study *Study, err error) {
	study = &Study{Extent: extentOf(s.chosen, tally(s.labels, s.classes), s.classes.AboutFraud(), s.history)}
	if s.classes.AboutFraud() {
		study.Costs, study.Reliability = s.costs(), s.reliability()
		err = s.compareStages(ctx, study, known)
	}
	if err == nil {
		study.Influence, err = s.influence(ctx)
	}
	return study, err
}

func (s subject) compareStages(ctx context.Context, study *Study, known []Peer) error {
	var best Peer
	var ranking metric.Ranking
	err := s.scorer.Apart(ctx, s.rows, func(stage *scoring.Scorer, scores fraud.Scores) (err error) {
		alone, peer := s.scored, Peer{Name: stage.Name}
		alone.scores, alone.classes = scores, stage.Classes
		alone.labels = recode(&fraud.Labels{Classes: s.classes, Of: s.labels}, stage.Classes).Of
		if i := slices.IndexFunc(known, func(k Peer) bool { return k.Name == stage.Name }); i >= 0 {
			peer = known[i]
		} else if peer.Report, err = alone.evaluate(stage.Thresholds); err != nil {
			return err
		}
		if study.Stages = append(study.Stages, peer); best.Report == nil || peer.PRAUC > best.PRAUC {
			best, ranking = peer, alone.rank(len(alone.classes)-1)
		}
		return nil
	})
	if err != nil || best.Report == nil {
		return err
	}
	whole := s.rank(len(s.classes) - 1)
	lead := &Lead{Stage: best.Name, Gain: whole.PRAUC() - best.PRAUC, Interval: whole.LeadInterval(ranking)}
	lead.BeyondChance = !lead.Interval.Holds(0) && study.Costs.Independent >= fewestToCompare
	study.Lead = lead
	return nil
}

func (s scored) isFraud(i int) bool { return int(s.labels[i]) == len(s.classes)-1 }
