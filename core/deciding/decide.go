package deciding

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/fraudd/fraudd/core/feature"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/scoring"
)

const (
	longestQueue = 512
	// fullBatch is enough requests to make light of the hops and the commit that they share.
	fullBatch = 32
	// patience is how long requests wait for the batch ahead of them to be scored. That wait is
	// all that makes a batch, and its limit keeps a slow plugin from holding up other rows.
	patience = 2 * time.Millisecond
)

var (
	errClosed = unavailable(errors.New("the daemon is stopping"))
	errLost   = errors.New("it has lost the payment")
)

type request struct {
	record  *fraud.Record
	explain bool
	// refusal is the answer, unless the payment was decided before.
	refusal error
	done    chan error
}

// A lot is the requests that one judge decides together. It holds the judge in force.
type lot struct {
	inForce, decider *Judge
	explain          bool
	requests         []*request
	records          []*fraud.Record
	features         *feature.Batch
	horizon          time.Time
	// scored is nil if they could not be.
	scored *scoring.Batch
	// kept holds, by row, the id of each payment whose stored decision is the lot's, and else "".
	kept []string
}

func (l *lot) release() {
	if l.scored != nil {
		l.scored.Release()
	}
	l.inForce.frames.Put(l.features)
	l.inForce.Release()
}

// Decide returns the record of a payment once it is durable. A payment that was decided before
// gets that record again. Decide keeps the payment's maps.
func (s *Service) Decide(p *Payment) (*fraud.Record, error) {
	judge := s.judge.Load()
	record, err := p.admitted(zoneOf(judge.Features), s.Mask, time.Now())
	if err != nil {
		return nil, err
	}
	s.ids.lock(record.ID)
	defer s.ids.unlock(record.ID)
	r := &request{record: record, explain: p.Explain, refusal: judge.deciderOf(record.Account).check(&record.Transaction), done: make(chan error, 1)}
	s.enqueue(r)
	if err := <-r.done; err != nil {
		if errors.Is(err, ErrUnavailable) {
			s.Watcher.Unstored()
		}
		return nil, err
	}
	return r.record, nil
}

func (s *Service) enqueue(r *request) {
	s.intake.RLock()
	defer s.intake.RUnlock()
	if s.closed {
		r.done <- errClosed
	} else {
		s.queue <- r
	}
}

func answer(requests []*request, err error) {
	for _, r := range requests {
		r.done <- err
	}
}

func recordsOf(requests []*request) []*fraud.Record {
	records := make([]*fraud.Record, len(requests))
	for i, r := range requests {
		records[i] = r.record
	}
	return records
}

// collect makes batches of the requests, until the queue is closed.
func (s *Service) collect() {
	ctx, timer := context.Background(), time.NewTimer(patience)
	for first := range s.queue {
		// Were all that wait to go together, they would come back together too, and the cores would take turns.
		waiting := 1 + len(s.queue)
		batch := append(make([]*request, 0, min(waiting, max(fullBatch, waiting/2))), first)
		for len(batch) < cap(batch) {
			batch = append(batch, <-s.queue)
		}
		lots, others := s.enter(ctx, batch)
		if len(others) > 0 {
			s.settling.Go(func() { s.repeat(ctx, others) })
		}
		if len(lots) == 0 {
			continue
		}
		scored := make(chan struct{})
		tell := sync.OnceFunc(func() { close(scored) })
		for _, l := range lots {
			s.settling.Go(func() { s.settle(ctx, l, tell) })
		}
		timer.Reset(patience)
		select {
		case <-scored:
		case <-timer.C:
		}
	}
}

// enter adds the new payments of a batch to the history. Each is claimed before the journal is
// read, so of two that race through different daemons, at least one sees the other.
func (s *Service) enter(ctx context.Context, batch []*request) (lots []*lot, others []*request) {
	unready := unavailable(s.awaitStore())
	batch = slices.DeleteFunc(batch, func(r *request) bool {
		if r.refusal = cmp.Or(r.refusal, unready); r.refusal != nil {
			others = append(others, r)
		}
		return r.refusal != nil
	})
	if len(batch) == 0 {
		return nil, others
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	now, seat := time.Now(), s.journal.Seat()
	for _, r := range batch {
		s.history.receive(r.record, now, seat)
	}
	saved, err := s.journal.Claim(ctx, recordsOf(batch))
	if err != nil {
		answer(batch, unavailable(err))
		return nil, others
	}
	claimed := batch[:0]
	for i, r := range batch {
		if saved[i] {
			claimed = append(claimed, r)
		} else {
			others = append(others, r)
		}
	}
	return s.featurise(ctx, claimed, false), others
}

// repeat answers requests from the store. A payment that is there without a decision was
// imported, or claimed by a daemon that may never finish, and is decided now.
func (s *Service) repeat(ctx context.Context, requests []*request) {
	found, err := s.store.Find(ctx, idsOf(recordsOf(requests)))
	if err != nil {
		answer(requests, unavailable(err))
		return
	}
	var undecided []*request
	for i, r := range requests {
		stored := found[i]
		if stored == nil {
			r.done <- cmp.Or(r.refusal, unavailable(errLost))
			continue
		}
		err := conflict(stored, r.record)
		if r.record = stored; err != nil || stored.Outcome != nil {
			r.done <- err
		} else if r.refusal != nil {
			r.done <- r.refusal
		} else {
			undecided = append(undecided, r)
		}
	}
	if len(undecided) == 0 {
		return
	}
	s.mu.Lock()
	lots := s.featurise(ctx, undecided, true)
	s.mu.Unlock()
	for _, l := range lots {
		s.settling.Go(func() { s.settle(ctx, l, func() {}) })
	}
}

// featurise brings the history, whose lock the caller holds, up to date, and makes lots of some
// requests, nearly always one. known says that the history has their payments already.
func (s *Service) featurise(ctx context.Context, requests []*request, known bool) (lots []*lot) {
	if len(requests) == 0 {
		return nil
	}
	var own []*fraud.Record
	if !known {
		own = recordsOf(requests)
	}
	if err := s.noteGap(s.history.catchUp(ctx, own)); err != nil {
		s.journal.abandon(own)
		answer(requests, unavailable(err))
		return nil
	}
	judge := s.judge.Load()
	for _, r := range requests {
		decider := judge.deciderOf(r.record.Account)
		i := slices.IndexFunc(lots, func(l *lot) bool { return l.decider == decider && l.explain == r.explain })
		if i < 0 {
			i, lots = len(lots), append(lots, &lot{inForce: s.Hold(), decider: decider, explain: r.explain, requests: make([]*request, 0, len(requests))})
		}
		lots[i].requests = append(lots[i].requests, r)
	}
	for _, l := range lots {
		l.records, l.features = recordsOf(l.requests), judge.frames.Get().(*feature.Batch)
		s.history.featurise(l.features, l.records, known)
		l.horizon = s.history.engine.Horizon()
	}
	return lots
}

// settle answers a lot. It calls scored once it has only the store left to wait for.
func (s *Service) settle(ctx context.Context, l *lot, scored func()) {
	changes := make([]fraud.Change, len(l.records))
	for i, r := range l.records {
		changes[i] = fraud.Change{Record: r, Since: r.Revision()}
	}
	l.scored = l.decider.decide(ctx, l.records, &l.features.Frame, l.horizon, l.explain)
	scored()

	saved, err := s.journal.Amend(ctx, changes)
	if err != nil {
		answer(l.requests, unavailable(err))
		l.release()
		return
	}
	l.kept = idsOf(l.records)
	for i, r := range l.requests {
		if !saved[i] {
			saved[i], err = s.contest(ctx, r)
		}
		if saved[i] {
			s.Watcher.Decided(r.record)
		} else {
			l.kept[i] = ""
		}
		r.done <- err
		err = nil
	}
	s.passToShadows(l)
}

// contest stores the decision of a request whose record another daemon has changed meanwhile. If
// that has decided it, the request gets that record.
func (s *Service) contest(ctx context.Context, r *request) (won bool, err error) {
	own := r.record
	err = s.amend(ctx, []string{own.ID}, func(_ int, stored *fraud.Record) error {
		if stored == nil || stored.Position() != own.Position() {
			return unavailable(errLost)
		}
		if r.record, won = stored, stored.Outcome == nil; won {
			stored.Outcome = own.Outcome
		}
		return nil
	})
	return won && err == nil, err
}
