package deciding

import (
	"cmp"
	"context"
	"fmt"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/ports"
)

// Get returns a payment's record, with its evidence.
func (s *Service) Get(ctx context.Context, id string) (*fraud.Record, error) {
	if err := tidy("id", &id, maxID); err != nil {
		return nil, err
	}
	s.ids.lock(id) // so that it is durable by now
	defer s.ids.unlock(id)
	found, err := s.store.Find(ctx, []string{id})
	if err != nil {
		return nil, unavailable(err)
	} else if found[0] == nil {
		return nil, fmt.Errorf("%w %q", ErrNotFound, id)
	}
	return found[0], nil
}

// Query chooses decisions, as a caller states it. A zero value chooses all.
type Query struct {
	Account, Decision, Rule string
	// Label may also be "none".
	Label       string
	From, Until string
	Limit       int
	// Cursor is that of the page before.
	Cursor string
}

const (
	// mostExamined bounds the work on one page, which may so be short without being the last.
	mostExamined = 100_000
	noLabel      = "none"
)

// List returns a page of decisions without their evidence, the latest payment first. The
// cursor is "" if there are no more.
func (s *Service) List(ctx context.Context, q Query) (page []*fraud.Record, cursor string, err error) {
	scope, err := s.scope(q)
	if err != nil {
		return nil, "", err
	}
	var last fraud.Position
	examined := 0
	for r, err := range s.store.Scan(ctx, scope) {
		if err != nil {
			return nil, "", unavailable(err)
		}
		chosen := q.chooses(r)
		if examined++; examined > mostExamined || chosen && len(page) == cmp.Or(q.Limit, defaultPage) {
			return page, formatCursor(last.Time, last.Received), nil
		}
		if last = r.Position(); chosen {
			page = append(page, r)
		}
	}
	return page, "", nil
}

func (s *Service) scope(q Query) (scope ports.Scope, err error) {
	errs := []error{tidy("account", &q.Account, maxText)}
	note := func(_ fraud.Decision, err error) { errs = append(errs, err) }
	if q.Decision != "" {
		note(parseDecision("decision", q.Decision))
	}
	if q.Label != "" && q.Label != noLabel {
		note(parseDecision("label", q.Label))
	}
	if errs = append(errs, checkLimit(q.Limit)); q.Cursor != "" {
		scope.After = new(fraud.Position)
		errs = append(errs, parseCursor(q.Cursor, &scope.After.Time, &scope.After.Received))
	}
	var errFrom, errUntil error
	scope.From, errFrom = parseTime("from", q.From, s.zone())
	scope.Until, errUntil = parseTime("until", q.Until, s.zone())
	scope.Account, scope.NewestFirst = s.Mask.Of(q.Account), true
	return scope, cmp.Or(append(errs, errFrom, errUntil)...)
}

func (q Query) chooses(r *fraud.Record) bool {
	label := noLabel
	if n := len(r.Labels); n > 0 {
		label = string(r.Labels[n-1].Class)
	}
	is := func(want, have string) bool { return want == "" || want == have }
	return r.Outcome != nil && is(q.Decision, string(r.Outcome.Decision)) && is(q.Rule, r.Outcome.Rule) && is(q.Label, label)
}
