package pebblestore

import (
	"bytes"
	"cmp"
	"context"
	"iter"

	"github.com/cockroachdb/pebble/v2"

	"github.com/fraudd/fraudd/adapters/internal/codec"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/ports"
)

// A scan reads pages that double in length, since many callers want only a few records.
const firstPage, longestPage = 32, 1024

// Scan decodes one page ahead of its caller, on another goroutine. It begins when it is ranged over.
func (s *Store) Scan(ctx context.Context, scope ports.Scope) iter.Seq2[*fraud.Record, error] {
	return func(yield func(*fraud.Record, error) bool) {
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		pages := make(chan []*fraud.Record)
		done, err := s.start(ctx, func() error { return s.readPages(ctx, scope, pages) })
		for err == nil {
			select {
			case page := <-pages:
				for _, r := range page {
					if err = ctx.Err(); err != nil {
						break
					}
					if !yield(r, nil) {
						return
					}
				}
			case err = <-done:
				if err == nil {
					return
				}
			case <-s.broken.Done():
				err = context.Cause(s.broken)
			case <-ctx.Done():
				err = ctx.Err()
			}
		}
		yield(nil, err)
	}
}

// readPages holds only a snapshot between pages. An iterator would pin memtables, and
// shrink the cache by as much, for as long as a slow caller took.
func (s *Store) readPages(ctx context.Context, scope ports.Scope, pages chan<- []*fraud.Record) error {
	snapshot := s.db.NewSnapshot()
	defer snapshot.Close()
	for length := firstPage; ; length = min(2*length, longestPage) {
		page, err := readPage(snapshot, scope, length)
		if err != nil || len(page) == 0 {
			return err
		}
		scope.After = new(page[len(page)-1].Position())
		select {
		case pages <- page:
		case <-ctx.Done():
			return ctx.Err()
		case <-s.closing.Done():
			return context.Cause(s.closing)
		}
	}
}

// readPage returns the first records in scope, up to length.
func readPage(from pebble.Reader, scope ports.Scope, length int) (page []*fraud.Record, err error) {
	lower, upper := bounds(scope)
	if bytes.Compare(lower, upper) >= 0 {
		return nil, nil
	}
	it, err := from.NewIter(&pebble.IterOptions{LowerBound: lower, UpperBound: upper})
	if err != nil {
		return nil, err
	}
	defer func() { err = cmp.Or(it.Close(), err) }()
	first, next := it.First, it.Next
	if scope.NewestFirst {
		first, next = it.Last, it.Prev
	}
	page = make([]*fraud.Record, 0, length)
	for ok := first(); ok && len(page) < length; ok = next() {
		var r *fraud.Record
		if p := positionOf(it.Key()); scope.Account == "" {
			r, err = codec.DecodeRecord(p, it.Value())
		} else {
			r, err = readRecord(from, p)
		}
		if err != nil {
			return nil, err
		}
		page = append(page, r)
	}
	return page, nil
}

func readRecord(from pebble.Reader, p fraud.Position) (*fraud.Record, error) {
	value, closer, err := from.Get(recordKey(nil, p))
	if err != nil {
		return nil, err
	}
	defer closer.Close()
	return codec.DecodeRecord(p, value)
}

// bounds returns the first key in scope and the first beyond it.
func bounds(scope ports.Scope) (lower, upper []byte) {
	first, beyond := codec.Bounds(scope)
	if scope.Account == "" {
		return recordKey(nil, first), recordKey(nil, beyond)
	}
	return accountKey(nil, scope.Account, first), accountKey(nil, scope.Account, beyond)
}
