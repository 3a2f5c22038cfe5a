package ports

import (
	"context"
	"iter"
	"time"

	"github.com/fraudd/fraudd/core/fraud"
)

// Store keeps payments with their decisions and labels. It is safe for concurrent use, but
// its caller never writes one id twice at once. Records come back equal to the bit, with
// their times in UTC, and share no memory with any other but for their editions.
type Store interface {
	// Save adds records, or replaces those with the same ids, which then have the same
	// position and account. An outcome without evidence keeps any that is stored.
	//
	// If it returns nil, they survive a crash or a power cut. After an error any of them may yet
	// be saved, each whole. Unless the store is shared, that is over once Ready returns nil again.
	Save(ctx context.Context, records []*fraud.Record) error

	// Find returns the record of each id with its evidence, or nil where there is none.
	Find(ctx context.Context, ids []string) ([]*fraud.Record, error)

	// Scan yields records by position, without their evidence. Each that is there from its start
	// to its end comes once, as it was at some moment in between. It stops at the first error.
	Scan(ctx context.Context, scope Scope) iter.Seq2[*fraud.Record, error]

	// Reviews returns the first of the open reviews in scope, by rank. It bounds its work, so a short
	// page need not be the last. It has seen every Save and Forget that returned before it was called.
	Reviews(ctx context.Context, scope ReviewScope) (ReviewPage, error)

	// Forget deletes all that is kept of the payments before a time.
	Forget(ctx context.Context, before time.Time) error

	// SaveCheckpoint durably replaces the one value that Checkpoint returns, which is empty at first.
	SaveCheckpoint(ctx context.Context, checkpoint []byte) error
	Checkpoint(ctx context.Context) ([]byte, error)

	// Ready returns nil if Save is expected to work now, and else the reason. It does not block.
	Ready() error

	// Close waits for calls in flight, for a bounded time. All fail from then on. It may be called again.
	Close() error
}

// Scope chooses the records of a scan. Its zero value is all of them, oldest first.
type Scope struct {
	// From and Until bound the payments' times, of which Until is left out. A zero end is open.
	From, Until time.Time
	// Account is "" for all.
	Account     string
	NewestFirst bool
	// After is nil, or the position to resume beyond, in the direction of the scan.
	After *fraud.Position
}

// ReviewScope chooses open reviews. Any field but Limit may be zero, to choose all.
type ReviewScope struct {
	Account, Merchant, Rule string
	// MinAmount is compared with an amount without its sign.
	MinAmount float64
	// From and Until are as those of a [Scope].
	From, Until time.Time
	// After is the rank to resume beyond.
	After *fraud.Rank
	Limit int
}

// ReviewPage is a part of the review queue.
type ReviewPage struct {
	// Records have no evidence.
	Records []*fraud.Record
	// Open counts all open reviews, in scope or not.
	Open int
	// Next is the After of the next page, or nil if there are no more.
	Next *fraud.Rank
}
