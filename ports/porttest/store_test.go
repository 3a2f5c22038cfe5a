package porttest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/ports"
)

// flawedStore keeps the contract but for the flaw that it is given.
type flawedStore struct {
	flaw       string
	mu         sync.Mutex
	closed     bool
	records    map[string]*fraud.Record
	checkpoint []byte
}

func flawed(flaw string) func() OpenStore {
	return func() OpenStore {
		s := &flawedStore{flaw: flaw}
		return func() (ports.Store, error) {
			if s.closed = false; s.records == nil || flaw == "volatile" {
				s.records, s.checkpoint = map[string]*fraud.Record{}, nil
			}
			return s, nil
		}
	}
}

func (s *flawedStore) do(ctx context.Context, work func()) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.closed && s.flaw != "immortal":
		return errors.New("closed")
	case ctx.Err() != nil && s.flaw != "deaf":
		return ctx.Err()
	}
	work()
	return nil
}

func (s *flawedStore) clone(r *fraud.Record) *fraud.Record {
	if r == nil || s.flaw == "shares" {
		return r
	}
	c := withoutEvidence(r)
	c.Time, c.Attributes, c.Features, c.Labels = c.Time.UTC(), maps.Clone(c.Attributes), maps.Clone(c.Features), slices.Clone(c.Labels)
	if o := c.Outcome; o != nil {
		o.Probabilities, o.Reasons, o.Degraded = slices.Clone(o.Probabilities), slices.Clone(o.Reasons), slices.Clone(o.Degraded)
		if e := r.Outcome.Evidence; e != nil {
			o.Evidence = &fraud.Evidence{Edition: e.Edition, Numbers: slices.Clone(e.Numbers), Texts: slices.Clone(e.Texts)}
			if s.flaw == "one zero" {
				o.Evidence.Numbers[1] = 0
			}
		}
	}
	return c
}

func (s *flawedStore) Save(ctx context.Context, records []*fraud.Record) error {
	return s.do(ctx, func() {
		for _, r := range records {
			r = s.clone(r)
			if old := s.records[r.ID]; old != nil && old.Outcome != nil && r.Outcome != nil && s.flaw != "drops evidence" {
				r.Outcome.Evidence = cmp.Or(r.Outcome.Evidence, old.Outcome.Evidence)
			}
			s.records[r.ID] = r
		}
	})
}

func (s *flawedStore) Find(ctx context.Context, ids []string) (found []*fraud.Record, err error) {
	err = s.do(ctx, func() {
		for _, id := range ids {
			found = append(found, s.clone(s.records[id]))
		}
	})
	return found, err
}

func (s *flawedStore) Scan(ctx context.Context, scope ports.Scope) iter.Seq2[*fraud.Record, error] {
	if s.flaw == "restarts" {
		scope.After = nil
	}
	return func(yield func(*fraud.Record, error) bool) {
		var all []*fraud.Record
		if err := s.do(ctx, func() { all = slices.Collect(maps.Values(s.records)) }); err != nil {
			yield(nil, err)
		}
		for i, r := range inScope(all, scope) {
			if s.flaw == "loses its place" && i > 0 && len(s.records) != len(all) {
				continue
			}
			if !yield(s.clone(r), nil) {
				return
			}
		}
	}
}

func (s *flawedStore) Reviews(ctx context.Context, scope ports.ReviewScope) (page ports.ReviewPage, err error) {
	if s.flaw == "any merchant" {
		scope.Merchant = ""
	}
	err = s.do(ctx, func() {
		var all []*fraud.Record
		for _, r := range s.records {
			if r = s.clone(r); s.flaw == "never reopens" && len(r.Labels) > 3 {
				continue
			}
			all = append(all, r)
		}
		page.Records, page.Open = inQueue(all, scope), len(inQueue(all, ports.ReviewScope{}))
		if len(page.Records) > scope.Limit {
			page.Records, page.Next = page.Records[:scope.Limit], new(page.Records[scope.Limit-1].Rank())
		}
	})
	return page, err
}

func (s *flawedStore) Forget(ctx context.Context, before time.Time) error {
	if s.flaw == "forgets more" {
		before = before.Add(1)
	}
	return s.do(ctx, func() {
		maps.DeleteFunc(s.records, func(_ string, r *fraud.Record) bool { return r.Time.Before(before) })
	})
}

func (s *flawedStore) SaveCheckpoint(ctx context.Context, checkpoint []byte) error {
	return s.do(ctx, func() { s.checkpoint = bytes.Clone(checkpoint) })
}

func (s *flawedStore) Checkpoint(ctx context.Context) (checkpoint []byte, err error) {
	err = s.do(ctx, func() { checkpoint = bytes.Clone(s.checkpoint) })
	return checkpoint, err
}

func (s *flawedStore) Ready() error { return s.do(context.Background(), func() {}) }

func (s *flawedStore) Close() error {
	s.closed = true
	return nil
}

func TestStoreChecksPassASoundStore(t *testing.T) { Store(t, flawed("")) }

func TestStoreChecksCatchFlaws(t *testing.T) {
	for _, tc := range [][2]string{
		{"one zero", "keeps every bit"},
		{"volatile", "keeps every bit"},
		{"volatile", "keeps the last checkpoint"},
		{"shares", "shares no memory"},
		{"drops evidence", "replaces records"},
		{"restarts", "scans any scope"},
		{"loses its place", "scans each record once"},
		{"any merchant", "pages through"},
		{"never reopens", "keeps the reviews"},
		{"forgets more", "forgets all"},
		{"deaf", "stops when"},
		{"immortal", "fails once closed"},
	} {
		checks := StoreChecks(flawed(tc[0]))
		check := checks[slices.IndexFunc(checks, func(c Check) bool { return strings.HasPrefix(c.Name, tc[1]) })]
		if check.Run(t.Context()) == nil {
			t.Errorf("%q missed the flaw %q", check.Name, tc[0])
		}
	}
}
