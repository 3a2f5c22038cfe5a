// Package fuzztest holds parsers to a budget of memory, in fuzz targets and tests.
package fuzztest

import (
	"runtime/metrics"
	"testing"
)

// Budget fails the test if the process allocates more than so many bytes between now and
// the test's end, freed or not. Tests that run in parallel would be counted too. Small
// objects are counted by the batch, so a budget should be a mebibyte at least.
func Budget(t testing.TB, bytes int) {
	t.Helper()
	before := allocated()
	t.Cleanup(func() {
		if spent := allocated() - before; spent > bytes {
			t.Errorf("%d bytes were allocated, and the budget is %d", spent, bytes)
		}
	})
}

// allocated does not stop the world, as runtime.ReadMemStats would for every input.
func allocated() int {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return int(sample[0].Value.Uint64())
}
