package synth

import (
	"cmp"
	"maps"
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
)

// mostCells bounds the cells that one category becomes.
const mostCells = 100

// category is a column of text, with a 0-or-1 cell for each word, the commonest
// first. A missing value is the word "". Words beyond mostCells share the last
// cell, and take turns to come out of it.
type category struct {
	name  string
	words []string
	rank  map[string]int
}

func learnCategory(column fraud.Column, rows []int) *category {
	counts := make(map[string]int)
	for _, row := range rows {
		counts[wordAt(column, row)]++
	}
	k := &category{name: column.Name, rank: make(map[string]int)}
	k.words = slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	for i, word := range k.words {
		k.rank[word] = i
	}
	return k
}

// wordAt takes a card number for a missing value, so that none is ever passed on.
func wordAt(column fraud.Column, row int) string {
	if word := column.Text.At(row); !fraud.IsCardNumber(word) {
		return word
	}
	return ""
}

func (k *category) names() (names []string) {
	if len(k.words) == 1 {
		return nil
	}
	for _, word := range k.words[:min(len(k.words), mostCells)] {
		names = append(names, fraud.WordColumn(k.name, word))
	}
	return names
}

func (k *category) encode(cells []float32, column fraud.Column, row int) {
	if rank, known := k.rank[wordAt(column, row)]; known && len(cells) > 0 {
		cells[min(rank, mostCells-1)] = 1
	}
}

func (k *category) decode(n int, cells func(int) []float32) fraud.Column {
	text := &fraud.Text{Values: k.words, Codes: make([]int32, n)}
	for i, turn := 0, 0; i < n && len(k.words) > 1; i++ {
		rank := slices.Index(cells(i), slices.Max(cells(i)))
		if rank == mostCells-1 {
			rank += turn % (len(k.words) - rank)
			turn++
		}
		text.Codes[i] = int32(rank)
	}
	return fraud.Column{Name: k.name, Text: text}
}
