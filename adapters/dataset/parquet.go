package dataset

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
	"golang.org/x/sync/errgroup"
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

	// cursors has one for each column that can be read and is wanted.
	cursors []*parquetCursor
	row     int64
	// begun is set once the sample has been handed out as the first block.
	begun bool
}

func openParquet(r io.ReaderAt, size int64, progress func(share float64)) (_ source, err error) {
	defer recoverDamage(&err)
	if err := checkFooter(r, size); err != nil {
		return nil, damagedParquet(err)
	}
	file, err := parquet.OpenFile(r, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, damagedParquet(err)
	}
	p := &parquetSource{file: file, start: head{decimal: '.', sample: &block{}}, progress: progress}
	if err := p.addLeaves(file.Root()); err != nil {
		return nil, err
	}
	if len(p.leaves) == 0 {
		return nil, errors.New("has no columns")
	}
	for i, leaf := range p.leaves {
		spell, err := spellingOf(leaf)
		if err != nil {
			continue
		}
		for _, group := range file.Metadata().RowGroups {
			if err := checkPages(io.NewSectionReader(r, 0, size), &group.Columns[leaf.Index()].MetaData, group.NumRows); err != nil {
				return nil, damagedParquet(err)
			}
		}
		p.cursors = append(p.cursors, &parquetCursor{column: i, spell: spell, pages: leaf.Pages()})
	}
	if err := p.next(p.start.sample); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	return p, nil
}

func (p *parquetSource) addLeaves(group *parquet.Column) error {
	if name := strings.Join(group.Path(), "."); len(name) > maxOuterName {
		return fmt.Errorf("the name of the struct %s is longer than the limit of %d bytes; shorten it", show(name), maxOuterName)
	}
	for _, c := range group.Columns() {
		switch {
		case !c.Leaf():
			if err := p.addLeaves(c); err != nil {
				return err
			}
		case !strings.HasPrefix(c.Name(), "__index_level_"): // pandas' unnamed index
			path := c.Path()
			if list := slices.Index(path, "list"); list > 0 && list == len(path)-2 {
				path = path[:list]
			}
			p.leaves, p.start.names = append(p.leaves, c), append(p.start.names, strings.Join(path, "."))
		}
	}
	return nil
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

func (p *parquetSource) read(b *block, want selection) error {
	if p.begun {
		return p.next(b)
	}
	wanted := make([]bool, len(p.leaves))
	for _, column := range want.columns {
		if _, err := spellingOf(p.leaves[column]); err != nil {
			return fmt.Errorf("column %q holds %w; leave it out with --ignore", p.start.names[column], err)
		}
		wanted[column] = true
	}
	p.cursors = slices.DeleteFunc(p.cursors, func(c *parquetCursor) bool { return !wanted[c.column] })
	*b, p.begun = p.start.sample.clone(wanted), true
	return nil
}

// clone copies b, with only the wanted ones of its binary columns.
func (b *block) clone(wanted []bool) block {
	c := block{text: slices.Clone(b.text), cells: slices.Clone(b.cells), width: b.width, lines: slices.Clone(b.lines), floats: make([][]float64, b.width)}
	for column, floats := range b.floats {
		if wanted[column] {
			c.floats[column] = slices.Clone(floats)
		}
	}
	return c
}

func (p *parquetSource) next(b *block) error {
	b.reset(len(p.leaves))
	rows := int(min(int64(max(parquetCells/b.width, 64)), p.file.NumRows()-p.row))
	if rows <= 0 {
		return io.EOF
	}
	if b.floats == nil {
		b.floats = make([][]float64, b.width)
	}
	b.text, b.cells = b.text[:0], append(b.cells, make([]span, rows*b.width)...)
	// Columns of floats share no memory, so the cores divide them up.
	var group errgroup.Group
	shares := make([][]*parquetCursor, workers())
	for i, c := range p.cursors {
		if c.spell != nil {
			i = 0
		}
		shares[i%len(shares)] = append(shares[i%len(shares)], c)
	}
	for _, share := range shares {
		group.Go(func() error { return readColumns(b, rows, share) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for range rows {
		p.row++
		b.lines = append(b.lines, int(p.row))
	}
	p.progress(float64(p.row) / float64(p.file.NumRows()))
	return nil
}

func readColumns(b *block, rows int, cursors []*parquetCursor) (err error) {
	defer recoverDamage(&err)
	values := make([]parquet.Value, 256)
	for _, c := range cursors {
		if err := c.read(b, rows, values); errors.Is(err, errLongTexts) {
			return err
		} else if err != nil {
			return damagedParquet(err)
		}
	}
	return nil
}

func (p *parquetSource) split(*block, selection) error { return nil }
