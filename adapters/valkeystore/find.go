package valkeystore

import (
	"cmp"
	"context"
	"fmt"

	"github.com/valkey-io/valkey-go"

	"github.com/fraudd/fraudd/core/fraud"
)

// Find makes one round trip, and another for each edition that it has not met.
func (s *Store) Find(ctx context.Context, ids []string) ([]*fraud.Record, error) {
	portions := s.portions(len(ids), func(i int) string { return ids[i] })
	calls := make([]*call, len(portions))
	for k, portion := range portions {
		calls[k] = &call{script: findRecords, keys: portion.shard, args: make([]string, len(portion.indices))}
		for j, i := range portion.indices {
			calls[k].args[j] = ids[i]
		}
	}
	if err := s.run(ctx, calls...); err != nil {
		return nil, err
	}
	records := make([]*fraud.Record, len(ids))
	for k, portion := range portions {
		lists, err := calls[k].reply.ToArray()
		if err != nil {
			return nil, s.named(err)
		}
		values, valuesErr := lists[0].ToArray()
		evidence, evidenceErr := lists[1].ToArray()
		if err := cmp.Or(valuesErr, evidenceErr); err != nil {
			return nil, s.named(err)
		}
		for j, i := range portion.indices {
			if records[i], err = s.assemble(ctx, portion.shard, &values[j], &evidence[j]); err != nil {
				return nil, fmt.Errorf("reading payment %q: %w", ids[i], err)
			}
		}
	}
	return records, nil
}

func (s *Store) assemble(ctx context.Context, from shard, value, evidence *valkey.ValkeyMessage) (*fraud.Record, error) {
	if value.IsNil() {
		return nil, nil
	}
	r, err := decodeValue(value)
	if err != nil || r.Outcome == nil || evidence.IsNil() {
		return r, err
	}
	encoded, err := evidence.AsBytes()
	if err != nil {
		return nil, err
	}
	r.Outcome.Evidence, err = s.editions.DecodeEvidence(encoded, func(id uint64) ([]byte, error) {
		c := &call{script: findEdition, keys: from, args: []string{editionField(id)}}
		if err := s.run(ctx, c); err != nil {
			return nil, err
		}
		return c.reply.AsBytes()
	})
	return r, err
}
