package dataset

import (
	"errors"
	"io"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go"
)

// parquetCursor walks through one column.
type parquetCursor struct {
	column int
	// spell is nil for a column of floats.
	spell  speller
	pages  parquet.Pages
	page   parquet.Page
	values parquet.ValueReader
}

// read puts the column's next rows into b, by way of values.
func (c *parquetCursor) read(b *block, rows int, values []parquet.Value) error {
	if c.spell == nil {
		b.floats[c.column] = slices.Grow(b.floats[c.column][:0], rows)[:rows]
	}
	for row := 0; row < rows; {
		if c.page == nil {
			page, err := c.pages.ReadPage()
			if err != nil {
				return err
			}
			c.page, c.values = page, page.Values()
		}
		n, err := c.values.ReadValues(values[:min(len(values), rows-row)])
		c.store(b, row, values[:n])
		row += n
		switch {
		case errors.Is(err, io.EOF):
			parquet.Release(c.page)
			c.page = nil
		case err != nil:
			return err
		case n == 0:
			return io.ErrNoProgress
		}
	}
	return nil
}

func (c *parquetCursor) store(b *block, row int, values []parquet.Value) {
	if c.spell != nil {
		for i, v := range values {
			from := len(b.text)
			if !v.IsNull() {
				b.text = c.spell(b.text, v)
			}
			b.cells[(row+i)*b.width+c.column] = spanOf(from, len(b.text))
		}
		return
	}
	floats := b.floats[c.column][row:]
	for i := range values {
		switch v := &values[i]; v.Kind() {
		case parquet.Double:
			floats[i] = v.Double()
		case parquet.Float:
			floats[i] = float64(v.Float())
		default:
			floats[i] = math.NaN()
		}
	}
}
