package pebblestore

import (
	"context"
	"errors"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/ports"
)

// forgetBatch is small enough not to hold up the commits of decisions.
const forgetBatch = 512

// Forget deletes oldest first, in batches that each leave every record whole or gone, and
// then gives the space back. It may draw on the reserve.
func (s *Store) Forget(ctx context.Context, before time.Time) error {
	// Of two at once, the slower might delete an id that has been used anew.
	select {
	case s.forgetting <- struct{}{}:
		defer func() { <-s.forgetting }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if before.IsZero() {
		return s.usable() // As the end of a scope, it would mean all.
	}
	deleted := 0
	defer func() {
		if deleted > 0 {
			s.log.Info("deleted the payments that are past the retention", "payments", deleted, "before", before.UTC().Format(time.RFC3339))
		}
	}()
	for scope := (ports.Scope{Until: before}); ; {
		var page []*fraud.Record
		if err := s.call(ctx, func() (err error) { page, err = readPage(s.db, scope, forgetBatch); return err }); err != nil {
			return err
		}
		if len(page) > 0 {
			if err := s.commit(ctx, s.deletions(page), 0, func() error { return s.requeue(s.queued(page)) }); err != nil {
				return err
			}
			deleted += len(page)
			scope.After = new(page[len(page)-1].Position())
		}
		last := len(page) < forgetBatch
		// Deletions take room of their own until they are compacted.
		if scope.After != nil && (last || s.space.need(s.space.reserve/2) != nil) {
			if err := s.compactThrough(ctx, *scope.After); err != nil {
				return err
			}
		}
		if last {
			return nil
		}
	}
}

// deletions names each key. A range would also take a record that was saved meanwhile, and
// leave its id behind.
func (s *Store) deletions(records []*fraud.Record) *pebble.Batch {
	batch := s.db.NewBatch()
	key := make([]byte, 0, 256)
	for _, r := range records {
		p := r.Position()
		drop(batch, recordKey(key, p))
		drop(batch, evidenceKey(key, p))
		drop(batch, reviewKey(key, p))
		drop(batch, idKey(key, r.ID))
		drop(batch, accountKey(key, r.Account, p))
	}
	return batch
}

// queued returns the positions of those records that the queue has.
func (s *Store) queued(records []*fraud.Record) (positions []fraud.Position) {
	for _, r := range records {
		if p := r.Position(); s.queue.has(p) {
			positions = append(positions, p)
		}
	}
	return positions
}

// compactThrough frees the space of deleted records, evidence and reviews. That of their ids and
// accounts is spread over all files, and is freed as Pebble comes to those.
func (s *Store) compactThrough(ctx context.Context, last fraud.Position) error {
	return s.call(ctx, func() error {
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		defer context.AfterFunc(s.closing, stop)()
		defer s.space.measure()
		return errors.Join(
			s.db.Compact(ctx, []byte{evidenceTable}, evidenceKey(nil, last), false),
			s.db.Compact(ctx, []byte{reviewTable}, reviewKey(nil, last), false),
			s.db.Compact(ctx, []byte{recordTable}, recordKey(nil, last), false),
		)
	})
}
