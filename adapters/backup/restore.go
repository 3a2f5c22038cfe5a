package backup

import (
	"context"

	"github.com/fraudd/fraudd/ports"
)

// Target is a store that nothing else has open.
type Target interface {
	ports.Store
	// BeginRestore refuses a store with payments, unless an unfinished restore left them, which it
	// deletes. The store takes the key, and can be opened only for a restore until EndRestore.
	BeginRestore(ctx context.Context, cardKey []byte) error
	EndRestore(ctx context.Context) error
}

// Restore fills a store with the rest of the backup, and returns the count of payments.
func (r *Reader) Restore(ctx context.Context, to Target) (payments int, _ error) {
	if err := to.BeginRestore(ctx, r.cardKey); err != nil {
		return 0, err
	}
	for !r.ended {
		records, err := r.batch()
		if err == nil {
			err = to.Save(ctx, records)
		}
		if err != nil {
			return 0, err
		}
		payments += len(records)
	}
	if err := to.SaveCheckpoint(ctx, r.checkpoint); err != nil {
		return 0, err
	}
	return payments, to.EndRestore(ctx)
}
