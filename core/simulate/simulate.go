// Package simulate invents a log of card payments with three-class labels: honest
// customers with untidy habits, and four kinds of fraud that hide among them.
package simulate

import (
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/fraudd/fraudd/core/fraud"
)

// The limits of [Options].
const (
	maxAccounts         = 1_000_000
	maxDays             = 3650
	firstYear, lastYear = 1970, 2200
)

const day = 24 * time.Hour

// Options say which log to invent.
type Options struct {
	// Seed is the only source of chance.
	Seed uint64
	// Accounts is how many are open at any time, from 1 to 1,000,000. Each pays
	// about once a day.
	Accounts int
	// Days is the length of the log, from 1 to 3,650.
	Days int
	// Start is when the log begins, in the years 1970 to 2200.
	Start time.Time
}

// Defaults give about a quarter of a million payments.
func Defaults() Options {
	return Options{Seed: 1, Accounts: 2000, Days: 120, Start: time.Date(2025, time.January, 1, 0, 0, 0, 0, time.UTC)}
}

// Validate returns an error if an option is past its limits.
func (o Options) Validate() error {
	switch {
	case o.Accounts < 1 || o.Accounts > maxAccounts:
		return fmt.Errorf("cannot simulate %d accounts; give 1 to %d", o.Accounts, maxAccounts)
	case o.Days < 1 || o.Days > maxDays:
		return fmt.Errorf("cannot simulate %d days; give 1 to %d", o.Days, maxDays)
	case o.Start.Year() < firstYear || o.Start.Year() > lastYear:
		return fmt.Errorf("cannot start on %s; give a date in the years %d to %d", o.Start.Format(time.DateOnly), firstYear, lastYear)
	}
	return nil
}

// Log yields the payments for valid options, in time order. The same options give
// the same log, and more days only add to its end. It holds about one day of
// payments at a time.
func Log(o Options) iter.Seq[fraud.Entry] {
	return func(yield func(fraud.Entry) bool) {
		start := o.Start.UTC()
		end := start.AddDate(0, 0, o.Days)
		for entry := range endless(o.Seed, o.Accounts, start.Truncate(day)) {
			if !entry.Time.Before(end) || !entry.Time.Before(start) && !yield(entry) {
				return
			}
		}
	}
}

func endless(seed uint64, accounts int, firstDay time.Time) iter.Seq[fraud.Entry] {
	return func(yield func(fraud.Entry) bool) {
		for w := newWorld(seed, accounts, firstDay); ; {
			for _, entry := range w.liveOneDay() {
				if !yield(*entry) {
					return
				}
			}
		}
	}
}

// liveOneDay returns today's payments in time order, and moves on to tomorrow.
func (w *world) liveOneDay() []*fraud.Entry {
	w.breachMerchants()
	for i := range w.customers {
		c := &w.customers[i]
		w.live(c)
		w.attack(c)
	}
	w.today = w.today.Add(day)

	slices.SortStableFunc(w.planned, func(a, b *fraud.Entry) int { return a.Time.Compare(b.Time) })
	n, _ := slices.BinarySearchFunc(w.planned, w.today, func(e *fraud.Entry, t time.Time) int { return e.Time.Compare(t) })
	made := w.planned[:n]
	w.planned = slices.Clone(w.planned[n:])
	return made
}
