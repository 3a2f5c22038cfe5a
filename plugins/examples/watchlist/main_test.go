package main

import (
	"testing"

	"github.com/fraudd/fraudd/plugins/sdk"
	"github.com/fraudd/fraudd/plugins/sdk/sdktest"
)

func fresh() sdk.Scorer { return &watchlist{Merchants: map[string]float32{"m-17": 0.5}, Large: 100} }

func TestContract(t *testing.T) { sdktest.Run(t, fresh) }

func TestTheSignsAddUp(t *testing.T) {
	rows := sdk.Rows{N: 2, Numbers: []float32{100, 100}, Width: 1, Texts: []string{"m-1", "m-17"}, TextWidth: 1}
	out := sdk.Scores{P: make([]float32, 4), Classes: 2}
	if err := fresh().Score(t.Context(), rows, out); err != nil || out.Fraud(0) != 0.5 || out.Fraud(1) != 0.75 {
		t.Errorf("got %v, %v", out.P, err)
	}
}
