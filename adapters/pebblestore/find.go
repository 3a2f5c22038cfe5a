package pebblestore

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/fraudd/fraudd/adapters/internal/codec"
	"github.com/fraudd/fraudd/core/fraud"
)

// Find may return a record whose Save has not yet returned.
func (s *Store) Find(ctx context.Context, ids []string) ([]*fraud.Record, error) {
	type request struct {
		id    string
		index int
	}
	requests := make([]request, len(ids))
	for i, id := range ids {
		requests[i] = request{id, i}
	}
	// In order, so that each file is entered once.
	slices.SortFunc(requests, func(a, b request) int { return cmp.Compare(a.id, b.id) })

	records := make([]*fraud.Record, len(ids))
	err := s.call(ctx, func() error {
		// Most ids are new, and Get would not ask the filters of the last and largest level.
		it, err := s.db.NewIter(&pebble.IterOptions{UseL6Filters: true})
		if err != nil {
			return err
		}
		var key []byte
		for _, r := range requests {
			if key = idKey(key, r.id); it.SeekPrefixGE(key) {
				records[r.index], err = s.recordAt(it, positionOf(it.Value()))
			}
			// The next seek would clear the iterator's error.
			if err = cmp.Or(it.Error(), err); err != nil {
				err = fmt.Errorf("reading payment %q: %w", r.id, err)
				break
			}
		}
		return cmp.Or(err, it.Close())
	})
	if err != nil {
		return nil, err
	}
	return records, nil
}

// recordAt reads a record with its evidence.
func (s *Store) recordAt(it *pebble.Iterator, p fraud.Position) (*fraud.Record, error) {
	if !it.SeekPrefixGE(recordKey(nil, p)) {
		return nil, errors.New("the store has its id but not its record")
	}
	r, err := codec.DecodeRecord(p, it.Value())
	if err != nil || r.Outcome == nil || !it.SeekPrefixGE(evidenceKey(nil, p)) {
		return r, err
	}
	r.Outcome.Evidence, err = s.editions.DecodeEvidence(it.Value(), s.loadEdition)
	return r, err
}

// get returns a copy of a key's value, or nil if it has none.
func (s *Store) get(key string) ([]byte, error) {
	value, closer, err := s.db.Get([]byte(key))
	if errors.Is(err, pebble.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer closer.Close()
	return bytes.Clone(value), nil
}
