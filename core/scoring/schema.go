package scoring

import "github.com/fraudd/fraudd/core/fraud"

// Schema says what a caller gives a scorer, and what comes back.
type Schema struct {
	Inputs []Input
	// Unused names the columns of the training data that are not inputs. Callers
	// may send them, so that a row can be scored as it stands.
	Unused  []string
	Classes fraud.Classes
}

// Input is one named value that a scorer takes: a number, unless it has a
// vocabulary or is marked as text.
type Input struct {
	Name string `json:"name"`
	// Vocabulary makes the input a category, with one 0-or-1 column for each word.
	// Any other word is all zeros. "" is a word if training often lacked the value.
	Vocabulary []string `json:"vocabulary,omitempty"`
	// Text reaches the scorer as a string.
	Text bool `json:"text,omitempty"`
	// Optional says that some training rows lacked the value.
	Optional bool `json:"optional,omitempty"`
}

func (in *Input) takesText() bool { return in.Text || len(in.Vocabulary) > 0 }

// SchemaOf returns the schema of a scorer that names its own columns.
func SchemaOf(layout fraud.Layout) Schema {
	s := Schema{Classes: layout.Classes}
	for _, name := range layout.Numbers {
		s.Inputs = append(s.Inputs, Input{Name: name})
	}
	for _, name := range layout.Texts {
		s.Inputs = append(s.Inputs, Input{Name: name, Text: true})
	}
	return s
}

// Layout names the columns that the inputs become.
func (s Schema) Layout() fraud.Layout {
	layout := fraud.Layout{Classes: s.Classes}
	for _, in := range s.Inputs {
		switch {
		case in.Text:
			layout.Texts = append(layout.Texts, in.Name)
		case len(in.Vocabulary) == 0:
			layout.Numbers = append(layout.Numbers, in.Name)
		}
		for _, word := range in.Vocabulary {
			layout.Numbers = append(layout.Numbers, fraud.WordColumn(in.Name, word))
		}
	}
	return layout
}

// InputAt returns the input behind one of the layout's numbers. For a category, word
// is that column's index in the vocabulary.
func (s Schema) InputAt(column int) (in Input, word int) {
	for _, slot := range newSlots(s.Inputs) {
		if !slot.Text && slot.at <= column {
			in, word = slot.Input, column-slot.at
		}
	}
	return in, word
}
