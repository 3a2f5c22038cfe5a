package deciding_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/fraudd/fraudd/core/deciding"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/ports"
)

// commons makes a shared store of any other, with one lock and one list of events.
type commons struct {
	ports.Store
	mu     sync.Mutex
	events []fraud.Event
	// era changes when the events are lost.
	era, seats int
}

// seat is one daemon's way into the commons.
type seat struct {
	*commons
	number int
	// mute has writes fail, though they are saved. dead has it save no decision, and
	// forgetful no claim, though it says so.
	mute, dead, forgetful atomic.Bool
}

func (c *commons) join() *seat {
	c.seats++
	return &seat{commons: c, number: c.seats}
}

func (s *seat) Seat() int { return s.number }

func (s *seat) Claim(ctx context.Context, records []*fraud.Record) ([]bool, error) {
	if s.forgetful.Load() {
		return slices.Repeat([]bool{true}, len(records)), nil
	}
	return s.write(ctx, records, func(i int, stored *fraud.Record) bool {
		if stored == nil {
			s.events = append(s.events, records[i].Arrival())
		}
		return stored == nil
	})
}

func (s *seat) Amend(ctx context.Context, changes []fraud.Change) ([]bool, error) {
	if s.dead.Load() {
		return nil, errors.New("dead")
	}
	var records []*fraud.Record
	for _, c := range changes {
		records = append(records, c.Record)
	}
	return s.write(ctx, records, func(i int, stored *fraud.Record) bool {
		current := stored.Revision() == changes[i].Since
		if event, ok := changes[i].Event(); ok && current {
			s.events = append(s.events, event)
		}
		return current
	})
}

func (s *seat) write(ctx context.Context, records []*fraud.Record, accept func(int, *fraud.Record) bool) (saved []bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, r := range records {
		found, err := s.Find(ctx, []string{r.ID})
		if saved = append(saved, err == nil && accept(i, found[0])); saved[i] {
			err = s.Save(ctx, []*fraud.Record{r})
		}
		if err != nil {
			return nil, err
		}
	}
	if s.mute.Load() {
		return nil, errors.New("no answer")
	}
	return saved, nil
}

func (c *commons) Follow(context.Context) (ports.Feed, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return &tail{c, c.era, len(c.events)}, nil
}

type tail struct {
	of        *commons
	era, read int
}

func (t *tail) Next(context.Context) ([]fraud.Event, error) {
	t.of.mu.Lock()
	defer t.of.mu.Unlock()
	if t.era != t.of.era {
		return nil, ports.ErrGap
	}
	events := slices.Clone(t.of.events[t.read:])
	t.read += len(events)
	return events, nil
}

func (t *tail) Close() {}

func fleet(t *testing.T, n int) (c *commons, desks []*desk) {
	t.Helper()
	c = &commons{Store: openStore(t, vfs.NewMem())}
	for range n {
		desks = append(desks, openDesk(t, c.join(), 0))
	}
	return c, desks
}

func TestRequestsThatRaceThroughSeveralDaemonsCountOnce(t *testing.T) {
	const payments = 40
	_, desks := fleet(t, 3)
	var racing sync.WaitGroup
	ledgers := []*ledger{newLedger(), newLedger(), newLedger()}
	for i, d := range desks {
		racing.Go(func() {
			if refused := ledgers[i].run(d, payments, 1); refused > 0 {
				t.Errorf("%d requests were refused", refused)
			}
		})
	}
	racing.Wait()
	for i, d := range desks {
		d.probes = 10 * i
		ledgers[i].audit(d, payments)
	}
}

func TestOfTwoPaymentsThatRaceOneSeesTheOther(t *testing.T) {
	_, desks := fleet(t, 2)
	for round := range 200 {
		var seen atomic.Int64
		var racing sync.WaitGroup
		for i, d := range desks {
			racing.Go(func() {
				seen.Add(int64(featureOf(d.decide(pay(fmt.Sprint(round, "-", i), fmt.Sprint(round), 0)), "payments")))
			})
		}
		if racing.Wait(); seen.Load() == 0 {
			t.Fatalf("in round %d, neither did", round)
		}
	}
}

func TestAPaymentThatOneDaemonLeftUndecidedIsDecidedByAnother(t *testing.T) {
	for name, fault := range map[string]func(*seat) *atomic.Bool{
		"its claim got no answer": func(s *seat) *atomic.Bool { return &s.mute },
		"it died":                 func(s *seat) *atomic.Bool { return &s.dead },
	} {
		t.Run(name, func(t *testing.T) {
			_, desks := fleet(t, 2)
			desks[1].decide(pay("earlier", "a", 5))
			fault(desks[0].store.(*seat)).Store(true)
			if _, err := desks[0].Decide(pay("p", "a", 5)); !errors.Is(err, deciding.ErrUnavailable) {
				t.Fatalf("got %v", err)
			}
			fault(desks[0].store.(*seat)).Store(false)
			desks[0].label(labelled("p", fraud.Fraudulent, 6))
			if _, err := desks[1].Decide(pay("p", "b", 5)); !errors.Is(err, deciding.ErrConflict) {
				t.Errorf("another payment under its id got %v", err)
			}
			if r := desks[1].decide(pay("p", "a", 5)); featureOf(r, "payments") != 1 || len(r.Labels) != 1 {
				t.Errorf("it saw %d payments, and has the labels %v", featureOf(r, "payments"), r.Labels)
			}
			for i, d := range desks {
				d.probes = i
				d.wantHistory("a", 2, 1)
			}
		})
	}
}

func TestAClaimThatTheStoreLosesAtOnceLeavesNoTrace(t *testing.T) {
	_, desks := fleet(t, 1)
	d := desks[0]
	d.store.(*seat).forgetful.Store(true)
	if _, err := d.Decide(pay("p", "a", 0)); !errors.Is(err, deciding.ErrUnavailable) {
		t.Fatalf("got %v", err)
	}
	d.store.(*seat).forgetful.Store(false)
	d.decide(pay("p", "a", 0))
	d.wantHistory("a", 1, 0)
}

func TestCorrectionsOnOneDaemonReachAnother(t *testing.T) {
	_, desks := fleet(t, 2)
	desks[0].decide(pay("p", "a", 0))
	desks[1].wantHistory("a", 1, 0)
	for i, class := range []fraud.Decision{fraud.Fraudulent, fraud.Legitimate, fraud.Fraudulent} {
		desks[0].label(labelled("p", class, 10+i))
	}
	desks[1].wantHistory("a", 1, 1)
	desks[0].label(labelled("p", fraud.Legitimate, 20))
	desks[1].wantHistory("a", 1, 0)
}

func TestAfterTheStoreLosesPaymentsTheirRetriesCountOnce(t *testing.T) {
	c, desks := fleet(t, 2)
	for i := range 4 {
		desks[i%2].decide(pay(fmt.Sprint(i), "a", i))
	}
	c.mu.Lock()
	c.era++
	noError(t, c.Forget(t.Context(), second(2)))
	c.mu.Unlock()
	for i, d := range desks {
		waitUntil(t, "a lost payment is decided again", func() bool { _, err := d.Decide(pay(fmt.Sprint(i), "a", i)); return err == nil })
	}
	for i, d := range desks {
		d.probes = i
		d.wantHistory("a", 4, 0)
	}
}
