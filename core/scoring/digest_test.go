package scoring_test

import (
	"testing"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/rule"
	"github.com/fraudd/fraudd/core/scoring"
	"github.com/fraudd/fraudd/core/scoring/scoringtest"
)

func everyPart() *scoring.Model {
	return &scoring.Model{
		Schema:      scoring.Schema{Inputs: []scoring.Input{{Name: "x"}}, Classes: fraud.TwoClasses()},
		Tensors:     []fraud.Tensor{{Name: "b", Floats: []float32{1}}, {Name: "a", Bytes: []byte{2}}},
		Rules:       &rule.Book{Alpha: 0.5, Rules: []rule.Rule{{Confidence: 1, Conditions: []rule.Condition{{Input: "x", Cut: 3}}}}},
		Calibration: scoring.Calibration{{Slope: 1}},
		Routing:     &scoring.Routing{Gates: []scoring.Gate{{Below: 0.25}}},
	}
}

// Released ensembles hold digests, so this value may never change.
func TestADigestIsTheSameInEveryRelease(t *testing.T) {
	if got := everyPart().Digest(); got != "sha256:c45a132ce31eeb610f5e8e2f5c396b57000b8b1f386f702092b7ba7ff3b98b49" {
		t.Error(got)
	}
}

func TestADigestCoversAllThatShapesAScore(t *testing.T) {
	for part, change := range map[string]func(*scoring.Model){
		"input":       func(m *scoring.Model) { m.Inputs[0].Vocabulary = []string{"a"} },
		"tensor":      func(m *scoring.Model) { m.Tensors[0].Floats[0]++ },
		"rule":        func(m *scoring.Model) { m.Rules.Rules[0].Conditions[0].Cut++ },
		"calibration": func(m *scoring.Model) { m.Calibration[0].Intercept++ },
		"gate":        func(m *scoring.Model) { m.Routing.Gates[0].Below++ },
	} {
		model := everyPart()
		if change(model); model.Digest() == everyPart().Digest() {
			t.Errorf("another %s gives the same digest", part)
		}
	}
	port := &scoringtest.Sum{Schema: everyPart().Schema}
	a, b := scoring.NewUntrained("x", port, []byte("a"), []byte("a")), scoring.NewUntrained("x", port, []byte("b"), []byte("b"))
	if a.Digest == b.Digest || a.Settings == b.Settings {
		t.Error("another foreign model, or other settings, give the same digest")
	}
}
