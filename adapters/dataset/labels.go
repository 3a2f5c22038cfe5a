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
	if i := slices.IndexFunc(f.columns, func(c string) bool { return strings.Contains(name.Fold(c), "fraud") }); i >= 0 {
		likely = f.columns[i]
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
