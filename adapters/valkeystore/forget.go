package valkeystore

import (
	"context"
	"time"

	"github.com/fraudd/fraudd/adapters/internal/codec"
	"github.com/fraudd/fraudd/ports"
)

// Forget deletes a few at a time, and also works when memory has run out. Events go by their own age.
func (s *Store) Forget(ctx context.Context, before time.Time) error {
	if before.IsZero() {
		return s.reachable() // As the end of a scope, it would mean all.
	}
	var deleted int64
	defer func() {
		if deleted > 0 {
			s.Logger.Info("deleted the payments that are past the retention", "payments", deleted, "before", before.UTC().Format(time.RFC3339))
		}
	}()
	for _, from := range s.shards {
		for scope := (ports.Scope{Until: before}); ; {
			records, err := s.readPage(ctx, from, scope, mostPerCall)
			if err != nil {
				return err
			} else if len(records) == 0 {
				break
			}
			c := &call{script: dropRecords, keys: from}
			for _, r := range records {
				c.args = append(c.args, r.ID, string(codec.AppendPosition(nil, r.Position())), string(codec.AppendAccount(nil, r.Account)))
			}
			if err := s.run(ctx, c); err != nil {
				return err
			}
			n, _ := c.reply.AsInt64() // which is only for the log
			deleted, scope.After = deleted+n, new(records[len(records)-1].Position())
		}
	}
	return nil
}
