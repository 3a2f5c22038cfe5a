package feature

import (
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/fraudd/fraudd/core/fraud"
)

// A payer feeds an engine payments that have every field.
type payer struct {
	*Engine
	tx  fraud.Transaction
	seq uint64
	row []float32
}

func newPayer() *payer {
	return &payer{Engine: NewEngine(7 * day), tx: fraud.Transaction{
		Account: "a", Amount: 10, Time: time.Unix(0, 0).UTC(), Merchant: "m", Category: "c", Country: "GB", Device: "d",
		Place: fraud.Place{Lat: 51, Known: true},
	}}
}

func (p *payer) payAfter(gap time.Duration) {
	p.seq++
	p.tx.Time = p.tx.Time.Add(gap)
	p.row = p.Pay(p.row[:0], p.seq, &p.tx)
}

func TestLabelCanBeCorrected(t *testing.T) {
	p := newPayer()
	p.payAfter(0)
	for _, step := range []struct {
		label fraud.Decision
		want  float32
	}{{fraud.Fraudulent, 1}, {fraud.Fraudulent, 1}, {fraud.Legitimate, 0}, {fraud.Fraudulent, 1}} {
		p.Label(1, step.label)
		p.payAfter(time.Minute)
		if got := p.row[slices.Index(Card(), "prev_fraud_score")]; got != step.want {
			t.Fatalf("after the label %s the account's fraud rate is %v, want %v", step.label, got, step.want)
		}
	}
}

func TestLatePaymentCountsAsRecent(t *testing.T) {
	p := newPayer()
	p.payAfter(0)
	p.payAfter(-2 * year)
	p.payAfter(2*year + time.Minute)
	if got := p.row[slices.Index(Card(), "velocity_1h")]; got != 0.3 {
		t.Errorf("velocity_1h is %v, want 0.3", got)
	}
}

func TestKnownKeysAllocateNothing(t *testing.T) {
	p := newPayer()
	payForAYear := func() {
		for range year / time.Hour {
			p.payAfter(time.Hour)
		}
	}
	// AllocsPerRun's first, uncounted run fills the windows.
	if allocs := testing.AllocsPerRun(1, payForAYear); allocs != 0 {
		t.Errorf("a year of payments allocated %v times", allocs)
	}
}

func TestQuietKeysExpire(t *testing.T) {
	p := newPayer()
	for i := range 10 * 365 {
		p.tx.Account, p.tx.Merchant = strconv.Itoa(i), strconv.Itoa(i)
		p.payAfter(day)
	}
	for _, g := range p.groups {
		if most := 2 * int(g.reach/day.Microseconds()); len(g.lastPaid) > most {
			t.Errorf("the windows by %v hold %d keys, want at most %d", g.by, len(g.lastPaid), most)
		}
	}
}

func BenchmarkHotKey(b *testing.B) {
	p := newPayer()
	for b.Loop() {
		p.payAfter(time.Minute)
	}
}
