package rulelearner_test

import (
	"testing"

	"github.com/fraudd/fraudd/plugins/rulelearner"
	"github.com/fraudd/fraudd/plugins/sdk"
	"github.com/fraudd/fraudd/plugins/sdk/sdktest"
)

// brief returns the rule learner, set to train for a moment.
func brief() *rulelearner.Hybrid {
	h := rulelearner.New()
	h.Epochs, h.BatchSize = 30, 64
	return h
}

func briefMLP() *rulelearner.MLP { return &rulelearner.MLP{Network: brief().Network} }

func TestContract(t *testing.T) {
	t.Run(rulelearner.Name, func(t *testing.T) { sdktest.Run(t, func() sdk.Scorer { return brief() }) })
	t.Run(rulelearner.MLPName, func(t *testing.T) { sdktest.Run(t, func() sdk.Scorer { return briefMLP() }) })
}
