package dataset

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// lineError is a fault at one line of a file, or one row if it has no lines.
type lineError struct {
	line    int
	message string
}

func (e *lineError) Error() string { return e.message }

func errorAt(line int, format string, args ...any) error {
	return &lineError{line, fmt.Sprintf(format, args...)}
}

// locate puts the file's name, and the line if err has one, before err.
func (f *File) locate(err error) error {
	var at *lineError
	if !errors.As(err, &at) {
		return fmt.Errorf("%s: %w", f.name, err)
	}
	if _, ok := f.source.(*parquetSource); ok {
		return fmt.Errorf("%s: row %d: %w", f.name, at.line, err)
	}
	return fmt.Errorf("%s:%d: %w", f.name, at.line, err)
}

func (f *File) errorf(format string, args ...any) error {
	return f.locate(fmt.Errorf(format, args...))
}

// sighting is a cell that is kept for a message. Its zero value is no cell.
type sighting struct {
	line, column int
	value        string
}

func (s sighting) seen() bool { return s.line > 0 }

// cellError says what is wrong with a cell, in words that follow its value.
func (f *File) cellError(s sighting, complaint string) error {
	return f.locate(errorAt(s.line, "column %q: %s %s", f.columns[s.column], show(s.value), complaint))
}

// fault is a cell with its complaint, kept until it is known whether it matters.
type fault struct {
	sighting
	complaint string
}

func earlier(a, b fault) fault {
	if !a.seen() || b.seen() && b.line < a.line {
		return b
	}
	return a
}

// report returns nil for the zero fault.
func (c fault) report(f *File) error {
	if !c.seen() {
		return nil
	}
	return f.cellError(c.sighting, c.complaint)
}

// cardLike is looser than fraud.IsCardNumber, since a card number that is
// mistyped or runs on into other digits is still a secret.
var cardLike = regexp.MustCompile(`(^|[^\d.]|\D\.)[2-6](?:[ -]?\d){12,}`)

// show quotes a value for a message: briefly, and never with a card number in it.
func show(value string) string {
	const longest = 60
	runes := []rune(cardLike.ReplaceAllString(value, "$1[card number]"))
	if len(runes) > longest {
		runes = append(runes[:longest], '…')
	}
	return strconv.Quote(string(runes))
}

// showAll lists the first few of values.
func showAll(values []string) string {
	const most = 8
	var shown []string
	for _, value := range values[:min(most, len(values))] {
		shown = append(shown, show(value))
	}
	if len(values) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), len(values)-most)
	}
	return strings.Join(shown, ", ")
}
