package deciding

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/scoring"
)

const (
	// MaxLabels is the most in one request.
	MaxLabels = 10_000
	// mostCorrections bounds what is kept for one payment.
	mostCorrections = 100
)

// Labelling is a label as a caller states it. Time is "" for now.
type Labelling struct {
	ID, Label, Time, By string
	// Key is not the caller's to state. It names the API key that the label came with.
	Key string
}

// Label keeps labels durably, or none of them if one is at fault. Each replaces what its payment
// had, from its own time on. One that only repeats it changes nothing, and so keeps its first author.
func (s *Service) Label(ctx context.Context, given []Labelling) error {
	if len(given) > MaxLabels {
		return fmt.Errorf("%w: send at most %d labels at a time", scoring.ErrTooLarge, MaxLabels)
	}
	place := func(i int, err error) error {
		if len(given) > 1 {
			return fmt.Errorf("labels[%d]: %w", i, err)
		}
		return err
	}
	var ids []string
	// Each payment has its labels, and where they were given.
	labels, places := make(map[string][]fraud.Label, len(given)), make(map[string][]int, len(given))
	for i, l := range given {
		id, label, err := l.read(s.zone())
		if err != nil {
			return place(i, err)
		}
		own := labels[id]
		if own == nil {
			ids = append(ids, id)
		}
		if own == nil || !own[len(own)-1].Same(label) {
			labels[id], places[id] = append(own, label), append(places[id], i)
		}
	}
	s.ids.lock(ids...)
	defer s.ids.unlock(ids...)
	return s.amend(ctx, ids, func(i int, r *fraud.Record) error {
		id, now := ids[i], time.Now().UTC().Truncate(time.Microsecond)
		if r == nil {
			return place(places[id][0], fmt.Errorf("%w %q", ErrNotFound, id))
		} else if repeats(r, labels[id], now) {
			return nil
		}
		for k, label := range labels[id] {
			if repeats(r, labels[id][k:k+1], now) || corrected(r, label) {
				continue
			} else if len(r.Labels) == mostCorrections {
				return place(places[id][k], fmt.Errorf("the payment has been labelled %d times, which is the most", mostCorrections))
			}
			label.Time = cmp.Or(label.Time, now)
			r.Labels = append(r.Labels, label)
		}
		return nil
	})
}

// read returns a label whose time is zero if none was given.
func (l Labelling) read(zone *time.Location) (id string, label fraud.Label, err error) {
	if err := tidy("id", &l.ID, maxID); err != nil || l.ID == "" {
		return "", label, cmp.Or(err, errors.New(`"id" is missing`))
	}
	if label.Class, err = parseDecision("label", l.Label); err != nil {
		return "", label, err
	}
	if label.Time, err = parseTime("time", l.Time, zone); err != nil {
		return "", label, err
	}
	label.Author = fraud.Author{By: l.By, Key: l.Key}
	return l.ID, label, cmp.Or(checkNotAhead("time", label.Time, time.Now()), tidy("by", &label.By, maxText))
}

func parseDecision(field, text string) (fraud.Decision, error) {
	if !slices.Contains(fraud.ThreeClasses(), text) {
		return "", fmt.Errorf("%q is %.40q; use %q, %q or %q", field, text, fraud.Legitimate, fraud.Review, fraud.Fraudulent)
	}
	return fraud.Decision(text), nil
}

// repeats reports whether labels are those that a payment got last, as in a retry.
func repeats(r *fraud.Record, labels []fraud.Label, now time.Time) bool {
	return slices.EqualFunc(r.Labels[max(len(r.Labels)-len(labels), 0):], labels, func(kept, sent fraud.Label) bool {
		return kept.Class == sent.Class && (kept.Time.Equal(sent.Time) || sent.Time.IsZero() && !kept.Time.After(now))
	})
}

// corrected reports whether a payment had this very label before a later one, which a slow
// retry must not undo.
func corrected(r *fraud.Record, label fraud.Label) bool {
	return slices.ContainsFunc(r.Labels, label.Same) && r.Labels[len(r.Labels)-1].Time.After(label.Time)
}
