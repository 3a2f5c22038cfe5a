package porttest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/ports"
)

// OpenStore opens the same store each time. The last that it opened has been closed by then.
type OpenStore func() (ports.Store, error)

// Store runs [StoreChecks].
func Store(t *testing.T, fresh func() OpenStore) {
	t.Helper()
	Run(t, StoreChecks(fresh))
}

// StoreChecks is the contract of [ports.Store], but for crashes, which each store must stage
// in its own way. Every call of fresh makes the place for a new, empty store.
func StoreChecks(fresh func() OpenStore) []Check {
	check := func(name string, run func(*storeSuite, context.Context) error) Check {
		return Check{Name: name, Run: func(ctx context.Context) error {
			s := &storeSuite{open: fresh()}
			var err error
			if s.Store, err = s.open(); err != nil {
				return err
			}
			err = run(s, ctx)
			return errors.Join(err, s.Close())
		}}
	}
	return []Check{
		check("keeps every bit, also when reopened", (*storeSuite).keepsBits),
		check("shares no memory", (*storeSuite).sharesNothing),
		check("replaces records and keeps their evidence", (*storeSuite).replaces),
		check("scans any scope", (*storeSuite).scansScopes),
		check("scans each record once while they change", (*storeSuite).scansEachOnce),
		check("takes concurrent batches", (*storeSuite).savesConcurrently),
		check("pages through any scope of reviews", (*storeSuite).pagesReviews),
		check("keeps the reviews in step with the records", (*storeSuite).requeues),
		check("forgets all of a payment", (*storeSuite).forgets),
		check("keeps the last checkpoint", (*storeSuite).keepsCheckpoint),
		check("stops when its context is done", (*storeSuite).heedsContext),
		check("fails once closed", (*storeSuite).failsOnceClosed),
	}
}

// inScope is what a scan of the records should yield.
func inScope(records []*fraud.Record, scope ports.Scope) []*fraud.Record {
	order := func(a, b fraud.Position) int {
		if scope.NewestFirst {
			a, b = b, a
		}
		return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(a.Received, b.Received))
	}
	var chosen []*fraud.Record
	for _, r := range records {
		if (scope.From.IsZero() || !r.Time.Before(scope.From)) && (scope.Until.IsZero() || r.Time.Before(scope.Until)) &&
			(scope.Account == "" || r.Account == scope.Account) && (scope.After == nil || order(r.Position(), *scope.After) > 0) {
			chosen = append(chosen, withoutEvidence(r))
		}
	}
	slices.SortFunc(chosen, func(a, b *fraud.Record) int { return order(a.Position(), b.Position()) })
	return chosen
}

type storeSuite struct {
	ports.Store
	open OpenStore
}

// andReopened runs a check, and again once the store has been reopened.
func (s *storeSuite) andReopened(check func() error) error {
	if err := check(); err != nil {
		return err
	}
	if err := s.Close(); err != nil {
		return err
	}
	store, err := s.open()
	if err == nil {
		s.Store = store
		err = check()
	}
	if err != nil {
		return fmt.Errorf("once reopened: %w", err)
	}
	return nil
}

func (s *storeSuite) collect(ctx context.Context, scope ports.Scope) (records []*fraud.Record, _ error) {
	for r, err := range s.Scan(ctx, scope) {
		if err != nil {
			return nil, err
		}
		records = append(records, r)
	}
	return records, nil
}

func (s *storeSuite) finds(ctx context.Context, ids []string, want []*fraud.Record) error {
	got, err := s.Find(ctx, ids)
	if err = cmp.Or(err, SameRecords(got, want)); err != nil {
		return fmt.Errorf("finding: %w", err)
	}
	return nil
}

func (s *storeSuite) scans(ctx context.Context, scope ports.Scope, all []*fraud.Record) error {
	got, err := s.collect(ctx, scope)
	if err = cmp.Or(err, SameRecords(got, inScope(all, scope))); err != nil {
		return fmt.Errorf("scanning %+v: %w", scope, err)
	}
	return nil
}

// holds checks that the store has these records and no others.
func (s *storeSuite) holds(ctx context.Context, all []*fraud.Record) error {
	return cmp.Or(s.finds(ctx, IDs(all), all), s.scans(ctx, ports.Scope{}, all), s.scans(ctx, ports.Scope{Account: "a"}, all), queues(ctx, s, all))
}

func year(y int) time.Time { return time.Date(y, 1, 1, 0, 0, 0, 0, time.UTC) }

func (s *storeSuite) keepsBits(ctx context.Context) error {
	given, want := Records(0, 40), Records(0, 40)
	for _, records := range [][]*fraud.Record{given, want} {
		records[0].Time, records[1].Time, records[2].AccountOpened = year(1700), year(2200), year(1700)
	}
	given[3].Time = given[3].Time.In(time.FixedZone("east", 3600))
	if err := cmp.Or(s.holds(ctx, nil), s.Save(ctx, nil), s.Save(ctx, given)); err != nil {
		return err
	}
	return s.andReopened(func() error {
		return cmp.Or(s.holds(ctx, want), s.finds(ctx, []string{"p3", "p", "p3", "", "p40"}, []*fraud.Record{want[3], nil, want[3], nil, nil}))
	})
}

func (s *storeSuite) sharesNothing(ctx context.Context) error {
	spoil := func(r *fraud.Record) {
		r.Amount, r.Attributes["via"], r.Features["g"], r.Labels[0].Class = 1, "post", 1, fraud.Review
		r.Outcome.Probabilities[0], r.Outcome.Reasons[0].Effect, r.Outcome.Degraded[0] = 1, 1, "c"
		if e := r.Outcome.Evidence; e != nil {
			e.Numbers[0], e.Texts[0] = 1, "u"
		}
	}
	given, want := Records(3, 1), Records(3, 1)
	if err := cmp.Or(s.Save(ctx, given), SameRecords(given, want), s.holds(ctx, want)); err != nil {
		return err
	}
	found, findErr := s.Find(ctx, []string{"p3", "p3"})
	scanned, scanErr := s.collect(ctx, ports.Scope{})
	if err := cmp.Or(findErr, scanErr); err != nil {
		return err
	}
	spoil(given[0])
	spoil(found[0])
	spoil(scanned[0])
	return cmp.Or(SameRecords(found[1:], want), s.holds(ctx, want))
}

func (s *storeSuite) replaces(ctx context.Context) error {
	want := Records(0, 8)
	if err := s.Save(ctx, want); err != nil {
		return err
	}
	want[2].Labels = []fraud.Label{{Class: fraud.Fraudulent, Time: year(2027)}}
	want[3].Labels, want[3].Attributes = nil, nil
	want[0].Outcome, want[6].Outcome.Evidence = want[7].Outcome, want[7].Outcome.Evidence
	if err := s.Save(ctx, []*fraud.Record{withoutEvidence(want[2]), want[3], want[0], want[6]}); err != nil {
		return err
	}
	return s.andReopened(func() error { return s.holds(ctx, want) })
}

func (s *storeSuite) scansScopes(ctx context.Context) error {
	all := Records(0, 120)
	if err := s.Save(ctx, all); err != nil {
		return err
	}
	random := rand.New(rand.NewPCG(6, 6))
	pick := func() *fraud.Record { return all[random.IntN(len(all))] }
	end := func() time.Time {
		ends := []time.Time{{}, {}, {}, pick().Time, pick().Time, pick().Time.Add(1), year(1000), year(9999)}
		return ends[random.IntN(len(ends))]
	}
	for range 200 {
		scope := ports.Scope{
			From: end(), Until: end(), NewestFirst: random.IntN(2) == 0,
			Account: []string{"", "", pick().Account, pick().Account, "nobody"}[random.IntN(5)],
			After:   []*fraud.Position{nil, new(pick().Position()), {Time: pick().Time.UnixNano()}}[random.IntN(3)],
		}
		if err := s.scans(ctx, scope, all); err != nil {
			return err
		}
	}
	return nil
}

func (s *storeSuite) scansEachOnce(ctx context.Context) error {
	const n = 2500
	before, after, cut := Records(0, n), Records(0, n+50), time.Unix(-10, 0)
	for _, r := range after {
		r.Amount = 7
	}
	if err := s.Save(ctx, before); err != nil {
		return err
	}
	var got []*fraud.Record
	for r, err := range s.Scan(ctx, ports.Scope{}) {
		if err == nil && got == nil {
			err = cmp.Or(s.Save(ctx, after), s.Forget(ctx, cut))
		}
		if err != nil {
			return err
		}
		got = append(got, r)
	}
	// Those that came or went may be there or not, and the rest may be old or new.
	got = slices.DeleteFunc(got, func(r *fraud.Record) bool { return r.Time.Before(cut) || r.Received.After(before[n-1].Received) })
	want, changed := inScope(before, ports.Scope{From: cut}), inScope(after[:n], ports.Scope{From: cut})
	for i := range min(len(got), len(want)) {
		if got[i].Amount == 7 {
			want[i] = changed[i]
		}
	}
	return SameRecords(got, want)
}

func (s *storeSuite) savesConcurrently(ctx context.Context) error {
	const writers, batches, size = 4, 10, 7
	all := Records(0, writers*batches*size)
	err := together(writers, func(w int) (err error) {
		for batch := range slices.Chunk(all[w*batches*size:][:batches*size], size) {
			err = cmp.Or(err, s.Save(ctx, batch), s.finds(ctx, IDs(batch), batch))
		}
		return err
	})
	return cmp.Or(err, s.holds(ctx, all))
}

func (s *storeSuite) forgets(ctx context.Context) error {
	all, cut := Records(0, 1200), time.Unix(5, 0)
	if err := cmp.Or(s.Forget(ctx, cut), s.Save(ctx, all), s.Forget(ctx, time.Time{}), s.Forget(ctx, cut)); err != nil {
		return err
	}
	var kept, gone []*fraud.Record
	for _, r := range all {
		if r.Time.Before(cut) {
			gone = append(gone, withoutEvidence(r))
		} else {
			kept = append(kept, r)
		}
	}
	if err := s.andReopened(func() error {
		return cmp.Or(s.holds(ctx, kept), s.finds(ctx, IDs(gone), make([]*fraud.Record, len(gone))))
	}); err != nil {
		return err
	}
	// Any evidence that was left behind would now come back.
	return cmp.Or(s.Save(ctx, gone), s.finds(ctx, IDs(gone), gone), s.Forget(ctx, year(9999)), s.holds(ctx, nil))
}

func (s *storeSuite) keepsCheckpoint(ctx context.Context) error {
	has := func(want []byte) error {
		got, err := s.Checkpoint(ctx)
		if err == nil && !bytes.Equal(got, want) {
			err = fmt.Errorf("the checkpoint is %q, want %q", got, want)
		}
		clear(got)
		return err
	}
	last := []byte("\x00\xff")
	return cmp.Or(has(nil), s.SaveCheckpoint(ctx, []byte("the first")), s.SaveCheckpoint(ctx, last), s.Forget(ctx, year(2200)),
		has(last), s.andReopened(func() error { return has(last) }), s.SaveCheckpoint(ctx, nil), has(nil))
}

// callAll returns the error of each call that takes a context.
func (s *storeSuite) callAll(ctx context.Context) map[string]error {
	errs := map[string]error{
		"Save": s.Save(ctx, Records(1000, 4)), "Forget": s.Forget(ctx, year(2200)), "SaveCheckpoint": s.SaveCheckpoint(ctx, []byte("x")),
	}
	_, errs["Find"] = s.Find(ctx, []string{"p0"})
	_, errs["Scan"] = s.collect(ctx, ports.Scope{})
	_, errs["Reviews"] = s.Reviews(ctx, ports.ReviewScope{Limit: 1})
	_, errs["Checkpoint"] = s.Checkpoint(ctx)
	return errs
}

func (s *storeSuite) heedsContext(ctx context.Context) error {
	all := Records(0, 8)
	if err := s.Save(ctx, all); err != nil {
		return err
	}
	done, cancel := context.WithCancel(ctx)
	cancel()
	for call, err := range s.callAll(done) {
		if err := wantCancelled(err); err != nil {
			return fmt.Errorf("%s: %w", call, err)
		}
	}
	yields := 0
	for range s.Scan(done, ports.Scope{}) {
		if yields++; yields > 1 {
			return errors.New("a scan went on after an error")
		}
	}
	return cmp.Or(s.Ready(), s.holds(ctx, all))
}

func (s *storeSuite) failsOnceClosed(ctx context.Context) error {
	if err := cmp.Or(s.Ready(), s.Save(ctx, Records(0, 200))); err != nil {
		return err
	}
	// A scan that its caller has paused must not hold Close up.
	for _, err := range s.Scan(ctx, ports.Scope{}) {
		if err = cmp.Or(err, s.Close()); err != nil {
			return err
		}
		break
	}
	errs := s.callAll(ctx)
	errs["Ready"] = s.Ready()
	for call, err := range errs {
		if err == nil {
			return fmt.Errorf("%s works once closed", call)
		}
	}
	return nil
}
