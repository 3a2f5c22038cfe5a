package sdktest

import (
	"testing"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/sdk"
)

// Fraud returns the probability of fraud that a scorer of two classes gives one row
// of numbers. It ends the test if there is none.
func Fraud(t *testing.T, s sdk.Scorer, numbers ...float32) float32 {
	t.Helper()
	out := fraud.NewScores(1, len(fraud.TwoClasses()))
	err := s.Score(t.Context(), sdk.Rows{N: 1, Numbers: numbers, Width: len(numbers)}, out)
	if err == nil {
		err = out.Check()
	}
	if err != nil {
		t.Fatalf("scoring %v: %v", numbers, err)
	}
	return out.Fraud(0)
}
