package dataset

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
)

// parquetCells is about how many cells a block of a Parquet file has.
const parquetCells = 128 << 10

// parquetSource reads the leaf columns of a Parquet file. Those of a struct are
// called outer.inner.
type parquetSource struct {
	file     *parquet.File
	leaves   []*parquet.Column
	start    head
	progress func(share float64)

	cursors []*parquetCursor
	row     int64
}

func openParquet(r io.ReaderAt, size int64, progress func(share float64)) (_ source, err error) {
	defer recoverDamage(&err)
	file, err := parquet.OpenFile(r, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, damagedParquet(err)
	}
	p := &parquetSource{file: file, start: head{decimal: '.', sample: &block{}}, progress: progress}
	p.addLeaves(file.Root())
	if len(p.leaves) == 0 {
		return nil, errors.New("has no columns")
	}
	// Floats tell nothing of a file's conventions, and a wide file has little else.
	var telling selection
	for i, leaf := range p.leaves {
		if spell, err := spellingOf(leaf); err == nil && (spell != nil || len(p.leaves) <= 100) {
			telling.columns = append(telling.columns, i)
		}
	}
	if err := p.read(p.start.sample, telling); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	p.cursors, p.row = nil, 0
	progress(0)
	return p, nil
}

func (p *parquetSource) addLeaves(group *parquet.Column) {
	for _, c := range group.Columns() {
		switch {
		case !c.Leaf():
			p.addLeaves(c)
		case !strings.HasPrefix(c.Name(), "__index_level_"): // pandas' unnamed index
			path := c.Path()
			if list := slices.Index(path, "list"); list > 0 && list == len(path)-2 {
				path = path[:list]
			}
			p.leaves, p.start.names = append(p.leaves, c), append(p.start.names, strings.Join(path, "."))
		}
	}
}

func damagedParquet(cause error) error {
	// The cause is not wrapped, since it may be io.EOF, which would pass for the end of the rows.
	return fmt.Errorf("the Parquet data is cut off or damaged (%s); copy the file again", cause.Error())
}

// recoverDamage is needed because parquet-go trusts the sizes and indices in a file.
func recoverDamage(err *error) {
	if cause := recover(); cause != nil {
		*err = damagedParquet(fmt.Errorf("%v", cause))
	}
}

func (p *parquetSource) head() head { return p.start }

func (p *parquetSource) read(b *block, want selection) (err error) {
	defer recoverDamage(&err)
	if p.cursors == nil {
		for _, column := range slices.Compact(slices.Sorted(slices.Values(want.columns))) {
			spell, err := spellingOf(p.leaves[column])
			if err != nil {
				return fmt.Errorf("column %q holds %w; leave it out with --ignore", p.start.names[column], err)
			}
			p.cursors = append(p.cursors, &parquetCursor{column: column, spell: spell, pages: p.leaves[column].Pages()})
		}
	}
	b.reset(len(p.leaves))
	rows := int(min(int64(max(parquetCells/b.width, 64)), p.file.NumRows()-p.row))
	if rows <= 0 {
		return io.EOF
	}
	if b.floats == nil {
		b.floats = make([][]float64, b.width)
	}
	b.text, b.cells = b.text[:0], slices.Grow(b.cells, rows*b.width)[:rows*b.width]
	values := make([]parquet.Value, min(rows, 256))
	for _, c := range p.cursors {
		if err := c.read(b, rows, values); err != nil {
			return fmt.Errorf("column %q: %w", p.start.names[c.column], damagedParquet(err))
		}
	}
	for range rows {
		p.row++
		b.lines = append(b.lines, int(p.row))
	}
	p.progress(float64(p.row) / float64(p.file.NumRows()))
	return nil
}

func (p *parquetSource) split(*block, selection) error { return nil }

// parquetCursor walks through one column.
type parquetCursor struct {
	column int
	// spell is nil for a column of floats.
	spell  spelling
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
	for i, v := range values {
		switch v.Kind() {
		case parquet.Double:
			floats[i] = v.Double()
		case parquet.Float:
			floats[i] = float64(v.Float())
		default:
			floats[i] = math.NaN()
		}
	}
}
