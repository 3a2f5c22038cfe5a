package simulate

import (
	"testing"
	"time"

	"github.com/fraudd/fraudd/core/fraud"
)

func TestAPaymentForADaemonIsKnownAsMadeUp(t *testing.T) {
	now := time.Date(2026, time.March, 10, 15, 0, 0, 0, time.UTC)
	for e := range Traffic(Options{Seed: 1, Accounts: 100, Days: 9}, now) {
		e.AccountOpened = now.Add(day)
		sent, later := MadeAt(e.Transaction, now), MadeAt(e.Transaction, now.Add(time.Second))
		if e.Time.Format(time.DateOnly) != "2026-03-01" || !Resembles(sent) || sent.ID == later.ID || sent.AccountOpened != now {
			t.Errorf("%+v became %+v, and later %s", e, sent, later.ID)
		}
		break
	}
}

func TestOnlyWhatWouldBeKnownIsLabelled(t *testing.T) {
	const never = -1
	now := time.Date(2026, time.March, 10, 15, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		truth, decided           fraud.Decision
		age, reported, wantAfter time.Duration
	}{
		{fraud.Legitimate, fraud.Legitimate, 40 * day, 30 * day, never},
		{fraud.Fraudulent, fraud.Legitimate, 5 * day, 6 * day, never},
		{fraud.Fraudulent, fraud.Legitimate, 7 * day, 6 * day, 6 * day},
		{fraud.Fraudulent, fraud.Review, day, time.Hour, never},
		{fraud.Fraudulent, fraud.Review, 3 * day, time.Hour, time.Hour},
		{fraud.Legitimate, fraud.Fraudulent, 3 * day, 30 * day, 2 * day},
	} {
		paid := now.Add(-c.age)
		label, ok := Known(fraud.Entry{Transaction: fraud.Transaction{Time: paid}, Label: c.truth, LabelTime: paid.Add(c.reported)}, c.decided, now)
		if ok != (c.wantAfter != never) || ok && label != (fraud.Label{Class: c.truth, Time: paid.Add(c.wantAfter)}) {
			t.Errorf("%+v: got %v, %t", c, label, ok)
		}
	}
	asked := fraud.Entry{Transaction: fraud.Transaction{Time: now.Add(-3 * day)}, Label: fraud.Review, LabelTime: now.Add(-2 * day)}
	if label, ok := Known(asked, fraud.Review, now); !ok || label.Class != fraud.Legitimate {
		t.Errorf("an old review of an honest payment ends as %v, %t", label, ok)
	}
}
