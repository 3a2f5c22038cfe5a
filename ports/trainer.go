package ports

import (
	"context"

	"github.com/fraudd/fraudd/core/fraud"
)

// Trainer learns scorers from examples. It is safe for concurrent use.
type Trainer interface {
	// Train fits a model to the job, and calls report, from one goroutine at a
	// time, as it goes. The same job gives the same bits. The fit has the job's
	// layout and holds only finite numbers. It returns ctx's error once ctx is done.
	Train(ctx context.Context, job fraud.Job, report func(fraud.Progress)) (fraud.Fit, error)

	// Load returns a scorer for a fit that Train gave, now or in an earlier run.
	// It refuses a fit that it cannot use. The scorer outlives ctx, and the caller
	// closes it.
	Load(ctx context.Context, fit fraud.Fit) (Scorer, error)
}
