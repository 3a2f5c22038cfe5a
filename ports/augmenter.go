package ports

import (
	"context"

	"github.com/fraudd/fraudd/core/fraud"
)

// Augmenter makes new rows that resemble real frauds. It is safe for concurrent use.
type Augmenter interface {
	// Augment fills the order, and calls report, from one goroutine at a time, as it
	// goes. The same order gives the same bits. It returns ctx's error once ctx is done.
	//
	// The rows pass [fraud.Order.Check] and come in no particular order. They need
	// not be whole, positive or in range where the frauds are: the caller sees to that.
	Augment(ctx context.Context, order fraud.Order, report func(fraud.Progress)) (fraud.Rows, error)
}
