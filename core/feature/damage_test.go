package feature_test

import (
	"bytes"
	"testing"

	"github.com/fraudd/fraudd/core/feature"
	"github.com/fraudd/fraudd/core/fuzztest"
)

func TestAFalseCountOfWindowsIsGivenNoRoom(t *testing.T) {
	saved, err := (&feature.Checkpoint{Runs: map[string][]byte{"window": nil}}).Marshal()
	if err != nil {
		t.Fatal(err)
	}
	damaged := bytes.Replace(saved, []byte("\x01\x06win"), []byte("\xfc\x00\x40\x00\x00"), 1) // 2²² for 1
	fuzztest.Budget(t, 1<<20)
	if _, err := feature.Covers(damaged, monday); err == nil {
		t.Error("the checkpoint was read")
	}
}
