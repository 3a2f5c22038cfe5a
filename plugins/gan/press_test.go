package gan

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/fraudd/fraudd/plugins/sdk"
)

func TestSnapshotsDoNotChangeTheRowsThatAreMade(t *testing.T) {
	g, order := New(), sdk.Order{Frauds: smallGame().frauds, Count: 50, Seed: 3}
	g.Hidden, g.Steps, g.BatchSize = []int{8}, 1600, 8
	watched, err := g.Augment(t.Context(), order, func(sdk.Progress) {})
	if err != nil {
		t.Fatal(err)
	}

	random := rand.New(rand.NewPCG(order.Seed, 0))
	frauds, units := standardise(order.Frauds, g.Marginals)
	unwatched := newTrainer(g.Settings, frauds, random)
	if _, err := unwatched.play(t.Context(), g.Steps); err != nil {
		t.Fatal(err)
	}
	if want := newPress(unwatched.generator(), units).print(order.Count, random); !slices.Equal(watched.Numbers, want.Numbers) {
		t.Error("the rows differ from those of a game with no snapshots")
	}
}
