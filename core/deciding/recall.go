package deciding

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/fraudd/fraudd/core/feature"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/ports"
)

// recall makes a history from the checkpoint and the payments that windows can still see. The
// store may be written to meanwhile.
func (s *Service) recall(ctx context.Context, features *feature.Set) (_ *history, err error) {
	h := &history{features: features, engine: feature.NewEngine(features), spare: features.NewBatch(), received: time.Unix(0, 0)}
	if h.feed, err = s.journal.Follow(ctx); err != nil {
		return nil, err
	}
	from, err := h.restore(ctx, s.store)
	if err == nil {
		err = h.scan(ctx, s.store, from)
	}
	if err == nil {
		err = h.catchUp(ctx, nil)
	}
	if err != nil {
		h.feed.Close()
		return nil, err
	}
	return h, nil
}

// restore returns the time from which payments must be read.
func (h *history) restore(ctx context.Context, store ports.Store) (from time.Time, err error) {
	checkpoint, err := store.Checkpoint(ctx)
	if err != nil {
		return from, err
	}
	now, err := recently(ctx, store)
	if err != nil {
		return from, err
	}
	if from, err = h.engine.Restore(checkpoint, now); err != nil {
		return from, fmt.Errorf("reading the store's checkpoint: %w; delete it (store/CHECKPOINT in a state folder), and it is made again from the stored payments", err)
	}
	return from, nil
}

// recently returns the time of the store's recent payments, which a few stray ones cannot move.
func recently(ctx context.Context, store ports.Store) (t time.Time, err error) {
	left := 2000
	for r, err := range store.Scan(ctx, ports.Scope{NewestFirst: true}) {
		if err != nil {
			return t, err
		}
		if t, left = r.Time, left-1; left == 0 {
			break
		}
	}
	return t, nil
}

// scan folds the stored payments as they were when the feed began, so that its events follow on.
func (h *history) scan(ctx context.Context, store ports.Store, from time.Time) error {
	const pageLength = 512
	r := &recollection{history: h, filling: h.features.NewBatch(), full: h.features.NewBatch(), first: make(map[string]int)}
	defer r.folding.Wait()
	page := make([]*fraud.Record, 0, pageLength)
	for record, err := range store.Scan(ctx, ports.Scope{From: from}) {
		if page = append(page, record); err == nil && len(page) == pageLength {
			err, page = r.take(ctx, page), page[:0]
		}
		if err != nil {
			return err
		}
	}
	defer r.flush()
	return r.take(ctx, page)
}

// A recollection fills one batch while the engine takes another.
type recollection struct {
	*history
	filling, full *feature.Batch
	folding       sync.WaitGroup
	// first holds where each payment's first event waits.
	first map[string]int
}

// take reads the feed after a page, and so knows of every change that the page shows.
func (r *recollection) take(ctx context.Context, page []*fraud.Record) error {
	const atOnce = 1 << 13
	before := len(r.waiting)
	if err := r.read(ctx); err != nil {
		return err
	}
	for i := before; i < len(r.waiting); i++ {
		if _, known := r.first[r.waiting[i].ID]; !known {
			r.first[r.waiting[i].ID] = i
		}
	}
	for _, record := range page {
		labels := record.Labels
		if i, changed := r.first[record.ID]; changed && r.waiting[i].IsArrival() {
			continue
		} else if changed {
			labels = r.waiting[i].Labels[:r.waiting[i].Known]
		}
		r.add(r.filling, &record.Transaction, labels)
		r.note(record.Received)
	}
	if r.filling.N >= atOnce {
		r.flush()
	}
	return nil
}

func (r *recollection) flush() {
	r.folding.Wait()
	r.filling, r.full = r.full, r.filling
	r.folding.Go(func() { r.engine.Recall(r.full) })
	r.filling.Reset()
}
