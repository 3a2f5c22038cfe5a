package deciding

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/fraudd/fraudd/core/feature"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/scoring"
	"github.com/fraudd/fraudd/ports"
)

// Import adds a log to a store that no [Service] is using.
type Import struct {
	Store      ports.Store
	Log        fraud.Log
	Mask       fraud.Mask
	LabelDelay time.Duration
	// Progress is told the share of the work that is done.
	Progress func(float64)

	now time.Time
	ids []string
	// oldest is the time of the first payment that is new, if any is.
	oldest *time.Time
}

// Imported counts what became of a log's payments.
type Imported struct {
	// Known were there already. Of those, Relabelled got a newer label, and Outdated keep
	// another label than the log's.
	New, Known, Relabelled, Outdated int
	// Foreign have an account that was hashed with another key, and so will not meet its card again.
	Foreign int
}

const importRows = 8192

// Run checks the whole log before it saves any of it. A fault is a [*scoring.RowError]. If it is
// interrupted, or run again, each payment still counts once.
func (im *Import) Run(ctx context.Context) (counts Imported, err error) {
	im.now, im.ids = time.Now().UTC(), make([]string, im.Log.Len())
	order, err := im.distinct(feature.InOrder(im.Log))
	if err != nil || len(order) == 0 {
		return counts, err
	}
	done := 0
	each := func(use func([]*fraud.Record) error, counts *Imported) error {
		for rows := range slices.Chunk(order, importRows) {
			records, err := im.news(ctx, rows, counts)
			if err == nil {
				err = use(records)
			}
			if err != nil {
				return err
			}
			done += len(rows)
			im.Progress(float64(done) / float64(2*len(order)))
		}
		return nil
	}
	counts.Known = im.Log.Len() - len(order)
	if err := each(func([]*fraud.Record) error { return nil }, &counts); err != nil {
		return counts, err
	}
	if err := im.dropCheckpoint(ctx); err != nil {
		return counts, err
	}
	return counts, each(func(records []*fraud.Record) error { return im.Store.Save(ctx, records) }, new(Imported))
}

// distinct gives each payment its id, and leaves out the rows that only repeat an earlier one.
func (im *Import) distinct(order []int) (kept []int, err error) {
	first, alike := make(map[string]int, len(order)), make(map[string]int)
	for _, row := range order {
		r, err := im.record(row)
		if err != nil {
			return nil, err
		}
		if r.ID == unnamed {
			// The same log gives the same ids, and equal rows are still two payments.
			sum := sha256.Sum256(fmt.Appendf(nil, "%d %v %q %v %d %d %q %v",
				r.Time.UnixMicro(), r.Amount, []string{r.Account, r.Currency, r.Merchant, r.Category, r.Country, r.HomeCountry, r.Device},
				r.Place, r.CardPresent, r.AccountOpened.UnixMicro(), r.Attributes, r.Features))
			r.ID = fmt.Sprintf("import-%x", sum[:10])
			alike[r.ID]++
			r.ID = fmt.Sprint(r.ID, "-", alike[r.ID])
		}
		im.ids[row] = r.ID
		earlier, twice := first[r.ID]
		if !twice {
			first[r.ID], kept = row, append(kept, row)
			continue
		}
		same, _ := im.record(earlier)
		if err := conflict(same, r); err != nil {
			return nil, &scoring.RowError{Row: row, Err: err}
		} else if !slices.EqualFunc(same.Labels, r.Labels, fraud.Label.Same) {
			return nil, &scoring.RowError{Row: row, Err: fmt.Errorf("%q came before with another label; keep one of the rows", r.ID)}
		}
	}
	return kept, nil
}

// unnamed stands for the id of a payment that has none yet.
const unnamed = "(no id)"

func (im *Import) record(row int) (*fraud.Record, error) {
	entry := im.Log.At(row)
	if err := cmp.Or(tidy("label_by", &entry.LabelAuthor.By, maxText), tidy("label_key", &entry.LabelAuthor.Key, maxText)); err != nil {
		return nil, &scoring.RowError{Row: row, Err: err}
	}
	r := &fraud.Record{Transaction: entry.Transaction, Received: im.now.Add(time.Duration(row)), Labels: entry.AppendLabel(nil, im.LabelDelay)}
	for i := range r.Labels {
		r.Labels[i].Time = r.Labels[i].Time.Truncate(time.Microsecond).UTC()
	}
	if entry.Decision != "" {
		r.Outcome = &fraud.Outcome{Decision: entry.Decision}
	}
	r.ID = cmp.Or(im.ids[row], r.ID, unnamed)
	// An export dates a label that came with no time, which may put it a delay ahead.
	if err := cmp.Or(admit(&r.Transaction, im.Mask, im.now), checkNotAhead("label_time", entry.LabelTime, im.now.Add(im.LabelDelay))); err != nil {
		return nil, &scoring.RowError{Row: row, Err: err}
	}
	return r, nil
}

// news returns the records to save for some rows.
func (im *Import) news(ctx context.Context, rows []int, counts *Imported) (records []*fraud.Record, err error) {
	ids := make([]string, len(rows))
	for i, row := range rows {
		ids[i] = im.ids[row]
	}
	found, err := im.Store.Find(ctx, ids)
	if err != nil {
		return nil, err
	}
	for i, row := range rows {
		r, _ := im.record(row) // distinct has checked it
		stored := found[i]
		if im.Mask.IsForeign(r.Account) {
			counts.Foreign++
		}
		if stored == nil {
			counts.New, records, im.oldest = counts.New+1, append(records, r), cmp.Or(im.oldest, &r.Time)
			continue
		}
		if err := conflict(stored, r); err != nil {
			return nil, &scoring.RowError{Row: row, Err: err}
		}
		switch counts.Known++; {
		case len(r.Labels) == 0, len(stored.Labels) > 0 && stored.Labels[len(stored.Labels)-1].Class == r.Labels[0].Class:
		case im.supersedes(r.Labels[0], stored):
			stored.Labels = append(stored.Labels, r.Labels...)
			counts.Relabelled, records = counts.Relabelled+1, append(records, stored)
		default:
			counts.Outdated++
		}
	}
	return records, nil
}

// supersedes reports whether a log's label is news to a stored payment. An old log must not undo
// a later correction, but a label that came with no time of its own is not known to be later.
func (im *Import) supersedes(logged fraud.Label, stored *fraud.Record) bool {
	if len(stored.Labels) == 0 {
		return true
	}
	last := stored.Labels[len(stored.Labels)-1]
	undated := len(stored.Labels) == 1 && last.Time.Equal(stored.Time.Add(im.LabelDelay))
	return (undated || !logged.Time.Before(last.Time)) && !slices.ContainsFunc(stored.Labels, logged.Same)
}

// dropCheckpoint has the next start recall the whole store, if that is about to get an older past.
func (im *Import) dropCheckpoint(ctx context.Context) error {
	if im.oldest == nil {
		return nil
	}
	checkpoint, err := im.Store.Checkpoint(ctx)
	if err != nil {
		return err
	}
	if covers, err := feature.Covers(checkpoint, *im.oldest); err == nil && !covers {
		return nil
	}
	return im.Store.SaveCheckpoint(ctx, nil)
}
