// Package ports declares what fraudd's use cases need from the outside world.
// Each port has a contract suite in package porttest.
package ports

import (
	"context"

	"github.com/fraudd/fraudd/core/fraud"
)

// Scorer gives rows a probability for each class. It is safe for concurrent use.
type Scorer interface {
	// Layout names the columns that Score takes and gives. It never changes.
	Layout() fraud.Layout

	// Score fills out, which has room for exactly the given rows. A row's scores
	// depend on that row alone. It keeps neither argument after it returns.
	//
	// If it returns nil, out passes [fraud.Scores.Check]. After an error, out
	// means nothing. It returns ctx's error once ctx is done.
	Score(ctx context.Context, rows fraud.Rows, out fraud.Scores) error

	// Explain fills out, which has empty remarks for each row, with what the scorer
	// has to say of it, if anything. If it returns nil, each passes [fraud.Remarks.Check].
	Explain(ctx context.Context, rows fraud.Rows, out []fraud.Remarks) error

	// Ready returns nil if Score is expected to work now, and else the reason.
	// It does not block.
	Ready() error

	// Close lets calls in flight finish, for a bounded time, and frees the scorer.
	// Score and Ready fail from then on. It may be called again.
	Close() error
}

// Ensemble is a [Scorer] whose rows hold other scorers' scores, as [fraud.Chain.Layout] says.
type Ensemble interface {
	Scorer
	// Chain names those scorers. It never changes.
	Chain() fraud.Chain
}
