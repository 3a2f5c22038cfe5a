package ports

import (
	"context"
	"errors"

	"github.com/fraudd/fraudd/core/fraud"
)

// Seats is the most daemons that can share a store.
const Seats = 1024

// SharedStore is a [Store] that several daemons write to at once. They do so through its
// journal, and Save is only for a store that none of them has open.
type SharedStore interface {
	Store
	Journal
}

// Journal changes records so that no two writers can undo each other's work, and tells each
// writer what all have added to history. A record and its event are saved together or not at all.
// What it reports as saved is durable. After an error, any of the records may yet be saved.
type Journal interface {
	// Claim saves each of some records, which have no outcome or labels, unless its id is taken.
	Claim(ctx context.Context, records []*fraud.Record) (saved []bool, err error)

	// Amend saves each change, if the stored record has the same position and is still at the
	// revision that was changed. An outcome without evidence keeps any that is stored.
	Amend(ctx context.Context, changes []fraud.Change) (saved []bool, err error)

	// Follow returns a feed that has every event which a Scan begun from now on might miss.
	Follow(ctx context.Context) (Feed, error)

	// Seat is a number below [Seats] that no other writer has just now.
	Seat() int
}

// Feed gives the events of a [Journal], the reader's own included. It has one reader at a time.
type Feed interface {
	// Next returns the events that it has not returned before, without waiting for any. Those are
	// at least all that Find or Scan could see before the call. One payment's are in order.
	//
	// After an error no event has been used up, unless that is [ErrGap], which is for good.
	Next(ctx context.Context) ([]fraud.Event, error)

	// Close frees the feed.
	Close()
}

// ErrGap says that the events which a feed gave no longer add up to what is stored, since its
// reader fell too far behind or the store lost some.
var ErrGap = errors.New("the history in memory is out of step with the store")
