package pebblestore

import (
	"cmp"
	"errors"
	"sync"

	"github.com/RaduBerinde/btreemap"
	"github.com/cockroachdb/pebble/v2"

	"github.com/fraudd/fraudd/adapters/internal/codec"
	"github.com/fraudd/fraudd/core/fraud"
)

// A queue is the table of open reviews again, in memory and by rank. Reviewers delete at the head,
// so on disk each page would first have to step over all that they had done since a compaction.
type queue struct {
	mu     sync.Mutex
	ranked *ranking
	losses map[fraud.Position]float64
}

type ranking = btreemap.BTreeMap[codec.Review, struct{}]

func loadQueue(db *pebble.DB) (_ *queue, err error) {
	const degree = 32
	q := &queue{
		ranked: btreemap.New[codec.Review, struct{}](degree, func(a, b codec.Review) int { return a.Compare(b.Rank) }),
		losses: make(map[fraud.Position]float64),
	}
	it, err := db.NewIter(&pebble.IterOptions{LowerBound: []byte{reviewTable}, UpperBound: reviewKey(nil, codec.EndOfTime)})
	if err != nil {
		return nil, err
	}
	for ok := it.First(); ok && err == nil; ok = it.Next() {
		err = q.add(it.Value())
	}
	return q, cmp.Or(err, it.Close())
}

func (q *queue) add(value []byte) error {
	review, err := codec.DecodeReview(value)
	if err == nil {
		q.ranked.ReplaceOrInsert(review, struct{}{})
		q.losses[review.Position] = review.Loss
	}
	return err
}

func (q *queue) has(p fraud.Position) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	_, ok := q.losses[p]
	return ok
}

// refresh follows a commit. It reads what is stored, since a Save and a Forget of one payment may
// come here in another order than they were committed in.
func (q *queue) refresh(db *pebble.DB, p fraud.Position) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if loss, ok := q.losses[p]; ok {
		q.ranked.Delete(codec.Review{Rank: fraud.Rank{Loss: loss, Position: p}})
		delete(q.losses, p)
	}
	value, closer, err := db.Get(reviewKey(nil, p))
	if errors.Is(err, pebble.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	defer closer.Close()
	return q.add(value)
}

// snapshot is a copy on write, so that a long search holds up no decision.
func (q *queue) snapshot() *ranking {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.ranked.Clone()
}
