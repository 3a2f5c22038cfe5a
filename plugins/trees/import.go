package trees

import (
	"fmt"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/sdk"
	"github.com/fraudd/fraudd/plugins/trees/internal/foreign"
	"github.com/fraudd/fraudd/plugins/trees/internal/forest"
)

// Import makes t score with XGBoost's JSON or LightGBM's text.
func (t *Trees) Import(file []byte) error {
	model, err := foreign.Read(file)
	if err != nil {
		return err
	}
	if n := len(t.FeatureNames); n > 0 && n != len(model.Inputs) {
		return fmt.Errorf("feature_names has %d names, but the model has %d features; name them all, in the model's order", n, len(model.Inputs))
	}
	names := make([]string, len(model.Inputs))
	for i := range model.Inputs {
		if len(t.FeatureNames) > 0 {
			model.Inputs[i].Name = t.FeatureNames[i]
		}
		names[i] = model.Inputs[i].Name
	}
	if err := (sdk.Layout{Numbers: names, Classes: fraud.TwoClasses()}).Check(); err != nil {
		return fmt.Errorf("among the model's features, %.200w; give each a name of its own with the setting feature_names", err)
	}
	if t.scorer, err = forest.Compile(model); err != nil {
		return foreign.Damaged(err)
	}
	return nil
}
