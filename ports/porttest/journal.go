package porttest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/ports"
)

// OpenShared opens the same store each time, for one more writer.
type OpenShared func() (ports.SharedStore, error)

// Journal checks the contract of [ports.Journal] with three writers, but for gaps, which each store
// must stage in its own way. Every call of fresh makes the place for a new, empty store.
func Journal(t *testing.T, fresh func() OpenShared) {
	t.Helper()
	check := func(name string, run func(writers, context.Context) error) Check {
		return Check{Name: name, Run: func(ctx context.Context) error {
			open, w := fresh(), make(writers, 3)
			err := together(len(w), func(i int) (err error) {
				w[i], err = open()
				return err
			})
			if err == nil {
				err = run(w, ctx)
			}
			for _, store := range w {
				if store != nil {
					err = errors.Join(err, store.Close())
				}
			}
			return err
		}}
	}
	Run(t, []Check{
		check("seats writers apart", writers.sitApart),
		check("gives each id to one claim", writers.claimOnce),
		check("amends only the revision that was changed", writers.amendRevisions),
		check("loses no racing label", writers.keepLabels),
		check("keeps one queue of reviews", writers.shareReviews),
		check("feeds all that can be found", writers.feedWhatIsFound),
		check("uses up no event in an error", writers.keepEventsInErrors),
	})
}

type writers []ports.SharedStore

// hold checks that every writer sees these records and no others.
func (w writers) hold(ctx context.Context, all []*fraud.Record) error {
	return together(len(w), func(i int) error { return (&storeSuite{Store: w[i]}).holds(ctx, all) })
}

// gives checks that the feed's next events are the payments and labels of these records. Only one
// payment's need be in order.
func gives(ctx context.Context, feed ports.Feed, want []fraud.Event) error {
	got, err := feed.Next(ctx)
	asRecords := func(events []fraud.Event) (records []*fraud.Record) {
		for _, e := range events {
			e.ID = fmt.Sprint(e.ID, " knowing ", e.Known)
			records = append(records, &fraud.Record{Transaction: e.Transaction, Received: e.Received, Labels: e.Labels})
		}
		slices.SortStableFunc(records, func(a, b *fraud.Record) int { return a.Received.Compare(b.Received) })
		return records
	}
	if err = cmp.Or(err, SameRecords(asRecords(got), asRecords(want))); err != nil {
		return fmt.Errorf("following: %w", err)
	}
	return nil
}

func arrivals(records []*fraud.Record) (events []fraud.Event) {
	for _, r := range records {
		events = append(events, r.Arrival())
	}
	return events
}

// saves returns a check of what Claim or Amend returns.
func saves(want ...bool) func([]bool, error) error {
	return func(got []bool, err error) error {
		if err == nil && !slices.Equal(got, want) {
			return fmt.Errorf("saved %v, want %v", got, want)
		}
		return err
	}
}

func (w writers) sitApart(context.Context) error {
	var seats []int
	for _, store := range w {
		seat := store.Seat()
		if seat < 0 || seat >= ports.Seats || slices.Contains(seats, seat) {
			return fmt.Errorf("a writer has seat %d, beside %v", seat, seats)
		}
		seats = append(seats, seat)
	}
	return nil
}

func (w writers) claimOnce(ctx context.Context) error {
	const n, batch = 900, 300
	feed, err := w[0].Follow(ctx)
	if err != nil {
		return err
	}
	defer feed.Close()
	won := make([][]*fraud.Record, len(w))
	err = together(len(w), func(i int) error {
		claims := Claims(0, n)
		for _, r := range claims {
			r.Received = r.Received.Add(time.Duration(i) * time.Second)
		}
		for k := range n / batch {
			some := claims[(i+k)%(n/batch)*batch:][:batch]
			saved, err := w[i].Claim(ctx, some)
			if err != nil {
				return err
			}
			for j, r := range some {
				if saved[j] {
					won[i] = append(won[i], r)
				}
			}
		}
		return nil
	})
	all := slices.Concat(won...)
	if err == nil && len(all) != n {
		err = fmt.Errorf("%d claims won %d ids", len(all), n)
	}
	twice := slices.Concat(Claims(n, 1), Claims(n, 1))
	return cmp.Or(err, w.hold(ctx, all), gives(ctx, feed, arrivals(all)), gives(ctx, feed, nil), saves(true, false)(w[1].Claim(ctx, twice)))
}

func (w writers) amendRevisions(ctx context.Context) error {
	claim, full := Claims(3, 1), Records(3, 1)[0]
	feed, err := w[2].Follow(ctx)
	if err != nil {
		return err
	}
	defer feed.Close()
	decided, labelled, moved := Records(3, 1)[0], withoutEvidence(full), Records(3, 1)[0]
	decided.Labels, decided.Outcome.Shadows, labelled.Outcome.Shadows = nil, nil, nil
	moved.Received = moved.Received.Add(1)
	amend := func(by int, r *fraud.Record, since fraud.Revision, want bool) error {
		return saves(want)(w[by].Amend(ctx, []fraud.Change{{Record: r, Since: since}}))
	}
	labels, _ := fraud.Change{Record: labelled}.Event()
	return cmp.Or(
		amend(0, decided, fraud.Revision{}, false),
		saves(true)(w[0].Claim(ctx, claim)),
		amend(1, moved, fraud.Revision{}, false),
		amend(1, decided, fraud.Revision{}, true),
		amend(0, full, fraud.Revision{}, false),
		w.hold(ctx, []*fraud.Record{decided}),
		amend(0, labelled, decided.Revision(), true),
		amend(1, full, decided.Revision(), false),
		amend(1, withoutEvidence(full), labelled.Revision(), true),
		amend(2, labelled, labelled.Revision(), false),
		saves(false)(w[2].Claim(ctx, claim)),
		w.hold(ctx, []*fraud.Record{full}),
		gives(ctx, feed, append(arrivals(claim), labels)),
	)
}

func (w writers) keepLabels(ctx context.Context) error {
	const each = 25
	if err := saves(true)(w[0].Claim(ctx, Claims(0, 1))); err != nil {
		return err
	}
	feed, err := w[1].Follow(ctx)
	if err != nil {
		return err
	}
	defer feed.Close()
	want := make([]fraud.Event, each*len(w))
	err = together(len(w), func(i int) error {
		for left := each; left > 0; {
			found, err := w[i].Find(ctx, []string{"p0"})
			if err != nil {
				return err
			}
			change := fraud.Change{Record: found[0], Since: found[0].Revision()}
			change.Labels = append(change.Labels, fraud.Label{Class: fraud.Fraudulent, Time: time.Unix(int64(i), int64(left)).UTC()})
			saved, err := w[i].Amend(ctx, []fraud.Change{change})
			if err != nil {
				return err
			}
			if saved[0] {
				want[change.Since.Labels], _ = change.Event()
				left--
			}
		}
		return nil
	})
	return cmp.Or(err, gives(ctx, feed, want))
}

func (w writers) feedWhatIsFound(ctx context.Context) error {
	const each = 60
	feed, err := w[0].Follow(ctx)
	if err != nil {
		return err
	}
	defer feed.Close()
	ids := IDs(Claims(each, each*(len(w)-1)))
	return together(len(w), func(i int) error {
		if i > 0 {
			for one := range slices.Chunk(Claims(i*each, each), 1) {
				if err := saves(true)(w[i].Claim(ctx, one)); err != nil {
					return err
				}
			}
			return nil
		}
		fed := map[string]int{}
		for start := time.Now(); len(fed) < len(ids); {
			found, findErr := w[0].Find(ctx, ids)
			events, err := feed.Next(ctx)
			if err = cmp.Or(findErr, err); err != nil || time.Since(start) > time.Minute {
				return cmp.Or(err, errors.New("some claims never came"))
			}
			for _, e := range events {
				fed[e.ID]++
			}
			for _, r := range found {
				if r != nil && fed[r.ID] != 1 {
					return fmt.Errorf("%s was found, and fed %d times", r.ID, fed[r.ID])
				}
			}
		}
		return nil
	})
}

func (w writers) keepEventsInErrors(ctx context.Context) error {
	feed, err := w[0].Follow(ctx)
	if err != nil {
		return err
	}
	defer feed.Close()
	claims := Claims(0, 150)
	for one := range slices.Chunk(claims, 1) {
		err = cmp.Or(err, saves(true)(w[1].Claim(ctx, one)))
	}
	done, cancel := context.WithCancel(ctx)
	cancel()
	_, cancelled := feed.Next(done)
	return cmp.Or(err, wantCancelled(cancelled), gives(ctx, feed, arrivals(claims)))
}
