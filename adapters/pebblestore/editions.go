package pebblestore

import (
	"bytes"
	"context"

	"github.com/fraudd/fraudd/adapters/internal/codec"
	"github.com/fraudd/fraudd/core/fraud"
)

// saveEdition makes an edition durable, the first time that it is given. It returns nil for none.
func (s *Store) saveEdition(ctx context.Context, edition *fraud.Edition) (*codec.Edition, error) {
	encoded, err := s.editions.Encode(edition)
	if encoded == nil {
		return nil, err
	}
	if _, saved := s.savedEditions.Load(encoded.ID); !saved {
		if err := s.set(ctx, editionKey(encoded.ID), encoded.Value); err != nil {
			return nil, err
		}
		s.savedEditions.Store(encoded.ID, nil)
	}
	return encoded, nil
}

func (s *Store) loadEdition(id uint64) ([]byte, error) {
	value, closer, err := s.db.Get(editionKey(id))
	if err != nil {
		return nil, err
	}
	defer closer.Close()
	return bytes.Clone(value), nil
}
