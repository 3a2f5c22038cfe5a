package feature

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/name"
)

// Replay returns the features that each payment of the log had when it was made,
// one row for each entry, in the log's order. Payments are replayed by time, and
// at equal times in the log's order. A label arrives at its own time, or else
// labelDelay after its payment.
//
// The columns are those of [Card], and then the payments' own Features by name.
// One that is named like a feature of the card replaces the computed value.
func Replay(ctx context.Context, log fraud.Log, labelDelay time.Duration) (*fraud.Table, error) {
	if labelDelay < 0 {
		return nil, fmt.Errorf("the label delay is %v, but a label cannot precede its payment; give 0 or more", labelDelay)
	}
	plan, err := newSchedule(ctx, log, labelDelay)
	if err != nil {
		return nil, err
	}
	table := &fraud.Table{N: log.Len()}
	for _, feature := range Card() {
		table.Columns = append(table.Columns, fraud.Column{Name: feature, Numbers: make([]float32, table.N)})
	}
	if err := plan.play(ctx, log, NewEngine(labelDelay), table.Columns); err != nil {
		return nil, err
	}
	if err := addExtras(ctx, table, log, slices.Sorted(maps.Keys(plan.extras))); err != nil {
		return nil, err
	}
	return table, nil
}

// An event is the moment of a payment.
type event struct {
	at  micros
	row int
}

func (a event) compare(b event) int {
	return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.row, b.row))
}

// A schedule is the order in which a log happened.
type schedule struct {
	payments []event
	labels   []labelEvent
	extras   map[string]bool
}

type labelEvent struct {
	at      micros
	payment event
	label   fraud.Decision
}

func newSchedule(ctx context.Context, log fraud.Log, labelDelay time.Duration) (*schedule, error) {
	s := &schedule{payments: make([]event, log.Len()), extras: map[string]bool{}}
	for row := range s.payments {
		if err := interrupted(ctx, row); err != nil {
			return nil, err
		}
		entry := log.At(row)
		paid := event{entry.Time.UnixMicro(), row}
		s.payments[row] = paid
		for extra := range entry.Features {
			s.extras[extra] = true
		}

		due := paid.at + labelDelay.Microseconds()
		known := due
		if !entry.LabelTime.IsZero() {
			known = max(entry.LabelTime.UnixMicro(), paid.at)
		}
		// Most labels only confirm what the engine has assumed by then.
		if entry.Label == fraud.Fraudulent || entry.Label != "" && known < due {
			s.labels = append(s.labels, labelEvent{known, paid, entry.Label})
		}
	}
	slices.SortFunc(s.payments, event.compare)
	slices.SortFunc(s.labels, func(a, b labelEvent) int { return cmp.Or(cmp.Compare(a.at, b.at), a.payment.compare(b.payment)) })
	return s, nil
}

// play feeds the engine, with each payment's place in time as its seq.
func (s *schedule) play(ctx context.Context, log fraud.Log, engine *Engine, columns []fraud.Column) error {
	var (
		entry    fraud.Entry
		features []float32
		labels   = s.labels
	)
	for seq, paid := range s.payments {
		if err := interrupted(ctx, seq); err != nil {
			return err
		}
		for ; len(labels) > 0 && labels[0].precedes(paid); labels = labels[1:] {
			labelled, _ := slices.BinarySearchFunc(s.payments, labels[0].payment, event.compare)
			engine.Label(uint64(labelled), labels[0].label)
		}
		entry = log.At(paid.row)
		features = engine.Pay(features[:0], uint64(seq), &entry.Transaction)
		for j, x := range features {
			columns[j].Numbers[paid.row] = x
		}
	}
	return nil
}

// precedes reports whether a payment may see the label. A label follows its own
// payment even if they have the same time.
func (l labelEvent) precedes(paid event) bool { return l.at <= paid.at && l.payment.compare(paid) < 0 }

// addExtras copies the named Features of each payment into the table.
func addExtras(ctx context.Context, table *fraud.Table, log fraud.Log, extras []string) error {
	if len(extras) == 0 {
		return nil
	}
	card := Card()
	columns := make([][]float32, len(extras))
	for j, extra := range extras {
		if computed := slices.Index(card, name.Fold(extra)); computed >= 0 {
			columns[j] = table.Columns[computed].Numbers
			continue
		}
		columns[j] = slices.Repeat([]float32{fraud.Missing()}, table.N)
		table.Columns = append(table.Columns, fraud.Column{Name: extra, Numbers: columns[j]})
	}
	for row := range table.N {
		if err := interrupted(ctx, row); err != nil {
			return err
		}
		given := log.At(row).Features
		for j, extra := range extras {
			if x, ok := given[extra]; ok && !fraud.IsMissing(x) {
				columns[j][row] = fraud.Narrow(float64(x))
			}
		}
	}
	return nil
}

// interrupted asks ctx only now and then, since a row takes under a microsecond.
func interrupted(ctx context.Context, row int) error {
	if row%4096 != 0 {
		return nil
	}
	return ctx.Err()
}
