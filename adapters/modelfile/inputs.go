package modelfile

import (
	"fmt"

	"github.com/fraudd/fraudd/core/scoring"
)

// mostWords is above what training keeps. The column of each word repeats its category's name.
const mostWords = 256

// checkInputs refuses those that cannot be laid out, or whose values would land in another's columns.
func checkInputs(inputs []scoring.Input) error {
	seen := make(map[string]bool, len(inputs))
	for _, in := range inputs {
		switch {
		case seen[in.Name]:
			return fmt.Errorf("input %.80q is named twice", in.Name)
		case in.Text && len(in.Vocabulary) > 0:
			return fmt.Errorf("input %.80q is both text and a category", in.Name)
		case len(in.Vocabulary) > mostWords:
			return fmt.Errorf("input %.80q has %d words, and the limit is %d", in.Name, len(in.Vocabulary), mostWords)
		}
		seen[in.Name] = true
	}
	return nil
}
