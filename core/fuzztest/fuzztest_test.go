package fuzztest_test

import (
	"runtime"
	"testing"

	"github.com/fraudd/fraudd/core/fuzztest"
)

// watched is a test that ends when it is told to, and notes a failure.
type watched struct {
	testing.TB
	end    func()
	failed bool
}

func (w *watched) Cleanup(end func())    { w.end = end }
func (w *watched) Errorf(string, ...any) { w.failed = true }

func TestOnlyAnOverdrawnBudgetFails(t *testing.T) {
	for size, fails := range map[int]bool{1 << 20: false, 8 << 20: true} {
		w := &watched{TB: t}
		fuzztest.Budget(w, 4<<20)
		runtime.KeepAlive(make([]byte, size))
		if w.end(); w.failed != fails {
			t.Errorf("allocating %d bytes: failed is %t", size, w.failed)
		}
	}
}
