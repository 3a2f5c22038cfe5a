package deciding_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/fraudd/fraudd/core/deciding"
	"github.com/fraudd/fraudd/core/feature"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/policy"
	"github.com/fraudd/fraudd/ports"
)

func spent(days int) feature.Definition {
	return feature.Definition{Name: "spent", Aggregate: "sum", Of: "amount", By: []string{"account"}, Window: time.Duration(days) * 24 * time.Hour}
}

func TestReloadsUnderTrafficCountEachPaymentAndLabelOnce(t *testing.T) {
	for name, open := range map[string]func(*testing.T) *desk{
		"alone":  newDesk,
		"shared": func(t *testing.T) *desk { _, desks := fleet(t, 1); return desks[0] },
	} {
		t.Run(name, func(t *testing.T) {
			const payments = 400
			d, l := open(t), newLedger()
			var traffic sync.WaitGroup
			var done atomic.Bool
			traffic.Go(func() {
				defer done.Store(true)
				if refused := l.run(d, payments, 1); refused > 0 {
					t.Errorf("%d requests were refused", refused)
				}
			})
			for reloads := 0; !done.Load(); reloads++ { // every other one has new windows
				judge, scorer := deskJudge(t, nil, spent(2+reloads/2))
				noError(t, errors.Join(d.Reload(t.Context(), judge), d.scorer.Close()))
				d.scorer = scorer
			}
			traffic.Wait()
			l.audit(d, payments)
			for _, r := range storedIn(t, d.store) {
				if len(r.Outcome.Degraded) > 0 {
					t.Fatalf("%s met a scorer that had been closed", r.ID)
				}
			}
			if got := featureOf(d.decide(pay("last", "0", payments)), "spent"); got != 10*payments {
				t.Errorf("the new feature is %d", got)
			}
		})
	}
}

// unscannable can be told to fail every scan.
type unscannable struct {
	ports.Store
	failing atomic.Bool
}

func (u *unscannable) Scan(ctx context.Context, scope ports.Scope) iter.Seq2[*fraud.Record, error] {
	if u.failing.Load() {
		return func(yield func(*fraud.Record, error) bool) { yield(nil, errors.New("unreadable")) }
	}
	return u.Store.Scan(ctx, scope)
}

func TestOnlyNewWindowsNeedTheStoreReadAgain(t *testing.T) {
	store := &unscannable{Store: openStore(t, vfs.NewMem())}
	d := openDesk(t, store, 0)
	for i := range 300 { // enough for the account to have running totals
		d.decide(pay(fmt.Sprint(i), "a", i))
	}
	store.failing.Store(true)

	busy := policy.Rule{Name: "busy", When: `twice > 599 && device != "x"`, Decision: fraud.Review}
	judge, _ := deskJudge(t, []policy.Rule{busy}, feature.Definition{Name: "twice", Value: "2 * payments"})
	noError(t, d.Reload(t.Context(), judge))
	judge, _ = deskJudge(t, nil, spent(1))
	if err := d.Reload(t.Context(), judge); !errors.Is(err, deciding.ErrUnavailable) {
		t.Errorf("a reload with a new window got %v", err)
	}
	p := pay("next", "a", 300)
	p.Device = "phone"
	if r := d.decide(p); r.Outcome.Rule != "busy" || featureOf(r, "twice") != 600 || featureOf(r, "age") != 300 {
		t.Errorf("got %+v", r.Outcome)
	}
}
