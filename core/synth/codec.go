// Package synth stands between a table and an augmenter. It turns columns of any
// kind into plain numbers, and whatever numbers come back into values of that kind.
package synth

import "github.com/fraudd/fraudd/core/fraud"

// Codec knows the kind of each column of a table, as some of its rows show it.
type Codec struct {
	kinds []kind
	names []string
}

// kind is how one column becomes numbers, and comes back. A constant becomes none.
type kind interface {
	names() []string
	// encode fills cells, which are zeros, from one row.
	encode(cells []float32, column fraud.Column, row int)
	// decode makes a column of n rows, each from its cells.
	decode(n int, cells func(row int) []float32) fraud.Column
}

// Learn returns the codec for columns. It looks at the given rows and no others.
func Learn(columns []fraud.Column, rows []int) *Codec {
	c := new(Codec)
	for _, column := range columns {
		var k kind
		if column.Text != nil {
			k = learnCategory(column, rows)
		} else {
			k = learnNumber(column, rows)
		}
		c.kinds, c.names = append(c.kinds, k), append(c.names, k.names()...)
	}
	return c
}

// Names names the numbers of an encoded row.
func (c *Codec) Names() []string { return c.names }

// Encode returns rows of columns like those that were learned, as finite numbers.
func (c *Codec) Encode(columns []fraud.Column, rows []int) fraud.Rows {
	encoded := fraud.NewRows(len(rows), len(c.names), 0)
	at := 0
	for j, k := range c.kinds {
		width := len(k.names())
		for i, row := range rows {
			k.encode(encoded.Row(i)[at:at+width], columns[j], row)
		}
		at += width
	}
	return encoded
}

// Decode turns any finite numbers into a table whose columns keep their kinds.
func (c *Codec) Decode(rows fraud.Rows) *fraud.Table {
	table := &fraud.Table{N: rows.N}
	at := 0
	for _, k := range c.kinds {
		width := len(k.names())
		table.Columns = append(table.Columns, k.decode(rows.N, func(i int) []float32 { return rows.Row(i)[at : at+width] }))
		at += width
	}
	return table
}
