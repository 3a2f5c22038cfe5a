// Package trees is gradient-boosted decision trees. It trains its own, and scores those
// of XGBoost and LightGBM.
package trees

import (
	"context"
	"errors"
	"fmt"

	"github.com/fraudd/fraudd/plugins/internal/objection"
	"github.com/fraudd/fraudd/plugins/sdk"
	"github.com/fraudd/fraudd/plugins/trees/internal/boost"
	"github.com/fraudd/fraudd/plugins/trees/internal/forest"
)

// The plugin's name and version.
const (
	Name    = "trees"
	Version = "0.1.0"
)

// Trees is the plugin. It implements [sdk.Trainer], [sdk.Importer], [sdk.TextScorer],
// [sdk.Sweepable] and [sdk.Validator].
type Trees struct {
	boost.Recipe
	// FeatureNames replaces the names in an imported model, which may have none.
	FeatureNames []string `json:"feature_names"`

	scorer *forest.Scorer
}

// Train boosts trees on the job's training rows.
func (t *Trees) Train(ctx context.Context, job sdk.Job, report func(sdk.Progress)) (sdk.Fit, error) {
	switch inputs := len(job.Layout.Numbers); {
	case inputs == 0:
		return sdk.Fit{}, errors.New("trees need an input to split on; keep at least one column besides the label")
	case inputs > forest.MostInputs:
		return sdk.Fit{}, fmt.Errorf("there are %d inputs, and trees take at most %d; leave some out with --ignore", inputs, forest.MostInputs)
	}
	sums, err := boost.Train(ctx, t.Recipe, job, report)
	if err != nil {
		return sdk.Fit{}, err
	}
	return fitOf(job.Layout, sums), nil
}

// Load makes t score with a fit.
func (t *Trees) Load(fit sdk.Fit) error {
	model, err := modelOf(fit)
	if err == nil {
		t.scorer, err = forest.Compile(model)
	}
	if err != nil {
		return objection.Unusable(Name, err)
	}
	return nil
}

// Inputs names the numbers that the loaded model takes.
func (t *Trees) Inputs() []string { return t.scorer.Numbers() }

// TextInputs names the categories whose words an imported model knows.
func (t *Trees) TextInputs() []string { return t.scorer.Texts() }

// Score gives each row the softmax of its classes' sums of trees.
func (t *Trees) Score(_ context.Context, rows sdk.Rows, out sdk.Scores) error {
	t.scorer.Score(rows, out)
	return nil
}
