package main

import (
	"math"
	"testing"

	"github.com/fraudd/fraudd/plugins/sdk"
	"github.com/fraudd/fraudd/plugins/sdk/sdktest"
)

func fresh() sdk.Scorer { return &limit{Input: "amount", Max: 500} }

func TestContract(t *testing.T) { sdktest.Run(t, fresh) }

func TestScores(t *testing.T) {
	for _, tc := range []struct{ amount, want float32 }{{250, 0.5}, {9000, 1}, {-20, 0}, {float32(math.NaN()), 0.25}} {
		if got := sdktest.Fraud(t, fresh(), tc.amount); got != tc.want {
			t.Errorf("an amount of %v scores %v, want %v", tc.amount, got, tc.want)
		}
	}
}
