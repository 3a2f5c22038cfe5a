package valkeystore

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"

	"github.com/fraudd/fraudd/ports"
)

// BeginRestore gives an empty store another card key, and keeps it from being opened for anything
// else until EndRestore. It deletes what an unfinished restore has left. No other call may be in flight.
func (s *Store) BeginRestore(ctx context.Context, cardKey []byte) error {
	if s.stage != restoring {
		for _, from := range s.shards {
			if records, err := s.readPage(ctx, from, ports.Scope{}, 1); err != nil {
				return err
			} else if len(records) > 0 {
				return errors.New("it already holds payments; restore into an empty Valkey, or under another prefix")
			}
		}
	}
	s.stopWatching()
	defer s.startWatching()
	// Under a new id, a daemon that was cut off cannot come back with the old key.
	id := rand.Text()
	if err := s.run(ctx, s.onMeta(changeMeta, "stage", restoring, "store", id, "card_key", hex.EncodeToString(cardKey))); err != nil {
		return err
	}
	s.id, s.stage, s.cardKey = id, restoring, cardKey
	return s.run(ctx, s.onShards(foundShard, randomMark(), flag(true))...)
}

// EndRestore declares the store whole.
func (s *Store) EndRestore(ctx context.Context) error {
	if err := s.run(ctx, s.onShards(checkShard)...); err != nil {
		return err
	}
	return s.run(ctx, s.onMeta(changeMeta, "stage", whole))
}
