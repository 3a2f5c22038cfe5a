package valkeystore

import (
	"context"
	"iter"
	"strconv"

	"github.com/fraudd/fraudd/adapters/internal/codec"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/ports"
)

// A scan reads pages that double in length, since many callers want only a few records.
const firstPage, longestPage = 32, 512

// Scan merges the shards, each of which is read a page ahead. It begins when it is ranged over.
func (s *Store) Scan(ctx context.Context, scope ports.Scope) iter.Seq2[*fraud.Record, error] {
	direction := 1
	if scope.NewestFirst {
		direction = -1
	}
	return func(yield func(*fraud.Record, error) bool) {
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		readers := make([]*reader, len(s.shards))
		for i, from := range s.shards {
			readers[i] = &reader{store: s, shard: from, scope: scope, length: firstPage, ahead: make(chan page, 1)}
			go readers[i].fetch(ctx)
		}
		for {
			var first *reader
			for _, r := range readers {
				if err := r.fill(ctx); err != nil {
					yield(nil, err)
					return
				}
				if len(r.records) > 0 && (first == nil || direction*codec.Compare(r.position, first.position) < 0) {
					first = r
				}
			}
			if first == nil || !yield(first.take(), nil) {
				return
			}
		}
	}
}

type page struct {
	records []*fraud.Record
	err     error
}

// A reader goes through one shard.
type reader struct {
	store  *Store
	shard  shard
	scope  ports.Scope
	length int
	// ahead is nil once the last page has come.
	ahead chan page

	records []*fraud.Record
	// position is that of the first of the records.
	position fraud.Position
}

func (r *reader) fetch(ctx context.Context) {
	records, err := r.store.readPage(ctx, r.shard, r.scope, r.length)
	r.ahead <- page{records, err}
}

// fill leaves the reader without records only at its end.
func (r *reader) fill(ctx context.Context) error {
	if len(r.records) > 0 || r.ahead == nil {
		return nil
	}
	next := <-r.ahead
	if r.records = next.records; len(r.records) > 0 {
		r.position = r.records[0].Position()
	}
	if len(r.records) < r.length {
		r.ahead = nil
		return next.err
	}
	r.scope.After, r.length = new(r.records[len(r.records)-1].Position()), min(2*r.length, longestPage)
	go r.fetch(ctx)
	return nil
}

func (r *reader) take() *fraud.Record {
	first := r.records[0]
	if r.records = r.records[1:]; len(r.records) > 0 {
		r.position = r.records[0].Position()
	}
	return first
}

// readPage returns a shard's first records in scope, up to length.
func (s *Store) readPage(ctx context.Context, from shard, scope ports.Scope, length int) ([]*fraud.Record, error) {
	var account string
	if scope.Account != "" {
		account = string(codec.AppendAccount(nil, scope.Account))
	}
	lower, upper := codec.Bounds(scope)
	start, end := "["+account+string(codec.AppendPosition(nil, lower)), "("+account+string(codec.AppendPosition(nil, upper))
	c := &call{script: readPage, keys: from, args: []string{account, start, end, "BYLEX", "LIMIT", "0", strconv.Itoa(length)}}
	if scope.NewestFirst {
		c.args[1], c.args[2] = end, start
		c.args = append(c.args, "REV")
	}
	if err := s.run(ctx, c); err != nil {
		return nil, err
	}
	values, err := c.reply.ToArray()
	records := make([]*fraud.Record, len(values))
	for i := 0; err == nil && i < len(values); i++ {
		records[i], err = decodeValue(&values[i])
	}
	if err != nil {
		return nil, s.named(err)
	}
	return records, nil
}
