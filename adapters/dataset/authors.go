package dataset

import "github.com/fraudd/fraudd/core/fraud"

// These end the header of an export, and say who gave a label. They are no fields of a log, so
// that no model's mapping ever names them.
const byColumn, keyColumn = "label_by", "label_key"

// authorNamed returns the one of the two that a column's name stands for, or "".
func authorNamed(column string) string {
	for _, name := range []string{byColumn, keyColumn} {
		if squash(column) == squash(name) {
			return name
		}
	}
	return ""
}

func (f *File) authorColumns() (columns []int) {
	for i, column := range f.columns {
		if authorNamed(column) != "" && !f.ignored(i) {
			columns = append(columns, i)
		}
	}
	return columns
}

func (l *Log) author(row int) fraud.Author {
	return fraud.Author{By: l.recordedText(byColumn, row), Key: l.recordedText(keyColumn, row)}
}
