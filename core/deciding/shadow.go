package deciding

import (
	"context"
	"slices"
	"time"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/scoring"
)

const (
	// longestShadowQueue is in lots. Any more go without their shadows, so that none is delayed.
	longestShadowQueue = 1024
	// shadowWrite is the most payments whose shadows wait for others, to share a commit.
	shadowWrite = 256
	// shadowGrace is how long a judge that is no longer in force may go on with its shadows.
	shadowGrace = 3 * time.Second
)

// passToShadows releases a lot that has been answered, now or once it is shadowed.
func (s *Service) passToShadows(l *lot) {
	l.requests, l.records = nil, nil // which are their callers' now
	if l.decider == l.inForce && len(l.inForce.shadows)+len(l.inForce.shadowRules) == 0 {
		l.release()
		return
	}
	select {
	case s.shadows <- l:
	default:
		s.Watcher.Unshadowed(len(l.kept))
		l.release()
	}
}

// shadow works off the lots that have been answered, until there will be no more.
func (s *Service) shadow() {
	var ids []string
	var shadows [][]fraud.Shadow
	for l := range s.shadows {
		all := l.shadows(l.inForce.inOffice)
		if l.inForce.inOffice.Err() != nil {
			s.Watcher.Unshadowed(len(l.kept))
			all = nil
		}
		for row, own := range all {
			if id := l.kept[row]; id != "" && len(own) > 0 {
				ids, shadows = append(ids, id), append(shadows, own)
			}
		}
		if l.release(); len(ids) >= shadowWrite || len(s.shadows) == 0 {
			s.keepShadows(ids, shadows)
			ids, shadows = nil, nil
		}
	}
}

// shadows returns what each of the others would have made of each of the lot's payments.
func (l *lot) shadows(ctx context.Context) [][]fraud.Shadow {
	all, frame := make([][]fraud.Shadow, len(l.kept)), &l.features.Frame
	note := func(name string, batch *scoring.Batch) {
		for row := range all {
			all[row] = append(all[row], shadowOf(name, batch.Result(row)))
		}
	}
	ask := func(name string, judge *Judge) {
		if batch, err := judge.Score(ctx, frame, false); err == nil {
			note(name, batch)
			batch.Release()
		}
	}
	if l.decider != l.inForce {
		ask(fraud.Champion, l.inForce)
	}
	for _, judge := range l.inForce.shadows {
		ask(judge.name, judge)
	}
	for i := 0; l.scored != nil && i < len(l.decider.shadowRules); i++ {
		rule := l.decider.shadowRules[i]
		l.scored.RulePayments(ctx, l.decider.shadowFeatures.Table(frame), frame, rule.book)
		note(rule.name, l.scored)
	}
	return all
}

func shadowOf(name string, r scoring.Result) fraud.Shadow {
	return fraud.Shadow{Name: name, Decision: r.Decision, Score: r.Score, Rule: r.Rule}
}

func (s *Service) keepShadows(ids []string, shadows [][]fraud.Shadow) {
	s.ids.lock(ids...)
	defer s.ids.unlock(ids...)
	records := make([]*fraud.Record, len(ids))
	err := s.amend(context.Background(), ids, func(i int, stored *fraud.Record) error {
		if records[i] = nil; stored != nil && stored.Outcome != nil {
			records[i], stored.Outcome.Shadows = stored, shadows[i]
		}
		return nil
	})
	if err != nil {
		records = nil
	}
	records = slices.DeleteFunc(records, func(r *fraud.Record) bool { return r == nil })
	for _, r := range records {
		s.Watcher.Shadowed(r)
	}
	s.Watcher.Unshadowed(len(ids) - len(records))
}
