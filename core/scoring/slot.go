package scoring

import (
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/name"
)

// slot is where one input lands in a scorer's rows.
type slot struct {
	Input
	// at is its first column: among the texts for text, else among the numbers.
	at int
	// words gives each word of a category its offset from at. It also has them in
	// lower case, for when no word is spelt exactly so.
	words map[string]int
}

func newSlots(inputs []Input) []slot {
	slots := make([]slot, len(inputs))
	var numbers, texts int
	for i, in := range inputs {
		if in.Text {
			slots[i] = slot{Input: in, at: texts}
			texts++
			continue
		}
		slots[i] = slot{Input: in, at: numbers, words: make(map[string]int, len(in.Vocabulary))}
		for offset, word := range slices.Backward(in.Vocabulary) {
			slots[i].words[name.Fold(word)] = offset
		}
		for offset, word := range in.Vocabulary {
			slots[i].words[word] = offset
		}
		numbers += max(len(in.Vocabulary), 1)
	}
	return slots
}

func (s *slot) putText(rows fraud.Rows, row int, text string) {
	if s.Text {
		rows.TextRow(row)[s.at] = text
		return
	}
	columns := rows.Row(row)[s.at:][:len(s.Vocabulary)]
	clear(columns)
	offset, known := s.words[text]
	if !known {
		offset, known = s.words[name.Fold(text)]
	}
	if known {
		columns[offset] = 1
	} else if text == "" {
		for i := range columns {
			columns[i] = fraud.Missing()
		}
	}
}

// erase leaves the row without a value for the input.
func (s *slot) erase(rows fraud.Rows, row int) {
	if s.takesText() {
		s.putText(rows, row, "")
	} else {
		rows.Row(row)[s.at] = fraud.Missing()
	}
}

func (s *slot) isMissing(rows *fraud.Rows, row int) bool {
	if s.Text {
		return rows.Text(row, s.at) == ""
	}
	return fraud.IsMissing(rows.Numbers[row*rows.Width+s.at])
}

// isUnknown reports whether the row has a word that is outside the input's vocabulary.
func (s *slot) isUnknown(rows *fraud.Rows, row int) bool {
	return !s.Text && !s.isMissing(rows, row) && !slices.Contains(rows.Row(row)[s.at:][:len(s.Vocabulary)], 1)
}

// text reads back what putText wrote. A word outside the vocabulary is lost.
func (s *slot) text(rows fraud.Rows, row int) string {
	if s.Text {
		return rows.Text(row, s.at)
	}
	for offset, word := range s.Vocabulary {
		if rows.At(row, s.at+offset) == 1 {
			return word
		}
	}
	return ""
}
