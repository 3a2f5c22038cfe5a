package scoring

import (
	"errors"
	"fmt"

	"github.com/fraudd/fraudd/core/fraud"
)

// Encode returns a table's rows. Columns that are no field are passed over.
func (e *Encoder) Encode(table *fraud.Table) (fraud.Rows, error) {
	rows := e.erased(fraud.Rows{}, table.N)
	return rows, e.fill(rows, table)
}

// ErrWantsText is the fault of a column that was read as numbers.
var ErrWantsText = errors.New("holds numbers where the scorer takes text")

// RowError is a fault in one row of a table, which counts from 0.
type RowError struct {
	Row int
	Err error
}

func (e *RowError) Error() string { return fmt.Sprintf("row %d: %v", e.Row+1, e.Err) }

func (e *RowError) Unwrap() error { return e.Err }

func (e *Encoder) fill(rows fraud.Rows, table *fraud.Table) error {
	fields := make([]*Field, len(table.Columns))
	for i, column := range table.Columns {
		if f := e.find(column.Name); f != nil && len(f.slots) > 0 {
			if f.Text && column.Text == nil {
				return fmt.Errorf("column %q %w", column.Name, ErrWantsText)
			} else if !f.Text && column.Text != nil {
				return fmt.Errorf("column %q holds text where the scorer takes numbers", column.Name)
			}
			fields[i] = f
		}
	}
	// Columns become rows a block at a time, so that the rows stay in cache.
	const block = 256
	for from := 0; from < table.N; from += block {
		for i, f := range fields {
			if f == nil {
				continue
			}
			if err := e.fillColumn(rows, from, min(from+block, table.N), f, &table.Columns[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *Encoder) fillColumn(rows fraud.Rows, from, to int, f *Field, column *fraud.Column) error {
	switch {
	case f.Text:
		for row := from; row < to; row++ {
			e.putText(rows, row, f, column.Text.At(row))
		}
	case f.source == nil:
		at := e.slots[f.slots[0]].at
		for row := from; row < to; row++ {
			rows.Numbers[row*rows.Width+at] = column.Numbers[row]
		}
	default:
		for row := from; row < to; row++ {
			if err := e.putNumber(rows.Row(row), f, column.Numbers[row]); err != nil {
				return &RowError{Row: row, Err: err}
			}
		}
	}
	return nil
}
