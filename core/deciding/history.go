package deciding

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/fraudd/fraudd/core/feature"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/ports"
)

// history is an engine that follows a journal. It is not safe for concurrent use.
type history struct {
	features *feature.Set
	engine   *feature.Engine
	feed     ports.Feed
	// waiting holds the events that have been read and not folded.
	waiting []fraud.Event
	// received is when the latest payment came, by the clock of whoever took it.
	received time.Time
	// changed says that the engine has seen payments since the last checkpoint.
	changed bool
	// busy says that it has caught up since the last call of keepUp.
	busy bool
	// spare has room for the payments of other daemons.
	spare *feature.Batch
}

// adopt has the history serve another set of features, if that has the same windows.
func (h *history) adopt(features *feature.Set) bool {
	same := h.engine.Adopt(features)
	if same {
		h.features, h.spare = features, features.NewBatch()
	}
	return same
}

// receive dates the arrival of a payment. Its last bits are the seat, so that no two are alike.
func (h *history) receive(r *fraud.Record, now time.Time, seat int) {
	next := max(now.UnixNano(), h.received.UnixNano()) + ports.Seats
	h.received = time.Unix(0, next-next%ports.Seats+int64(seat)).UTC()
	if r.Received = h.received; r.Stamped {
		r.Time = h.received.Truncate(time.Microsecond)
	}
}

// read adds the feed's events to those that wait.
func (h *history) read(ctx context.Context) error {
	events, err := h.feed.Next(ctx)
	if h.waiting == nil {
		h.waiting = events
	} else {
		h.waiting = append(h.waiting, events...)
	}
	return err
}

// catchUp folds all that has happened, but for the arrivals of own, which are in order of receipt
// and which the caller then pays. If the store has lost any of those, it folds the others too.
func (h *history) catchUp(ctx context.Context, own []*fraud.Record) (err error) {
	if err := h.read(ctx); err != nil {
		return err
	}
	isOwn := func(e fraud.Event) bool {
		_, found := slices.BinarySearchFunc(own, e.Received, func(r *fraud.Record, t time.Time) int { return r.Received.Compare(t) })
		return found && e.IsArrival()
	}
	missing := len(own)
	for i := range h.waiting {
		if isOwn(h.waiting[i]) {
			missing--
		}
	}
	if missing > 0 {
		err = errLost
	} else {
		h.waiting = slices.DeleteFunc(h.waiting, isOwn)
	}
	h.fold(h.waiting)
	h.waiting, h.busy = nil, true
	return err
}

// keepUp is catchUp for an idle daemon. A feed may give a payment before one that preceded it,
// though not by more than a call. So it folds only as far as the last call had read, and payments
// with the same time keep their order.
func (h *history) keepUp(ctx context.Context) error {
	if h.busy {
		h.busy = false
		return nil
	}
	var known time.Time
	if n := len(h.waiting); n > 0 {
		known = slices.MaxFunc(h.waiting, byReceipt).Received
	}
	if err := h.read(ctx); err != nil {
		return err
	}
	slices.SortStableFunc(h.waiting, byReceipt)
	due := slices.IndexFunc(h.waiting, func(e fraud.Event) bool { return e.Received.After(known) })
	if due < 0 {
		due = len(h.waiting)
	}
	h.fold(h.waiting[:due])
	h.waiting = slices.Clone(h.waiting[due:])
	return nil
}

func byReceipt(a, b fraud.Event) int { return a.Received.Compare(b.Received) }

// fold gives some events to the engine.
func (h *history) fold(events []fraud.Event) {
	if len(events) == 0 {
		return
	}
	slices.SortStableFunc(events, byReceipt)
	h.spare.Reset()
	for i := range events {
		if e := &events[i]; e.IsArrival() {
			h.add(h.spare, &e.Transaction, nil)
			h.note(e.Received)
		}
	}
	h.engine.Recall(h.spare)
	if labels := slices.DeleteFunc(events, func(e fraud.Event) bool { return e.IsArrival() }); len(labels) > 0 {
		h.relabel(labels)
	}
	if h.spare.N > longestQueue {
		h.spare = h.features.NewBatch()
	}
}

// relabel takes each payment from what was known before its first event to what its last says.
// One payment's events are side by side.
func (h *history) relabel(events []fraud.Event) {
	old, fresh := h.features.NewBatch(), h.features.NewBatch()
	for i := range events {
		e := &events[i]
		if i == 0 || events[i-1].ID != e.ID {
			h.add(old, &e.Transaction, e.Labels[:e.Known])
		}
		if i == len(events)-1 || events[i+1].ID != e.ID {
			h.add(fresh, &e.Transaction, e.Labels)
		}
	}
	h.engine.Relabel(old, fresh)
}

func (h *history) note(received time.Time) {
	if h.changed = true; received.After(h.received) {
		h.received = received
	}
}

// featurise fills a batch with the features of some payments, and adds them to the history
// unless it has them.
func (h *history) featurise(b *feature.Batch, records []*fraud.Record, known bool) {
	if h.load(b, records); known {
		h.engine.Peek(b)
	} else {
		h.engine.Pay(b)
		h.changed = true
	}
}

func (h *history) load(b *feature.Batch, records []*fraud.Record) {
	b.Reset()
	for _, r := range records {
		h.add(b, &r.Transaction, nil)
	}
}

func (h *history) add(b *feature.Batch, tx *fraud.Transaction, labels []fraud.Label) {
	kept := tx.Time
	tx.Time = kept.In(zoneOf(h.features))
	b.Add(tx, labels)
	tx.Time = kept
}

func zoneOf(features *feature.Set) *time.Location { return cmp.Or(features.Zone, time.UTC) }
