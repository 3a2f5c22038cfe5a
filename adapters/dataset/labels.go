package dataset

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/name"
)

const maxClasses = 100

// everydayLabel returns the column whose name says that it holds labels, or absent.
func (f *File) everydayLabel() (int, error) {
	found := absent
	for i, column := range f.columns {
		switch squash(column) {
		case "label", "labels", "class", "target", "fraud", "isfraud", "fraudulent", "isfraudulent", "fraudflag", "fraudlabel":
			if f.ignored(i) {
				continue
			}
			if found != absent {
				return absent, f.errorf("both %q and %q could hold the labels; choose one with --label", f.columns[found], column)
			}
			found = i
		}
	}
	return found, nil
}

// labelColumn finds the labels, which must be there.
func (f *File) labelColumn() (int, error) {
	if given := f.givenLabel(); given != "" {
		return f.require(given, "--label")
	}
	column, err := f.everydayLabel()
	if err != nil || column != absent {
		return column, err
	}
	likely := f.columns[len(f.columns)-1]
	if i := slices.IndexFunc(f.columns, func(c string) bool { return strings.Contains(name.Fold(c), "fraud") }); i >= 0 {
		likely = f.columns[i]
	}
	return absent, f.errorf("no column is called label, class, is_fraud or the like; name the one that holds the labels, as in --label %s", shellQuote(likely))
}

func (f *File) givenLabel() string { return cmp.Or(f.opts.Label, f.opts.Map[fieldLabel]) }

// label is a value of the label column, in the form in which labels are compared.
// It is "" for a row without one.
type label string

func labelOf(value string) label {
	x, k := notation{mark: '.'}.parse([]byte(value))
	folded := name.Fold(value)
	switch {
	case k == number:
		return label(strconv.FormatFloat(x+0, 'f', -1, 64)) // adding 0 turns -0 into 0
	case k == missing && folded != "none":
		return ""
	}
	return label(folded)
}

func (l label) number() (float64, bool) {
	x, k := notation{mark: '.'}.parse([]byte(l))
	return x, k == number
}

// meaning returns the decision that l is an everyday spelling of, or "".
func (l label) meaning() fraud.Decision {
	switch strings.NewReplacer(" ", "", "_", "").Replace(string(l)) {
	case "1", "true", "t", "yes", "y", "fraud", "fraudulent":
		return fraud.Fraudulent
	case "0", "false", "f", "no", "n", "legit", "legitimate", "genuine", "normal", "valid", "ok",
		"notfraud", "not-fraud", "nonfraud", "non-fraud", "nofraud", "notfraudulent", "non-fraudulent":
		return fraud.Legitimate
	case "review":
		return fraud.Review
	}
	return ""
}

// is reports whether l and other are the same, however each is spelt.
func (l label) is(other label) bool {
	return l == other || l.meaning() != "" && l.meaning() == other.meaning()
}

// classOf returns the index of l among classes, and whether it is one of them.
// Against two classes, review is not fraud.
func classOf(l, positive label, classes fraud.Classes) (int32, bool) {
	if l == "" {
		return fraud.Unlabelled, true
	}
	if !classes.AboutFraud() {
		i := slices.IndexFunc(classes, func(class string) bool { return labelOf(class) == l })
		return int32(i), i >= 0
	}
	meaning := l.meaning()
	switch {
	case positive == "":
	case l.is(positive):
		meaning = fraud.Fraudulent
	case meaning != fraud.Review:
		meaning = fraud.Legitimate
	}
	return int32(max(0, slices.Index(classes, string(meaning)))), meaning != ""
}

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
			return nil, r.file.cellError(t.first, "is not a label for fraud such as 1, 0, true, false, fraud, legitimate or review; "+
				"correct it, leave it empty, or name the label that counts as fraud with --positive")
		}
		return nil, r.file.cellError(t.first, "is not one of the classes "+showAll(classes))
	}
	of := r.values.Codes
	for row, value := range of {
		of[row] = codes[value]
	}
	return &fraud.Labels{Column: r.file.columns[r.column], Classes: classes, Of: of}, nil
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
		return nil, r.file.cellError(stray.first, fmt.Sprintf("does not belong among the labels %s; "+
			"correct it, leave it empty, or name the label that counts as fraud with --positive",
			showAll(plainClasses(slices.DeleteFunc(given, func(t tally) bool { return t == stray })))))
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
	var rows, numbers int
	var others []tally
	meant := map[fraud.Decision]bool{}
	for _, t := range tallies {
		rows += t.rows
		if _, ok := t.label.number(); ok {
			numbers += t.rows
		}
		if meant[t.label.meaning()] = true; t.label.meaning() == "" {
			others = append(others, t)
		}
	}
	aboutFraud := meant[fraud.Legitimate] && meant[fraud.Fraudulent]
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
			classes = append(classes, string(cleanText([]byte(t.first.value))))
		}
	}
	return classes
}

// restart drops the rows read so far.
func (r *labelReader) restart() { r.values.Codes = r.values.Codes[:0] }
