package dataset

import (
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
)

// These end the header of an export, and say who gave a label. They are no fields of a log, so
// that no model's mapping ever names them.
const byColumn, keyColumn = "label_by", "label_key"

// authorColumns returns those of the two that the file has.
func (f *File) authorColumns() (columns []int) {
	for _, name := range []string{byColumn, keyColumn} {
		if i := slices.Index(f.columns, name); i >= 0 && !f.ignored(i) {
			columns = append(columns, i)
		}
	}
	return columns
}

func (l *Log) author(row int) fraud.Author {
	return fraud.Author{By: l.recordedText(byColumn, row), Key: l.recordedText(keyColumn, row)}
}
