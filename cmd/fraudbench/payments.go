package main

import (
	"context"
	"errors"
	"iter"
	"os"
	"sync/atomic"
	"time"

	"github.com/fraudd/fraudd/adapters/dataset"
	"github.com/fraudd/fraudd/adapters/feeder"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/simulate"
)

// traffic writes the history, and returns its length and the requests that follow it.
func (l *lab) traffic(accounts, wanted int) (warm int, requests [][]byte, err error) {
	opts := simulate.Defaults()
	opts.Seed, opts.Accounts, opts.Days = 2, accounts, warmDays+2*wanted/accounts+1
	opts.Start = time.Now().AddDate(-1, 0, -opts.Days) // so that no label lies ahead
	if err := opts.Validate(); err != nil {
		return 0, nil, err
	}
	pull, stop := iter.Pull(simulate.Log(opts))
	defer stop()
	count := 0
	next := func() (fraud.Entry, bool) {
		e, ok := pull()
		if count++; count%hotShare == 0 {
			e.Merchant = "hot"
		}
		return e, ok
	}

	history, err := os.Create(l.path("history.csv"))
	if err != nil {
		return 0, nil, err
	}
	err = dataset.WriteLog(history, func(yield func(fraud.Entry) bool) {
		for e, ok := next(); ok && e.Time.Sub(opts.Start) < warmDays*day && yield(e); e, ok = next() {
			warm++
		}
	})
	for e, ok := next(); ok && len(requests) < wanted; e, ok = next() {
		requests = append(requests, post("/v1/decisions", feeder.Request(&e.Transaction)))
	}
	return warm, requests, errors.Join(err, history.Close())
}

// A payer sends the payments that are next in time, each once, so some overtake others.
type payer struct {
	*httpClient
	next *atomic.Int64
}

func (p *payer) call(ctx context.Context, _ int) error {
	request := int(p.next.Add(1)) - 1
	if request >= len(p.requests) {
		return errors.New("the simulated payments ran out")
	}
	return p.httpClient.call(ctx, request)
}
