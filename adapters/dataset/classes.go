package dataset

import (
	"cmp"
	"math"
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/spelling"
)

const (
	maxClasses  = 100
	labelRemedy = "; correct it, leave it empty, or name the label that counts as fraud with --positive"
)

// labelReader gathers the label column, whose classes are known only at its end.
type labelReader struct {
	file   *File
	column int
	values *dictionary
	// tallies has an entry for each of the values.
	tallies []tally
}

type tally struct {
	label label
	first sighting
	rows  int
}

func (f *File) newLabelReader(column int) *labelReader {
	return &labelReader{file: f, column: column, values: newDictionary()}
}

func (r *labelReader) add(b *block) error {
	before := len(r.values.Codes)
	if err := r.values.addColumn(r.file, b, r.column); err != nil {
		return err
	}
	for row, code := range r.values.Codes[before:] {
		if int(code) == len(r.tallies) {
			if len(r.tallies) == maxClasses {
				return r.file.errorf("column %q has more than %d different values, too many for labels; choose another with --label",
					r.file.columns[r.column], maxClasses)
			}
			first := b.sight(row, r.column)
			r.tallies = append(r.tallies, tally{label: labelOf(r.values.Values[code]), first: first})
		}
		r.tallies[code].rows++
	}
	return nil
}

// labels codes the rows added so far into classes, in place.
func (r *labelReader) labels(classes fraud.Classes) (*fraud.Labels, error) {
	positive := labelOf(r.file.opts.Positive)
	codes := make([]int32, len(r.tallies))
	for i, t := range r.tallies {
		var known bool
		if codes[i], known = classOf(t.label, positive, classes); known {
			continue
		}
		if classes.AboutFraud() {
			return nil, r.file.cellError(t.first, "is not a label such as 1, 0, true, false, fraud, legitimate or review"+labelRemedy)
		}
		return nil, r.file.cellError(t.first, "is not one of the classes "+showAll(classes))
	}
	of := r.values.Codes
	for row, value := range of {
		of[row] = codes[value]
	}
	labels := &fraud.Labels{Column: r.file.columns[r.column], Classes: classes, Of: of}
	if i := slices.Index(codes, int32(len(classes)-1)); i >= 0 && classes.AboutFraud() {
		labels.Fraud = r.values.Values[i]
	}
	return labels, nil
}

// given returns the tallies of the rows that have a label.
func (r *labelReader) given() []tally {
	return slices.DeleteFunc(slices.Clone(r.tallies), func(t tally) bool { return t.label == "" })
}

func (r *labelReader) checkPositive() error {
	positive := labelOf(r.file.opts.Positive)
	if positive == "" || slices.ContainsFunc(r.tallies, func(t tally) bool { return t.label.is(positive) }) {
		return nil
	}
	return r.file.errorf("--positive: no row has %q in column %q, which holds %s",
		r.file.opts.Positive, r.file.columns[r.column], cmp.Or(showAll(plainClasses(r.given())), "nothing"))
}

// classes decides what the labels tell apart.
func (r *labelReader) classes() (fraud.Classes, error) {
	if err := r.checkPositive(); err != nil {
		return nil, err
	}
	given := r.given()
	if r.file.opts.Positive != "" || !slices.ContainsFunc(given, func(t tally) bool { return t.label.meaning() == "" }) {
		return r.fraudClasses(), nil
	}
	if stray, found := strayLabel(given); found {
		others := slices.DeleteFunc(given, func(t tally) bool { return t == stray })
		return nil, r.file.cellError(stray.first, "does not belong among the labels "+showAll(plainClasses(others))+labelRemedy)
	}
	return plainClasses(given), nil
}

func (r *labelReader) fraudClasses() fraud.Classes {
	positive := labelOf(r.file.opts.Positive)
	if slices.ContainsFunc(r.tallies, func(t tally) bool { return t.label.meaning() == fraud.Review && !t.label.is(positive) }) {
		return fraud.ThreeClasses()
	}
	return fraud.TwoClasses()
}

// strayLabel finds a slip: a word among numbers or among labels for fraud, or a
// lone other number among many zeros and ones.
func strayLabel(tallies []tally) (tally, bool) {
	const many = 20
	var rows, numbers, otherRows int
	var others []tally
	meant := map[fraud.Decision]bool{}
	for _, t := range tallies {
		rows += t.rows
		if _, ok := t.label.number(); ok {
			numbers += t.rows
		}
		if meant[t.label.meaning()] = true; t.label.meaning() == "" {
			others, otherRows = append(others, t), otherRows+t.rows
		}
	}
	aboutFraud := meant[fraud.Legitimate] && meant[fraud.Fraudulent] && 2*otherRows <= rows
	for _, t := range others {
		if _, ok := t.label.number(); !ok && (aboutFraud || 2*numbers > rows) {
			return t, true
		}
	}
	return others[0], aboutFraud && len(others) == 1 && others[0].rows == 1 && rows >= many
}

// plainClasses puts numbers first and by size, then words by the alphabet.
func plainClasses(tallies []tally) fraud.Classes {
	size := func(l label) float64 {
		if x, ok := l.number(); ok {
			return x
		}
		return math.Inf(1)
	}
	tallies = slices.Clone(tallies)
	slices.SortStableFunc(tallies, func(a, b tally) int {
		return cmp.Or(cmp.Compare(size(a.label), size(b.label)), cmp.Compare(a.label, b.label))
	})
	var classes fraud.Classes
	for _, t := range slices.CompactFunc(tallies, func(a, b tally) bool { return a.label == b.label }) {
		if _, ok := t.label.number(); ok {
			classes = append(classes, string(t.label))
		} else {
			classes = append(classes, string(spelling.Text([]byte(t.first.value))))
		}
	}
	return classes
}

// restart drops the rows read so far.
func (r *labelReader) restart() { r.values.Codes = r.values.Codes[:0] }
