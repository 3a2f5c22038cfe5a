package dataset

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/name"
)

func namesLabels(column string) bool {
	switch squash(column) {
	case "label", "labels", "class", "target", "fraud", "isfraud", "fraudulent", "isfraudulent", "fraudflag", "fraudlabel":
		return true
	}
	return false
}

// everydayLabel returns the column whose name says that it holds labels, or absent.
func (f *File) everydayLabel() (int, error) {
	found := absent
	for i, column := range f.columns {
		if !namesLabels(column) || f.ignored(i) {
			continue
		}
		if found != absent {
			return absent, f.errorf("both %q and %q could hold the labels; choose one with --label", f.columns[found], column)
		}
		found = i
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
	if i := slices.IndexFunc(f.columns, namesLabels); i >= 0 {
		return absent, f.errorf("--ignore leaves out %q, and no other column is named like labels; name the one that holds them with --label", f.columns[i])
	}
	likely := "COLUMN"
	for i, column := range f.columns {
		if f.profile(i).flags() || i == len(f.columns)-1 && likely == "COLUMN" && !f.profile(i).dates() {
			likely = column
		}
	}
	for _, telling := range []string{"dispute", "chargeback", "fraud"} {
		for i, column := range slices.Backward(f.columns) {
			if p := f.profile(i); strings.Contains(name.Fold(column), telling) && (p.flags() || !p.numbers() && !p.dates()) {
				likely = column
			}
		}
	}
	return absent, f.errorf("no column is called label, class, is_fraud or the like; name the one that holds the labels, as in --label %s", shellescape.Quote(likely))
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
	word := strings.NewReplacer(" ", "", "_", "").Replace(string(l))
	switch answer(word) {
	case fraud.Yes:
		return fraud.Fraudulent
	case fraud.No:
		return fraud.Legitimate
	case fraud.Unknown:
	}
	switch word {
	case "1", "fraud", "fraudulent":
		return fraud.Fraudulent
	case "0", "legit", "legitimate", "genuine", "normal", "valid", "ok",
		"notfraud", "not-fraud", "nonfraud", "non-fraud", "nofraud", "notfraudulent", "non-fraudulent":
		return fraud.Legitimate
	case "review":
		return fraud.Review
	}
	return ""
}

// answer reads a word in lower case, in a column that is known to hold yes or no. Elsewhere
// most of these could be codes. A spreadsheet writes true and false in its user's language.
func answer(word string) fraud.Flag {
	switch word {
	case "y", "t", "yes", "true", "ja", "wahr", "waar", "oui", "vrai", "sí", "sì", "si", "verdadero", "vero", "sim", "verdadeiro":
		return fraud.Yes
	case "n", "f", "no", "false", "nein", "falsch", "nee", "onwaar", "nej", "nei", "non", "faux", "falso", "não", "nao":
		return fraud.No
	}
	return fraud.Unknown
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
