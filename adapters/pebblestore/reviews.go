package pebblestore

import (
	"context"
	"errors"

	"github.com/RaduBerinde/btreemap"
	"github.com/cockroachdb/pebble/v2"

	"github.com/fraudd/fraudd/adapters/internal/codec"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/ports"
)

// mostExamined bounds the work on one page.
const mostExamined = 1_000_000

// Reviews searches in memory, and reads only the records of the page.
func (s *Store) Reviews(ctx context.Context, scope ports.ReviewScope) (ports.ReviewPage, error) {
	var page ports.ReviewPage
	if s.queue == nil {
		return page, pebble.ErrReadOnly
	}
	err := s.call(ctx, func() error {
		ranked, sieve, start := s.queue.snapshot(), codec.NewSieve(scope, mostExamined), btreemap.Min[codec.Review]()
		if scope.After != nil {
			start = btreemap.GT(codec.Review{Rank: *scope.After})
		}
		var records []*fraud.Record
		for review := range ranked.Ascend(start, btreemap.Max[codec.Review]()) {
			if taken, more := sieve.Offer(&review); !more {
				break
			} else if !taken {
				continue
			}
			r, err := readRecord(s.db, review.Position)
			if err != nil && !errors.Is(err, pebble.ErrNotFound) {
				return err
			}
			records = append(records, r)
		}
		page = sieve.Page(records, ranked.Len())
		return nil
	})
	if err != nil {
		return ports.ReviewPage{}, err
	}
	return page, nil
}

func putReview(batch *pebble.Batch, r *fraud.Record) {
	put(batch, reviewKey(nil, r.Position()), codec.AppendReview(nil, codec.ReviewOf(r)))
}

// requeue breaks the store rather than go on with a queue that is not the one on disk.
func (s *Store) requeue(positions []fraud.Position) error {
	for _, p := range positions {
		if err := s.queue.refresh(s.db, p); err != nil {
			s.fail(err)
			return err
		}
	}
	return nil
}
