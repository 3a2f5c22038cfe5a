package feature_test

import (
	"testing"

	"github.com/fraudd/fraudd/core/feature"
	"github.com/fraudd/fraudd/core/fuzztest"
)

// An engine that takes a checkpoint goes on to take payments, and to save one that it can read.
func FuzzCheckpoint(f *testing.F) {
	set := setOf(f, ageOnDevice, 0, "age", "recent")
	engine := feature.NewEngine(set)
	pay(engine, set, onDevice(0))
	saved, err := engine.Checkpoint().Marshal()
	if err != nil {
		f.Fatal(err)
	}
	f.Add(saved)
	f.Fuzz(func(t *testing.T, saved []byte) {
		fuzztest.Budget(t, 32<<20+1000*len(saved)) // gob believes a length up to 10 MiB
		engine := feature.NewEngine(set)
		if _, err := engine.Restore(saved, monday.Add(week)); err != nil {
			return
		}
		pay(engine, set, onDevice(week))
		again, err := engine.Checkpoint().Marshal()
		if err == nil {
			_, err = feature.NewEngine(set).Restore(again, monday.Add(week))
		}
		if err != nil {
			t.Error(err)
		}
	})
}
