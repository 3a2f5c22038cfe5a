package deciding

import (
	"context"
	"slices"
	"sync"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/ports"
)

// A journal may put off saving a claim until it is amended.
type journal interface {
	ports.Journal
	// abandon says that some claims will not be amended.
	abandon(records []*fraud.Record)
	// settle waits until each event so far is either stored or has left a gap in the feeds.
	settle()
}

func journalOf(store ports.Store) journal {
	if shared, ok := store.(ports.SharedStore); ok {
		return sharedJournal{shared}
	}
	return &soleJournal{store: store, unsaved: make(map[string]unsaved), round: new(sync.WaitGroup)}
}

// sharedJournal puts nothing off.
type sharedJournal struct{ ports.Journal }

func (sharedJournal) abandon([]*fraud.Record) {}
func (sharedJournal) settle()                 {}

// soleJournal is that of a store with one writer, who locks ids. So a claim can stay in memory,
// and a payment and its decision are one write. Feeds have each event before the store does.
type soleJournal struct {
	store ports.Store

	mu    sync.Mutex
	feeds []*soleFeed
	// unsaved holds the events on their way to the store, by id.
	unsaved map[string]unsaved
	// round counts those that came since the last call of settle.
	round *sync.WaitGroup
}

type unsaved struct {
	event *fraud.Event
	round *sync.WaitGroup
}

func (j *soleJournal) Seat() int { return 0 }

func (j *soleJournal) Claim(ctx context.Context, records []*fraud.Record) ([]bool, error) {
	found, err := j.store.Find(ctx, idsOf(records))
	if err != nil {
		return nil, err
	}
	saved, events := make([]bool, len(records)), make([]fraud.Event, 0, len(records))
	for i, r := range records {
		if saved[i] = found[i] == nil; saved[i] {
			events = append(events, r.Arrival())
		}
	}
	j.announce(events)
	return saved, nil
}

func (j *soleJournal) Amend(ctx context.Context, changes []fraud.Change) ([]bool, error) {
	records := make([]*fraud.Record, len(changes))
	var events []fraud.Event
	for i, change := range changes {
		records[i] = change.Record
		if event, ok := change.Event(); ok {
			events = append(events, event)
		}
	}
	j.announce(events)
	err := j.store.Save(ctx, records)
	j.conclude(records, err == nil)
	return slices.Repeat([]bool{err == nil}, len(changes)), err
}

func (j *soleJournal) abandon(records []*fraud.Record) { j.conclude(records, false) }

func (j *soleJournal) announce(events []fraud.Event) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.round.Add(len(events))
	for i := range events {
		j.unsaved[events[i].ID] = unsaved{&events[i], j.round}
	}
	for _, feed := range j.feeds {
		if !feed.gap {
			feed.events = append(feed.events, events...)
		}
	}
}

func (j *soleJournal) conclude(records []*fraud.Record, saved bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, r := range records {
		u, announced := j.unsaved[r.ID]
		if !announced {
			continue
		}
		for i := 0; !saved && i < len(j.feeds); i++ {
			j.feeds[i].gap = true
		}
		delete(j.unsaved, r.ID)
		u.round.Done()
	}
}

func (j *soleJournal) settle() {
	j.mu.Lock()
	round := j.round
	j.round = new(sync.WaitGroup)
	j.mu.Unlock()
	round.Wait()
}

func (j *soleJournal) Follow(context.Context) (ports.Feed, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	feed := &soleFeed{soleJournal: j}
	for _, u := range j.unsaved {
		feed.events = append(feed.events, *u.event)
	}
	j.feeds = append(j.feeds, feed)
	return feed, nil
}

type soleFeed struct {
	*soleJournal
	events []fraud.Event
	gap    bool
}

func (f *soleFeed) Next(context.Context) (events []fraud.Event, _ error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.gap {
		return nil, ports.ErrGap
	}
	events, f.events = f.events, nil
	return events, nil
}

func (f *soleFeed) Close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.feeds = slices.DeleteFunc(f.feeds, func(other *soleFeed) bool { return other == f })
}

func idsOf(records []*fraud.Record) []string {
	ids := make([]string, len(records))
	for i, r := range records {
		ids[i] = r.ID
	}
	return ids
}
