// Package foreign reads the model files of XGBoost and LightGBM.
package foreign

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/fraudd/fraudd/core/spelling"
	"github.com/fraudd/fraudd/plugins/trees/internal/forest"
)

const (
	mostBytes = 256 << 20
	mostTrees = 100_000
	// codeLimit is where float32 stops telling whole numbers apart.
	codeLimit = 1 << 24

	howToSave = `save the model with save_model("model.json") in XGBoost, or booster.save_model("model.txt") in LightGBM`
)

// strangers are the first bytes of files that people mistake for the two that are read.
var strangers = []struct {
	what   string
	starts []string
}{
	{"XGBoost's UBJSON", []string{"{L\x00", "{i\x07", "{U\x07"}},
	{"XGBoost's old binary format", []string{"binf", "\x00\x00\x00\x3f", "CONFIG-offset:"}},
	{"a dump of XGBoost's trees, which lacks the base score", []string{"booster[", "["}},
	{"a Python pickle", []string{"\x80\x02", "\x80\x03", "\x80\x04", "\x80\x05"}},
	{"a CatBoost model", []string{"CBM1"}},
	{"compressed", []string{"\x1f\x8b", "PK\x03\x04", "\x78\x5e", "\x78\x9c"}},
	{"XML, such as PMML", []string{"<"}},
}

// Read returns the model in a file, as legitimate against fraudulent. Its trees have yet
// to be checked by [forest.Compile].
func Read(file []byte) (forest.Model, error) {
	if len(file) > mostBytes {
		return forest.Model{}, fmt.Errorf("the file is larger than the limit of %d MiB; train fewer or smaller trees", mostBytes>>20)
	}
	file, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), file)
	if err != nil {
		return forest.Model{}, Damaged(err)
	}
	file = bytes.TrimSpace(file)
	for _, s := range strangers {
		if slices.ContainsFunc(s.starts, func(start string) bool { return bytes.HasPrefix(file, []byte(start)) }) {
			return forest.Model{}, fmt.Errorf("the file is %s; %s", s.what, howToSave)
		}
	}
	var model forest.Model
	switch {
	case bytes.HasPrefix(file, []byte("{")):
		model, err = readXGBoost(file)
	case bytes.HasPrefix(file, []byte("tree")):
		model, err = readLightGBM(string(file))
	default:
		err = errors.New("the file is neither XGBoost's JSON nor LightGBM's text; " + howToSave)
	}
	for i := 0; i < len(model.Inputs) && err == nil; i++ {
		err = tidyWords(&model.Inputs[i])
	}
	return model, err
}

// tidyWords spells a category's words as they will arrive. One that marks a gap, such as
// "N/A", arrives as a missing value.
func tidyWords(in *forest.Input) error {
	if in.Codes == nil {
		return nil
	}
	codes, spelt := make(map[string]float32), make(map[string]string)
	for _, word := range slices.Sorted(maps.Keys(in.Codes)) {
		tidy := string(spelling.Text([]byte(word)))
		if code, taken := codes[tidy]; taken && code != in.Codes[word] {
			return fmt.Errorf("fraudd reads the words %.40q and %.40q of %q as one, and the model as two; make them one, and train it again", spelt[tidy], word, in.Name)
		}
		codes[tidy], spelt[tidy] = in.Codes[word], word
	}
	in.Codes = codes
	return nil
}

// Damaged says that a file is of a known kind, but that its model makes no sense.
func Damaged(cause error) error {
	return fmt.Errorf("the model cannot be used: %w; save it again from the library that trained it", cause)
}

func checkSize(inputs, trees int) error {
	switch {
	case inputs < 1 || inputs > forest.MostInputs:
		return fmt.Errorf("the model has %d features; train it with 1 to %d", inputs, forest.MostInputs)
	case trees < 1 || trees > mostTrees:
		return fmt.Errorf("the model has %d trees; train it with 1 to %d", trees, mostTrees)
	}
	return nil
}

func twoClasses(inputs []forest.Input, logOdds forest.Sum) forest.Model {
	return forest.Model{Inputs: inputs, Classes: []forest.Sum{{}, logOdds}}
}

// codeSet is the categories that a split picks out, in rising order.
type codeSet []float32

func newCodeSet(codes []int) (codeSet, error) {
	if len(codes) > forest.MostCuts {
		return nil, fmt.Errorf("a split lists %d categories, and the limit is %d", len(codes), forest.MostCuts)
	}
	set := make(codeSet, len(codes))
	for i, code := range codes {
		if code < 0 || code >= codeLimit {
			return nil, fmt.Errorf("a split lists the category %d, which is not from 0 to %d", code, codeLimit-1)
		}
		set[i] = float32(code)
	}
	slices.Sort(set)
	return set, nil
}

// has drops x's fraction, as both libraries do.
func (s codeSet) has(x float32) bool {
	_, found := slices.BinarySearch(s, float32(math.Trunc(float64(x))))
	return found
}

// edges are the numbers at which has may change its answer.
func (s codeSet) edges() []float32 {
	edges := []float32{above(-1)}
	for _, code := range s {
		edges = append(edges, code, code+1)
	}
	return edges
}

// above returns the next float32.
func above(x float32) float32 { return math.Nextafter32(x, float32(math.Inf(1))) }
