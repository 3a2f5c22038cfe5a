package dataset

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go"
)

// maxParquetText bounds a block, each of whose rows may repeat a long text from a dictionary.
const maxParquetText = 1 << 30

var errLongTexts = fmt.Errorf("its texts pass the limit of %d GiB in %d cells; save it without the column of long texts", maxParquetText>>30, parquetCells)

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
		if err := c.store(b, row, values[:n]); err != nil {
			return err
		}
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

func (c *parquetCursor) store(b *block, row int, values []parquet.Value) error {
	if c.spell != nil {
		for i, v := range values {
			from := len(b.text)
			if !v.IsNull() {
				b.text = c.spell(b.text, v)
			}
			if len(b.text) > maxParquetText {
				return errLongTexts
			}
			b.cells[(row+i)*b.width+c.column] = spanOf(from, len(b.text))
		}
		return nil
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
	return nil
}
