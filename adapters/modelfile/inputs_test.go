package modelfile

import (
	"strconv"
	"strings"
	"testing"

	"github.com/fraudd/fraudd/core/scoring"
)

func TestInputsThatCannotBeLaidOutAreRefused(t *testing.T) {
	words := make([]string, mostWords+1)
	for i := range words {
		words[i] = strconv.Itoa(i)
	}
	for want, input := range map[string]scoring.Input{
		`"country" is named twice`:           {Name: "country"},
		`"shop" is both text and a category`: {Name: "shop", Text: true, Vocabulary: words[:2]},
		`"shop" has 257 words`:               {Name: "shop", Vocabulary: words},
	} {
		model := example()
		model.Inputs = append(model.Inputs, input)
		file, err := Marshal(model)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := Unmarshal("m", file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
