package fraud

import "fmt"

// Order is all that an augmenter is given.
type Order struct {
	// Columns names the numbers of each row.
	Columns []string
	// Frauds are the rows to imitate. They hold finite numbers only, and no column is
	// constant. A category is a 0-or-1 column for each of its values.
	Frauds Rows
	// Count is how many new rows are wanted.
	Count int
	// Seed is the only source of chance: the same order gives the same bits.
	Seed uint64
}

// NewRows returns zeros in the shape of the rows that are wanted.
func (o Order) NewRows() Rows { return NewRows(o.Count, len(o.Columns), 0) }

// Check returns an error unless made has the shape that is wanted, and holds only
// finite numbers.
func (o Order) Check(made Rows) error {
	if made.N != o.Count || made.Width != len(o.Columns) || len(made.Numbers) != made.N*made.Width {
		return fmt.Errorf("it made %d rows with %d numbers in all, not %d rows of %d", made.N, len(made.Numbers), o.Count, len(o.Columns))
	}
	for at, x := range made.Numbers {
		if !IsFinite(x) {
			return fmt.Errorf("%q is %v in new row %d, not a finite number", o.Columns[at%made.Width], x, at/made.Width+1)
		}
	}
	return nil
}
