// Package feeder sends made-up payments to a running daemon, over HTTP.
package feeder

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/simulate"
)

const (
	// trialPayments is how many of their own someone may have tried on a daemon that is not in real use.
	trialPayments = 20
	// The payments of a batch arrive in any order but their accounts', so it must span less than the day
	// by which a payment may be late.
	batchSpan = 12 * time.Hour
	batchSize = 2000
	// beatsPerSecond is the most live batches.
	beatsPerSecond = 20
)

// ErrInUse says that the daemon has stored payments which were not made up.
var ErrInUse = errors.New("the daemon holds payments that were not simulated")

// Options say what to send, and where.
type Options struct {
	// Options' Days are those of the past, and their Start is not used.
	simulate.Options
	// Key is the secret to send to the daemon at URL, or "".
	URL, Key string
	// Patience is how long the daemon may be away or busy.
	Patience time.Duration
	// Force feeds even a daemon that is in use.
	Force bool
}

// Tally counts what the daemon has acknowledged.
type Tally struct {
	Payments, Review, Fraudulent, Labels int
	// Reached is the time of the latest payment.
	Reached time.Time
}

// Feeder sends one stream of [simulate.Traffic]: first its past, and then the rest. Only
// [Feeder.Tally] may be called concurrently.
type Feeder struct {
	daemon *client
	// upcoming is the first payment that has not been sent, and next gives the one after it.
	upcoming fraud.Entry
	next     func() (fraud.Entry, bool)
	stop     func()
	// fedUntil is the time of the latest payment of an earlier run, or zero.
	fedUntil time.Time

	mu    sync.Mutex
	tally Tally
}

// Open waits for the daemon, and checks that it may be fed. It stores nothing there.
func Open(ctx context.Context, opts Options) (*Feeder, error) {
	daemon, err := newClient(opts.URL, opts.Key, opts.Patience)
	if err != nil {
		return nil, err
	}
	f := &Feeder{daemon: daemon}
	if err := f.inspect(ctx, opts.Force); errors.Is(err, errStranger) {
		return nil, fmt.Errorf("%s: %w; give the daemon's HTTP address, as in %s", daemon.base, err, exampleURL)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", daemon.base, err)
	}
	f.next, f.stop = iter.Pull(simulate.Traffic(opts.Options, time.Now()))
	f.take()
	return f, nil
}

func (f *Feeder) inspect(ctx context.Context, force bool) error {
	stored, err := f.daemon.latest(ctx)
	if err != nil {
		return err
	}
	others := 0
	for _, d := range stored {
		if !simulate.IsMarked(d.ID) {
			others++
		} else if f.fedUntil.IsZero() {
			f.fedUntil = d.Time
		}
	}
	if others > trialPayments && !force {
		return ErrInUse
	}
	f.daemon.met = true
	return f.daemon.label(ctx, nil) // finds a key that lacks the role
}

// Close frees the simulation and the connections.
func (f *Feeder) Close() {
	f.stop()
	f.daemon.http.CloseIdleConnections()
}

// Tally returns the counts so far.
func (f *Feeder) Tally() Tally {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.tally
}

func (f *Feeder) take() (e fraud.Entry) {
	e = f.upcoming
	f.upcoming, _ = f.next() // there is no end
	return e
}

// SendPast sends the payments up to now as fast as the daemon takes them, with the labels that are
// known of them. It leaves out those of an earlier run, but for its last batch, which may not be whole.
func (f *Feeder) SendPast(ctx context.Context) error {
	now := time.Now()
	for f.upcoming.Time.Before(f.fedUntil.Add(-batchSpan)) && ctx.Err() == nil {
		f.take()
	}
	for f.upcoming.Time.Before(now) {
		var batch []fraud.Entry
		for end := f.upcoming.Time.Add(batchSpan); len(batch) < batchSize && f.upcoming.Time.Before(end) && f.upcoming.Time.Before(now); {
			e := f.take()
			e.Transaction = simulate.MadeAt(e.Transaction, e.Time)
			batch = append(batch, e)
		}
		decisions, err := f.send(ctx, batch)
		if err == nil {
			err = f.sendLabels(ctx, batch, decisions, now)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", f.daemon.base, err)
		}
	}
	return nil
}

// SendLive sends the payments that follow, each as made at that moment, and with no labels. It keeps
// to rate a second, or less if the daemon is slower. It returns nil once ctx is done.
func (f *Feeder) SendLive(ctx context.Context, rate float64) error {
	batch := make([]fraud.Entry, int(math.Ceil(rate/beatsPerSecond)))
	beat := time.NewTicker(time.Duration(float64(len(batch)) / rate * float64(time.Second)))
	defer beat.Stop()
	for {
		for i := range batch {
			batch[i].Transaction = simulate.MadeAt(f.take().Transaction, time.Now().UTC())
		}
		if _, err := f.send(ctx, batch); err != nil && ctx.Err() == nil {
			return fmt.Errorf("%s: %w", f.daemon.base, err)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-beat.C:
		}
	}
}

// send has a batch decided: accounts side by side, and each one's payments in turn.
func (f *Feeder) send(ctx context.Context, batch []fraud.Entry) ([]fraud.Decision, error) {
	byAccount := make(map[string][]int)
	for i := range batch {
		byAccount[batch[i].Account] = append(byAccount[batch[i].Account], i)
	}
	decisions := make([]fraud.Decision, len(batch))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(connections)
	for _, own := range byAccount {
		group.Go(func() (err error) {
			for _, i := range own {
				if decisions[i], err = f.daemon.decide(ctx, batch[i].Transaction); err != nil {
					return err
				}
				f.count(batch[i].Time, decisions[i])
			}
			return nil
		})
	}
	return decisions, group.Wait()
}

func (f *Feeder) count(at time.Time, decided fraud.Decision) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.tally.Payments++; at.After(f.tally.Reached) {
		f.tally.Reached = at
	}
	switch decided {
	case fraud.Review:
		f.tally.Review++
	case fraud.Fraudulent:
		f.tally.Fraudulent++
	}
}

func (f *Feeder) sendLabels(ctx context.Context, batch []fraud.Entry, decisions []fraud.Decision, now time.Time) error {
	var labels []label
	for i, e := range batch {
		if known, ok := simulate.Known(e, decisions[i], now); ok {
			labels = append(labels, label{e.ID, known.Class, known.Time})
		}
	}
	if len(labels) == 0 {
		return nil
	}
	if err := f.daemon.label(ctx, labels); err != nil {
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.tally.Labels += len(labels)
	return nil
}
