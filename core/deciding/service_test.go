package deciding_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/fraudd/fraudd/adapters/pebblestore"
	"github.com/fraudd/fraudd/core/deciding"
	"github.com/fraudd/fraudd/core/feature"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/policy"
	"github.com/fraudd/fraudd/core/scoring/scoringtest"
	"github.com/fraudd/fraudd/ports"
)

const month = 30 * 24 * time.Hour

// second returns the time so long into March 2025.
func second(n int) time.Time { return time.Date(2025, 3, 1, 0, 0, n, 0, time.UTC) }

func stamp(n int) string { return second(n).Format(time.RFC3339) }

func pay(id, account string, at int) *deciding.Payment {
	return &deciding.Payment{ID: id, Account: account, Amount: new(10.0), Time: stamp(at)}
}

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openStore(t *testing.T, disk vfs.FS) *pebblestore.Store {
	t.Helper()
	store, err := pebblestore.Open("/state", pebblestore.Options{FS: disk})
	noError(t, err)
	t.Cleanup(func() { _ = store.Close() }) // some tests break it
	return store
}

// desk is a service whose score is a thousandth of the amount, and which stops any payment at
// the merchant "shady". Its features count an account's payments and frauds.
type desk struct {
	*deciding.Service
	t      *testing.T
	store  ports.Store
	scorer *scoringtest.Sum
	close  func() error
	probes int
}

func newDesk(t *testing.T) *desk {
	t.Helper()
	return openDesk(t, openStore(t, vfs.NewMem()), 0)
}

func testMask() fraud.Mask { return fraud.NewMask([]byte("key")) }

var shady = policy.Rule{Name: "shady", When: `merchant == "shady"`, Decision: fraud.Fraudulent}

func deskJudge(t *testing.T, rules []policy.Rule, more ...feature.Definition) (*deciding.Judge, *scoringtest.Sum) {
	t.Helper()
	scorers, scorer := scoringtest.Service()
	judge, err := deciding.NewJudge(scorers, rules, feature.Library{Mask: testMask(), LabelDelay: month, Definitions: append([]feature.Definition{
		{Name: "risk", Value: "0"},
		{Name: "payments", Aggregate: "count", By: []string{"account"}, Window: month},
		{Name: "age", Aggregate: "since_first", By: []string{"account"}, Window: month},
		{Name: "frauds", Aggregate: "frauds", By: []string{"account"}, Window: month},
	}, more...)}, nil)
	noError(t, err)
	return judge, scorer
}

func openDesk(t *testing.T, store ports.Store, retention time.Duration) *desk {
	t.Helper()
	judge, scorer := deskJudge(t, []policy.Rule{shady})
	service, err := deciding.Open(t.Context(), judge, store, deciding.Options{
		Mask: testMask(), Retention: retention, Warn: func(err error) { t.Log(err) },
	})
	noError(t, err)
	d := &desk{Service: service, t: t, store: store, scorer: scorer, close: sync.OnceValue(service.Close)}
	t.Cleanup(func() { _ = d.close() }) // some tests break its store
	return d
}

func (d *desk) restart() {
	d.t.Helper()
	noError(d.t, d.close())
	probes := d.probes
	*d = *openDesk(d.t, d.store, 0)
	d.probes = probes
}

func (d *desk) decide(p *deciding.Payment) *fraud.Record {
	d.t.Helper()
	r, err := d.Decide(p)
	noError(d.t, err)
	return r
}

func (d *desk) get(id string) *fraud.Record {
	d.t.Helper()
	r, err := d.Get(d.t.Context(), id)
	noError(d.t, err)
	return r
}

func (d *desk) label(labels ...deciding.Labelling) {
	d.t.Helper()
	noError(d.t, d.Label(d.t.Context(), labels))
}

func featureOf(r *fraud.Record, name string) int {
	e := r.Outcome.Evidence
	return int(e.Numbers[slices.Index(e.Edition.Numbers, name)])
}

// wantHistory checks what a payment a day into March sees. Each such probe is earlier than the
// one before, and so sees none of the others.
func (d *desk) wantHistory(account string, payments, frauds int) {
	d.t.Helper()
	d.probes++
	r := d.decide(pay(fmt.Sprint("probe", d.probes), account, 86400-d.probes))
	if p, f := featureOf(r, "payments"), featureOf(r, "frauds"); p != payments || f != frauds {
		d.t.Errorf("%s has %d payments and %d frauds, want %d and %d", account, p, f, payments, frauds)
	}
}

func storedIn(t *testing.T, store ports.Store) (all []*fraud.Record) {
	t.Helper()
	for r, err := range store.Scan(t.Context(), ports.Scope{}) {
		noError(t, err)
		all = append(all, r)
	}
	return all
}

func recordDiff(want, got *fraud.Record) string {
	return cmp.Diff(want, got, cmpopts.EquateNaNs(), cmpopts.EquateEmpty())
}

func wantMistake(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) || errors.Is(err, deciding.ErrUnavailable) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func waitUntil(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}

func TestRetentionDeletesOnlyOldPayments(t *testing.T) {
	d := newDesk(t)
	for id, age := range map[string]time.Duration{"old": 3 * month, "young": month} {
		d.decide(&deciding.Payment{ID: id, Account: "a", Amount: new(1.0), Time: time.Now().Add(-age).Format(time.RFC3339)})
	}
	noError(t, d.close())
	d = openDesk(t, d.store, 2*month)
	waitUntil(t, "the old payment is gone", func() bool {
		_, err := d.Get(t.Context(), "old")
		return errors.Is(err, deciding.ErrNotFound)
	})
	if left := storedIn(t, d.store); len(left) != 1 || left[0].ID != "young" {
		t.Errorf("%d payments are left", len(left))
	}
	judge := d.Hold()
	defer judge.Release()
	noError(t, errors.Join(judge.CheckRetention(0), judge.CheckRetention(3*month)))
	wantMistake(t, judge.CheckRetention(month/2), "keep payments at least that long")
}

func TestCloseFinishesOrRefusesEachDecision(t *testing.T) {
	d := newDesk(t)
	acknowledged := make([]int, 8)
	var clients sync.WaitGroup
	for c := range acknowledged {
		clients.Go(func() {
			for ; ; acknowledged[c]++ {
				if _, err := d.Decide(pay(fmt.Sprint(c, "-", acknowledged[c]), fmt.Sprint(c), 0)); err != nil {
					if !errors.Is(err, deciding.ErrUnavailable) {
						t.Error(err)
					}
					return
				}
			}
		})
	}
	waitUntil(t, "some are decided", func() bool { return len(storedIn(t, d.store)) > 50 })
	noError(t, d.close())
	clients.Wait()
	d.restart()
	for c, n := range acknowledged {
		d.wantHistory(fmt.Sprint(c), n, 0)
	}
}
