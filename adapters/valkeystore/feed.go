package valkeystore

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/valkey-io/valkey-go"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/ports"
)

// entriesPerRead is odd: the mark to begin from, and then pairs of an entry and its mark.
const entriesPerRead = 1 + 2*64

// A feed holds the id of the mark that it rests on in each shard's stream. If that mark is still
// there, so is all that came after it, and nothing before it has been undone.
type feed struct {
	store *Store
	marks []string
	gap   bool
}

// Follow begins at the end of each stream.
func (s *Store) Follow(ctx context.Context) (ports.Feed, error) {
	commands := make([]valkey.Completed, len(s.shards))
	for i, from := range s.shards {
		commands[i] = s.client.B().Xrevrange().Key(from.events()).End("+").Start("-").Count(1).Build()
	}
	streams, err := s.readStreams(ctx, commands)
	if err != nil {
		return nil, err
	}
	f := &feed{store: s}
	for _, entries := range streams {
		if len(entries) == 0 {
			return nil, s.named(errReplaced)
		}
		f.marks = append(f.marks, entries[0].id)
	}
	return f, nil
}

// Next makes one round trip, unless it is far behind.
func (f *feed) Next(ctx context.Context) (events []fraud.Event, _ error) {
	if f.gap {
		return nil, ports.ErrGap
	}
	s, marks := f.store, slices.Clone(f.marks)
	behind := make([]int, len(marks))
	for i := range behind {
		behind[i] = i
	}
	for len(behind) > 0 {
		commands := make([]valkey.Completed, len(behind))
		for k, i := range behind {
			commands[k] = s.client.B().Xrange().Key(s.shards[i].events()).Start(marks[i]).End("+").Count(entriesPerRead).Build()
		}
		streams, err := s.readStreams(ctx, commands)
		if err != nil {
			return nil, err
		}
		still := behind[:0]
		for k, i := range behind {
			entries := streams[k]
			if f.gap = len(entries) == 0 || entries[0].id != marks[i]; f.gap {
				return nil, ports.ErrGap
			}
			if events, err = appendEvents(events, entries); err != nil {
				return nil, s.named(err)
			}
			if marks[i] = entries[len(entries)-1].id; len(entries) == entriesPerRead {
				still = append(still, i)
			}
		}
		behind = still
	}
	f.marks = marks
	return events, nil
}

// Close has nothing to free, as no server knows of a feed.
func (*feed) Close() {}

// An entry's fields are pairs of a count of known labels and a record's value. A mark's are empty.
type entry struct {
	id     string
	fields []valkey.ValkeyMessage
}

func (s *Store) readStreams(ctx context.Context, commands []valkey.Completed) ([][]entry, error) {
	if err := s.reachable(); err != nil {
		return nil, err
	}
	ctx, stop := context.WithTimeoutCause(ctx, patience, errSilent)
	defer stop()
	streams := make([][]entry, len(commands))
	for i, result := range s.client.DoMulti(ctx, commands...) {
		messages, err := result.ToArray()
		streams[i] = make([]entry, len(messages))
		for j := 0; err == nil && j < len(messages); j++ {
			streams[i][j], err = entryOf(&messages[j])
		}
		if err != nil {
			return nil, s.named(explain(ctx, err))
		}
	}
	return streams, nil
}

func entryOf(message *valkey.ValkeyMessage) (e entry, _ error) {
	pair, err := message.ToArray()
	if err == nil {
		e.id, err = pair[0].ToString()
	}
	if err == nil {
		e.fields, err = pair[1].ToArray()
	}
	return e, err
}

func appendEvents(events []fraud.Event, entries []entry) ([]fraud.Event, error) {
	for _, e := range entries {
		for pair := range slices.Chunk(e.fields, 2) {
			field, _ := pair[0].ToString()
			if field == "" {
				continue
			}
			r, err := decodeValue(&pair[1])
			if err != nil {
				return nil, err
			}
			known, err := strconv.Atoi(field)
			if err != nil || known < 0 || known > len(r.Labels) {
				return nil, fmt.Errorf("event %s is damaged", e.id)
			}
			events = append(events, fraud.Event{Transaction: r.Transaction, Received: r.Received, Labels: r.Labels, Known: known})
		}
	}
	return events, nil
}
