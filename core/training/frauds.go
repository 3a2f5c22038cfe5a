package training

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/metric"
	"github.com/fraudd/fraudd/core/synth"
	"github.com/fraudd/fraudd/ports"
)

const (
	fewestToImitate = 10
	// FewestToMeasure is how many frauds it takes to hold enough of them out.
	FewestToMeasure = 50
	// measuredRows is how many rows are made to be measured, and the most that are held out.
	measuredRows = 1000
	// mostNumbers keeps the new rows within a gigabyte.
	mostNumbers = 250_000_000
)

// Frauds are the rows of a table that an augmenter is to imitate.
type Frauds struct {
	// Omitted names the columns that new rows lack.
	Omitted []Omission

	columns []fraud.Column
	rows    []int
}

// FraudsOf returns all of a table's frauds. It leaves out the columns whose values
// belong to one row or one person, unless keep names them.
func FraudsOf(table *fraud.Table, keep []string) (*Frauds, error) {
	all := indices(table.N)
	labelled := slices.DeleteFunc(all, func(row int) bool { return table.Labels.Of[row] == fraud.Unlabelled })
	f, err := fraudsAmong(labelled, table.Labels, nil)
	if err != nil {
		return nil, err
	}
	kept, err := keptColumns(table.Columns, keep)
	if err != nil {
		return nil, err
	}
	for i, column := range table.Columns {
		if why := objection(column, labelled, table.Labels); kept[i] || why == "" || why == isConstant || why == givesAway {
			f.columns = append(f.columns, column)
		} else {
			f.Omitted = append(f.Omitted, Omission{Column: column.Name, Why: why})
		}
	}
	if len(f.columns) == 0 {
		return nil, nothingLeft(f.Omitted)
	}
	sortByName(f.columns, func(c fraud.Column) string { return c.Name })
	return f, nil
}

func fraudsAmong(rows []int, labels *fraud.Labels, columns []fraud.Column) (*Frauds, error) {
	if !labels.Classes.AboutFraud() {
		return nil, fmt.Errorf("the classes %q are not about fraud; name the one to make more of with --positive", []string(labels.Classes))
	}
	rows = slices.DeleteFunc(slices.Clone(rows), func(row int) bool { return int(labels.Of[row]) != len(labels.Classes)-1 })
	if len(rows) < fewestToImitate {
		return nil, fmt.Errorf("too few frauds to imitate: there are %d, and it takes at least %d; add labelled frauds", len(rows), fewestToImitate)
	}
	return &Frauds{columns: columns, rows: rows}, nil
}

// Len counts the frauds.
func (f *Frauds) Len() int { return len(f.rows) }

// Imitate returns count new rows, in which every column keeps its kind.
func (f *Frauds) Imitate(ctx context.Context, augmenter ports.Augmenter, count int, seed uint64, report func(fraud.Progress)) (*fraud.Table, error) {
	codec, order, err := f.order(count, seed)
	if err != nil {
		return nil, err
	}
	made, err := augmenter.Augment(ctx, order, report)
	if err != nil {
		return nil, err
	}
	return codec.Decode(made), nil
}

// order returns what an augmenter is given, and the codec that reads its answer.
func (f *Frauds) order(count int, seed uint64) (*synth.Codec, fraud.Order, error) {
	codec := synth.Learn(f.columns, f.rows)
	switch width := len(codec.Names()); {
	case width == 0:
		return nil, fraud.Order{}, errors.New("the frauds are all the same, so there is nothing to imitate; add frauds or columns that differ")
	case count > mostNumbers/width:
		return nil, fraud.Order{}, fmt.Errorf("%d rows of %d numbers are too many to hold; ask for at most %d", count, width, mostNumbers/width)
	}
	return codec, fraud.Order{Columns: codec.Names(), Frauds: codec.Encode(f.columns, f.rows), Count: count, Seed: seed}, nil
}

// Trial is how an augmenter did when some of the frauds were kept from it.
type Trial struct {
	Trained, HeldOut int
	metric.Likeness
}

// Try holds out three in ten of the frauds and measures what the augmenter makes of
// the rest. It returns nil if there are fewer than [FewestToMeasure].
func (f *Frauds) Try(ctx context.Context, augmenter ports.Augmenter, seed uint64, report func(fraud.Progress)) (*Trial, error) {
	if f.Len() < FewestToMeasure {
		return nil, nil
	}
	shuffled := pick(f.rows, rand.New(rand.NewPCG(seed, 1)).Perm(f.Len()))
	n := min(portion(f.Len(), 0.3), measuredRows)
	heldOut, train := shuffled[:n], shuffled[n:]
	made, err := (&Frauds{columns: f.columns, rows: train}).Imitate(ctx, augmenter, measuredRows, seed, report)
	if err != nil {
		return nil, err
	}
	codec := synth.Learn(f.columns, train)
	likeness := metric.MeasureLikeness(codec.Encode(made.Columns, indices(made.N)), codec.Encode(f.columns, train), codec.Encode(f.columns, heldOut))
	return &Trial{Trained: len(train), HeldOut: n, Likeness: likeness}, nil
}

func indices(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}
