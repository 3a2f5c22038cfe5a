package training

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/name"
	"github.com/fraudd/fraudd/core/scoring"
)

// Omission is a column that was not made an input.
type Omission struct {
	Column string `json:"column"`
	// Why follows the column's name, as in "is constant".
	Why string `json:"why"`
}

// chooseInputs makes an input of each column that is fit to be one or is named in
// keep, judging by the given rows alone. The inputs are sorted by name, so that the
// order of a file's columns does not change the model.
func chooseInputs(columns []fraud.Column, labels *fraud.Labels, rows []int, keep []string) ([]scoring.Input, []Omission, error) {
	kept, err := keptColumns(columns, keep)
	if err != nil {
		return nil, nil, err
	}
	var inputs []scoring.Input
	var omitted []Omission
	for i, column := range columns {
		why := ""
		if !kept[i] {
			why = objection(column, rows, labels)
		}
		if why != "" {
			omitted = append(omitted, Omission{Column: column.Name, Why: why})
			continue
		}
		input := inputOf(column, rows)
		if column.Text != nil && len(input.Vocabulary) == 0 {
			if kept[i] {
				return nil, nil, fmt.Errorf("--keep: %q has nothing to learn from: no value occurs twice, apart from card numbers, which a model never holds", column.Name)
			}
			omitted = append(omitted, Omission{Column: column.Name, Why: isMostlyUnique})
			continue
		}
		inputs = append(inputs, input)
	}
	if len(inputs) == 0 {
		return nil, nil, nothingLeft(omitted)
	}
	sortByName(inputs, func(in scoring.Input) string { return in.Name })
	return inputs, omitted, nil
}

// keptColumns says of each column whether keep names it.
func keptColumns(columns []fraud.Column, keep []string) ([]bool, error) {
	var names []string
	for _, column := range columns {
		names = append(names, column.Name)
	}
	kept := make([]bool, len(names))
	for _, want := range keep {
		i := slices.IndexFunc(names, func(have string) bool { return name.Fold(have) == name.Fold(want) })
		if i < 0 {
			return nil, fmt.Errorf("--keep: no column %q%s", want, name.DidYouMean(want, names))
		}
		kept[i] = true
	}
	return kept, nil
}

func nothingLeft(omitted []Omission) error {
	if len(omitted) == 0 {
		return errors.New("there is no column to learn from besides the label")
	}
	var reasons []string
	for _, o := range omitted {
		reasons = append(reasons, fmt.Sprintf("%q %s", o.Column, o.Why))
	}
	return fmt.Errorf("no column is left to learn from: %s; --keep COLUMN uses one anyway", strings.Join(reasons, ", "))
}

var digits = regexp.MustCompile(`\d+`)

// sortByName ignores letter case, and pads numbers so that V2 comes before V10.
func sortByName[T any](items []T, nameOf func(T) string) {
	keys := make(map[string]string, len(items))
	for _, item := range items {
		keys[nameOf(item)] = digits.ReplaceAllStringFunc(name.Fold(nameOf(item)), func(n string) string { return fmt.Sprintf("%020s", n) })
	}
	slices.SortFunc(items, func(a, b T) int { return cmp.Compare(keys[nameOf(a)], keys[nameOf(b)]) })
}

func inputOf(column fraud.Column, rows []int) scoring.Input {
	in := scoring.Input{Name: column.Name}
	if column.Text == nil {
		in.Optional = slices.ContainsFunc(rows, func(row int) bool { return fraud.IsMissing(column.Numbers[row]) })
		return in
	}
	counts := countWords(column.Text, rows)
	in.Optional, in.Vocabulary = counts[""] > 0, vocabulary(counts)
	return in
}

func countWords(text *fraud.Text, rows []int) map[string]int {
	counts := make(map[string]int)
	for _, row := range rows {
		counts[text.At(row)]++
	}
	return counts
}

// mostWords bounds the columns that one category becomes.
const mostWords = 100

// vocabulary returns the commonest words that recur. A card number stays out
// even of a kept column, since the model's file would show it.
func vocabulary(counts map[string]int) []string {
	var words []string
	for word, n := range counts {
		if n > 1 && !fraud.IsCardNumber(word) {
			words = append(words, word)
		}
	}
	slices.SortFunc(words, func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	return words[:min(len(words), mostWords)]
}
