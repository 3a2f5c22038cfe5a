package training

import (
	"context"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/fraudd/fraudd/core/fraud"
)

// Tracker returns the way to say how much of one more piece of some work is done.
type Tracker func() (advance func(share float64))

// AddUp tracks so many pieces of work, which may overlap, as one. It calls progress
// from one goroutine at a time.
func AddUp(pieces int, progress func(share float64)) Tracker {
	var mu sync.Mutex
	var total float64
	return func() func(float64) {
		var done float64
		return func(share float64) {
			mu.Lock()
			defer mu.Unlock()
			if share > done {
				total, done = total+share-done, share
				progress(min(total/float64(pieces), 1))
			}
		}
	}
}

// sideBySide does n tasks on all cores, and adds up their progress. Each stands
// alone, so their results do not depend on how many cores there are.
func sideBySide(ctx context.Context, n int, progress func(float64), task func(ctx context.Context, i int, report func(fraud.Progress)) error) error {
	track := AddUp(n, progress)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range n {
		advance := track()
		group.Go(func() error {
			err := task(ctx, i, func(step fraud.Progress) { advance(step.Share()) })
			if err == nil {
				advance(1)
			}
			return err
		})
	}
	return group.Wait()
}
