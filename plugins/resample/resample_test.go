package resample_test

import (
	"strings"
	"testing"

	"github.com/fraudd/fraudd/plugins/resample"
	"github.com/fraudd/fraudd/plugins/sdk"
	"github.com/fraudd/fraudd/plugins/sdk/sdktest"
)

func TestRandomKeepsTheContract(t *testing.T) {
	sdktest.RunAugmenter(t, func() sdk.Augmenter { return new(resample.Random) })
}

func TestSMOTEKeepsTheContract(t *testing.T) {
	sdktest.RunAugmenter(t, func() sdk.Augmenter { return resample.NewSMOTE() })
}

// pairs has two frauds at y = 0 and two at y = 1. In raw units, x would make each
// nearest to one of the other pair.
var pairs = sdk.Order{
	Columns: []string{"x", "y"}, Count: 200, Seed: 1,
	Frauds: sdk.Rows{N: 4, Width: 2, Numbers: []float32{0, 0, 100, 0, 60, 1, 160, 1}},
}

func TestSMOTEStaysBetweenNeighbours(t *testing.T) {
	made, err := (&resample.SMOTE{Neighbours: 1}).Augment(t.Context(), pairs, nil)
	if err != nil {
		t.Fatal(err)
	}
	for i := range made.N {
		if x, y := made.At(i, 0), made.At(i, 1); y != 0 && y != 1 || x <= 60*y || x >= 100+60*y {
			t.Fatalf("(%v, %v) is not strictly between two neighbours", x, y)
		}
	}
}

func TestSMOTENeedsEnoughNeighbours(t *testing.T) {
	_, err := resample.NewSMOTE().Augment(t.Context(), pairs, nil)
	if err == nil || !strings.Contains(err.Error(), "set neighbours to at most 3") {
		t.Errorf("got %v", err)
	}
}
