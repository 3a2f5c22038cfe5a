package main

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"io"
	"os"
	"slices"
	"strconv"
)

// A sheet is a CSV file's rows.
type sheet struct {
	header []string
	rows   [][]string
}

func readSheet(text []byte) (sheet, error) {
	records, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	if err != nil || len(records) == 0 {
		return sheet{}, cmp.Or(err, io.ErrUnexpectedEOF)
	}
	return sheet{records[0], records[1:]}, nil
}

func (s sheet) write(path string) error {
	var text bytes.Buffer
	if err := csv.NewWriter(&text).WriteAll(append([][]string{s.header}, s.rows...)); err != nil {
		return err
	}
	return os.WriteFile(path, text.Bytes(), 0o600)
}

// first returns the index of the first row whose cell in a column passes the test.
func (s sheet) first(column string, test func(cell string) bool) int {
	i := slices.Index(s.header, column)
	return slices.IndexFunc(s.rows, func(row []string) bool { return test(row[i]) })
}

// changed returns a copy in which one column has been changed, from a row on.
func (s sheet) changed(from int, column string, change func(cell string) string) sheet {
	i, rows := slices.Index(s.header, column), slices.Clone(s.rows)
	for r := from; r < len(rows); r++ {
		rows[r] = slices.Clone(rows[r])
		rows[r][i] = change(rows[r][i])
	}
	return sheet{s.header, rows}
}

// number reads a cell that fraudd has read as one.
func number(cell string) float64 {
	x, _ := strconv.ParseFloat(cell, 64)
	return x
}
