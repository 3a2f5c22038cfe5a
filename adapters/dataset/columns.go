package dataset

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/fraudd/fraudd/core/name"
	"github.com/fraudd/fraudd/core/spelling"
)

// absent stands in for the index of a column that a file lacks.
const absent = -1

// nameColumns gives every column a name of its own.
func nameColumns(h head) ([]string, error) {
	fault := func(format string, args ...any) error {
		if h.line == 0 {
			return fmt.Errorf(format, args...)
		}
		return errorAt(h.line, format, args...)
	}
	columns := make([]string, len(h.names))
	first := make(map[string]int, len(columns))
	for i, given := range h.names {
		if !utf8.ValidString(given) {
			return nil, fault("the name of column %d %s", i+1, notUTF8)
		}
		column := spelling.Unguard(norm.NFC.String(strings.TrimSpace(given)))
		if column == "" {
			column = fmt.Sprintf("unnamed_%d", i+1)
		}
		if j, taken := first[column]; taken {
			return nil, fault("columns %d and %d are both called %s; rename one, and keep to one row of names", j+1, i+1, show(column))
		}
		columns[i], first[column] = column, i
	}
	return columns, nil
}

// find returns the index of a column, or absent. Letter case matters only where
// it alone tells two columns apart.
func (f *File) find(column string) (int, error) {
	column = norm.NFC.String(column)
	if i := slices.Index(f.columns, column); i >= 0 {
		return i, nil
	}
	found, folded := absent, name.Fold(column)
	for i, candidate := range f.columns {
		if !strings.EqualFold(candidate, folded) {
			continue
		}
		if found != absent {
			return absent, f.errorf("both %q and %q could be column %q; rename one", f.columns[found], candidate, column)
		}
		found = i
	}
	return found, nil
}

// require is find for a column that a flag names.
func (f *File) require(column, flagName string) (int, error) {
	i, err := f.find(column)
	if err == nil && i == absent {
		err = f.errorf("%s: there is no column %q%s", flagName, column, f.hint(column, f.columns))
	}
	return i, err
}

// hint ends a message about a column that is not there.
func (f *File) hint(column string, candidates []string) string {
	if near := name.DidYouMean(column, candidates); near != "" {
		return near
	}
	longer := slices.DeleteFunc(slices.Clone(candidates), func(c string) bool { return !strings.Contains(name.Fold(c), name.Fold(column)) })
	if len(longer) == 1 {
		return "; did you mean " + show(longer[0]) + "?"
	} else if len(longer) > 1 {
		return "; did you mean one of " + showAll(longer) + "?"
	}
	if len(f.columns) == 1 {
		return fmt.Sprintf("; the only column is %s, so check that commas, semicolons, tabs or pipes separate the fields", show(f.columns[0]))
	}
	return "; the columns are " + showAll(f.columns)
}

func (f *File) ignored(column int) bool {
	return slices.ContainsFunc(f.opts.Ignore, func(ignored string) bool {
		return name.Fold(ignored) == name.Fold(f.columns[column]) && (ignored == f.columns[column] || !slices.Contains(f.columns, ignored))
	})
}

// words splits a name such as TX_AMOUNT, "Card present" or customerId, in lower case.
func words(column string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range column {
		if unicode.IsLower(previous) && unicode.IsUpper(r) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// squash makes is_fraud, isFraud and "Is fraud?" the same.
func squash(column string) string { return strings.Join(words(column), "") }

func namesAnID(column string) bool {
	w := words(column)
	return len(w) > 0 && slices.Contains([]string{"id", "no", "nr", "num", "number", "index", "row"}, w[len(w)-1])
}
