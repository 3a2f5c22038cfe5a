package training

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/scoring"
)

// Evaluation judges a running scorer on labelled data, which it takes a batch at a
// time and keeps only the scores of.
type Evaluation struct {
	scorer *scoring.Scorer
	digest digest
	scores fraud.Scores
	labels fraud.Labels
	// ungated is nil, and exits too, unless the scorer is an ensemble.
	ungated *scoring.Scorer
	exits   []exit
	// kept is nil unless a study is wanted. Its rows are all that were added.
	kept *subject
	// Gaps covers all rows that were added.
	Gaps *scoring.Gaps
}

// NewEvaluation returns an evaluation with no rows yet.
func NewEvaluation(scorer *scoring.Scorer) *Evaluation {
	return &Evaluation{
		ungated: scorer.Ungated(),
		scorer:  scorer,
		digest:  newDigest(),
		Gaps:    scorer.NewGaps(),
		scores:  fraud.Scores{Classes: len(scorer.Classes)},
		labels:  fraud.Labels{Classes: scorer.Classes},
	}
}

// KeepRows makes [Evaluation.Study] possible, at the cost of their memory. It comes before any is added.
func (e *Evaluation) KeepRows() { e.kept = &subject{scorer: e.scorer} }

// Add scores the next rows of the data.
func (e *Evaluation) Add(ctx context.Context, table *fraud.Table) error {
	rows, err := e.scorer.Encode(table)
	if err != nil {
		return err
	}
	labels := recode(table.Labels, e.labels.Classes).Of
	e.Gaps.Add(rows)
	e.digest.add(rows, labels)
	if e.kept != nil {
		e.kept.rows = joined(e.kept.rows, rows)
	}
	return e.add(ctx, rows, labels)
}

func joined(rows, more fraud.Rows) fraud.Rows {
	if rows.N == 0 {
		return more
	}
	rows.N, rows.Numbers, rows.Texts = rows.N+more.N, append(rows.Numbers, more.Numbers...), append(rows.Texts, more.Texts...)
	return rows
}

func (e *Evaluation) add(ctx context.Context, rows fraud.Rows, labels []int32) error {
	scores, routes, err := e.scorer.Probabilities(ctx, rows)
	if err == nil && e.ungated != nil {
		err = e.addExits(ctx, rows, labels, routes)
	}
	e.scores.P, e.labels.Of = append(e.scores.P, scores.P...), append(e.labels.Of, labels...)
	return err
}

// Scope chooses and weighs the rows to evaluate.
type Scope struct {
	// History is nil for a table, which Period cannot choose from.
	History *History
	Period  scoring.Period
	// LegitWeight is 0 for the default: the one used in training if this is the
	// training data, and else 1.
	LegitWeight float64
}

// Verdict is a report, with which rows it covers.
type Verdict struct {
	*Report
	// Funnel is nil unless the scorer is an ensemble.
	Funnel *Funnel `json:"funnel,omitempty"`
	// TrainingData says that the model was trained on this data, so that only rows that
	// it did not learn from were used. Unless a period was chosen, they are its TestRows.
	TrainingData bool `json:"training_data"`
	TestRows     bool `json:"test_rows"`
	// Unlabelled counts the rows that were passed over for want of a label.
	Unlabelled int `json:"unlabelled,omitempty"`
	// Overlap counts the rows of another log that date from the period that the model
	// learned from, and so may flatter it.
	Overlap int `json:"overlap,omitempty"`
	// Chosen holds the rows that were evaluated. Those of a log are in order of time.
	Chosen []int `json:"-"`
	// Digest is that of all the data, as in [scoring.Origin].
	Digest string `json:"-"`
}

// Finish reports on the rows that were added.
func (e *Evaluation) Finish(scope Scope) (*Verdict, error) {
	var rows []int
	switch {
	case scope.History != nil:
		rows = scope.History.within(scope.Period, &e.labels)
	case !scope.Period.IsZero():
		return nil, ErrNoTimes
	}
	v := &Verdict{Digest: e.digest.String()}
	for row, class := range e.labels.Of {
		if class == fraud.Unlabelled {
			v.Unlabelled++
		} else if scope.History == nil {
			rows = append(rows, row)
		}
	}
	if len(rows) == 0 {
		return nil, errors.New("no labelled row is left to evaluate")
	}

	weight, origin := 1.0, e.scorer.Origin
	switch {
	case origin == nil || (origin.Log == nil) != (scope.History == nil):
	case origin.Digest == v.Digest || e.splitsAlike(scope.History):
		v.TrainingData, v.TestRows, weight = true, scope.Period.IsZero(), origin.LegitWeight
		var err error
		if rows, err = e.unseen(rows, scope); err != nil {
			return nil, err
		}
	case origin.Log != nil:
		for _, row := range rows {
			if origin.Log.Learned.Holds(scope.History.Times[row]) {
				v.Overlap++
			}
		}
	}

	v.Chosen = rows
	if v.Funnel = e.funnel(rows); v.Funnel != nil {
		v.Funnel.time(e.scorer.Stages())
	}
	var err error
	judged := newScored(e.scores.Pick(rows), rows, &e.labels, scope.History, cmp.Or(scope.LegitWeight, weight))
	if e.kept != nil {
		e.kept.scored, e.kept.history, e.kept.chosen = judged, scope.History, rows
	}
	v.Report, err = judged.evaluate(e.scorer.Thresholds)
	return v, err
}

// splitsAlike recognises the log of a model whose digest may be of features that were rounded
// otherwise, as it may be if the model does not define them: its split ends on the same seconds.
func (e *Evaluation) splitsAlike(history *History) bool {
	origin := e.scorer.Origin
	if history == nil || origin.Log.Features != nil || origin.Log.Always != nil {
		return false
	}
	s, err := split(&e.labels, history, origin)
	if err != nil || len(s.Train) == 0 {
		return false
	}
	learned := history.period(s.learned(origin.Refit))
	return learned.From.Equal(origin.Log.Learned.From) && learned.Until.Equal(origin.Log.Learned.Until)
}

// unseen narrows rows of the training data to those that the model did not learn
// from.
func (e *Evaluation) unseen(rows []int, scope Scope) ([]int, error) {
	origin := e.scorer.Origin
	s, err := split(&e.labels, scope.History, origin)
	if err != nil {
		return nil, err
	}
	if scope.Period.IsZero() {
		rows = s.Test
	}
	learned := make([]bool, len(e.labels.Of))
	for _, row := range s.learned(origin.Refit) {
		learned[row] = true
	}
	if rows = slices.DeleteFunc(rows, func(row int) bool { return learned[row] }); len(rows) > 0 {
		return rows, nil
	}
	switch {
	case len(s.Test) > 0 && origin.Refit:
		return nil, errors.New("the model was refitted on all of these rows; evaluate on other data, or see the test figures in its metrics.json")
	case origin.Log == nil:
		return nil, errors.New("the model was trained on this data with no test rows; evaluate on other data")
	}
	next := origin.Log.Learned.Until.Add(origin.Log.LabelDelay).UTC().Format(time.RFC3339)
	return nil, fmt.Errorf("the model was trained on this log, and none of these are test rows; evaluate on other data, or on later rows with --from %s", next)
}
