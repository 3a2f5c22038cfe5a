package kestrel_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/internal/classifier"
	"github.com/fraudd/fraudd/plugins/internal/classifier/classifiertest"
	"github.com/fraudd/fraudd/plugins/kestrel"
	"github.com/fraudd/fraudd/plugins/sdk"
	"github.com/fraudd/fraudd/plugins/sdk/sdktest"
)

func TestContract(t *testing.T) {
	sdktest.Run(t, func() sdk.Scorer { return kestrel.New() })
}

// brief returns the plugin, set to train for a moment.
func brief() *kestrel.Net {
	net := kestrel.New()
	net.Epochs, net.BatchSize = 20, 32
	return net
}

func load(tb testing.TB, fit sdk.Fit) *kestrel.Net {
	tb.Helper()
	net := kestrel.New()
	if err := net.Load(fit); err != nil {
		tb.Fatal(err)
	}
	return net
}

func TestClassifier(t *testing.T) {
	net := brief()
	classifiertest.Run(t, net, &net.Recipe)
}

func TestScoreRefusesWhatItCannotScore(t *testing.T) {
	loaded := load(t, classifiertest.Train(t, brief(), classifiertest.Clusters(30, 4, 3)))
	for want, err := range map[string]error{
		"no model is loaded": kestrel.New().Score(t.Context(), fraud.NewRows(1, 4, 0), fraud.NewScores(1, 3)),
		"not 5 and 3":        loaded.Score(t.Context(), fraud.NewRows(1, 5, 0), fraud.NewScores(1, 3)),
		"not 4 and 2":        loaded.Score(t.Context(), fraud.NewRows(1, 4, 0), fraud.NewScores(1, 2)),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestValidateNamesEveryBadSetting(t *testing.T) {
	if problems := kestrel.New().Validate(); problems != nil {
		t.Errorf("the defaults: %v", problems)
	}
	bad := kestrel.Settings{Hidden: []int{8, 0, 1 << 20}, Recipe: classifier.Recipe{Epochs: -1, WeightDecay: -1, InputNoise: -1, InputDropout: 1}}
	var got []string
	for _, problem := range bad.Validate() {
		got = append(got, problem.Path)
	}
	want := []string{"hidden.1", "hidden.2", "epochs", "batch_size", "learning_rate", "weight_decay", "input_noise", "input_dropout"}
	if !slices.Equal(got, want) {
		t.Errorf("got objections to %q, want %q", got, want)
	}
}
