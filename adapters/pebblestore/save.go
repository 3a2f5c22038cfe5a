package pebblestore

import (
	"context"
	"errors"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"github.com/fraudd/fraudd/adapters/internal/codec"
	"github.com/fraudd/fraudd/core/fraud"
)

// patiencePerByte gives a large commit more time.
const patiencePerByte = 2 * time.Microsecond

// Save commits the records as one batch. Concurrent calls share a sync.
func (s *Store) Save(ctx context.Context, records []*fraud.Record) error {
	if err := s.usable(); err != nil {
		return err
	} else if s.queue == nil {
		return pebble.ErrReadOnly
	}
	batch := s.db.NewBatch()
	var (
		enc           codec.Encoder
		key, position []byte
		requeued      []fraud.Position
	)
	for _, r := range records {
		value, err := enc.Record(r)
		if err != nil {
			return err
		}
		p := r.Position()
		position = codec.AppendPosition(position[:0], p)
		key = recordKey(key, p)
		put(batch, key, value)
		key = idKey(key, r.ID)
		put(batch, key, position)
		key = accountKey(key, r.Account, p)
		put(batch, key, nil)
		if r.IsOpenReview() {
			putReview(batch, r)
			requeued = append(requeued, p)
		} else if s.queue.has(p) {
			drop(batch, reviewKey(key, p))
			requeued = append(requeued, p)
		}
		if r.Outcome == nil || r.Outcome.Evidence == nil {
			continue
		}
		edition, err := s.saveEdition(ctx, r.Outcome.Evidence.Edition)
		if err != nil {
			return err
		}
		if value, err = enc.Evidence(r.Outcome.Evidence, edition); err != nil {
			return err
		}
		key = evidenceKey(key, p)
		put(batch, key, value)
	}
	// Pebble compacts level 0 where files overlap. These keys make those of records, evidence
	// and reviews do so. Else they would pile up there, until every flush forced a compaction.
	put(batch, recordKey(key, codec.EndOfTime), nil)
	put(batch, evidenceKey(key, codec.EndOfTime), nil)
	if requeued != nil {
		put(batch, reviewKey(key, codec.EndOfTime), nil)
	}
	return s.commit(ctx, batch, s.space.reserve, func() error { return s.requeue(requeued) })
}

func (s *Store) set(ctx context.Context, key, value []byte) error {
	batch := s.db.NewBatch()
	put(batch, key, value)
	return s.commit(ctx, batch, 0, nil)
}

// commit makes a batch durable and closes it, unless less than reserve is free. What follows
// from it, if anything, is done even if the caller has stopped waiting.
func (s *Store) commit(ctx context.Context, batch *pebble.Batch, reserve uint64, then func() error) error {
	return s.callWithin(ctx, patience+time.Duration(batch.Len())*patiencePerByte, func() error {
		s.space.measure()
		err := s.space.need(max(reserve, reserve/2+s.space.cost(batch.Len())))
		if err == nil {
			err = batch.Commit(pebble.Sync)
		}
		if err == nil && then != nil {
			err = then()
		}
		return errors.Join(err, batch.Close())
	})
}

// Only a batch with an index can fail to take a change, and the store makes none.

func put(batch *pebble.Batch, key, value []byte) { _ = batch.Set(key, value, nil) }
func drop(batch *pebble.Batch, key []byte)       { _ = batch.Delete(key, nil) }
