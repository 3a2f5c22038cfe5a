package foreign

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/fraudd/fraudd/plugins/trees/internal/forest"
)

// section is lines of LightGBM's text: its header, one tree, or all that follows them.
type section string

// after returns the rest of the first line that has the prefix.
func (s section) after(prefix string) (rest string, found bool) {
	for line := range strings.Lines(string(s)) {
		if rest, found = strings.CutPrefix(line, prefix); found {
			return strings.Trim(rest, " \t\r\n"), true
		}
	}
	return "", false
}

// words returns the list under a key. A name may hold any white space but a plain one.
func (s section) words(key string) []string {
	rest, _ := s.after(key + "=")
	return strings.FieldsFunc(rest, func(r rune) bool { return r == ' ' })
}

func readLightGBM(file string) (forest.Model, error) {
	body, rest, whole := strings.Cut(file, "\nend of trees")
	if !whole {
		return forest.Model{}, Damaged(errors.New(`it lacks the line "end of trees", so it was cut off or edited`))
	}
	parts := strings.SplitN(body, "\nTree=", mostTrees+2)
	header, parts := section(parts[0]), parts[1:]
	names := header.words("feature_names")
	scale, err := lgbSlope(header)
	if err := cmp.Or(err, checkSize(len(names), len(parts))); err != nil {
		return forest.Model{}, err
	}
	if sizes := header.words("tree_sizes"); len(sizes) > 0 && len(sizes) != len(parts) {
		return forest.Model{}, Damaged(fmt.Errorf("it has %d trees, but counts %d", len(parts), len(sizes)))
	}
	if last := header.words("max_feature_idx"); !slices.Equal(last, []string{strconv.Itoa(len(names) - 1)}) {
		return forest.Model{}, Damaged(fmt.Errorf("its %d feature_names disagree with max_feature_idx", len(names)))
	}
	if _, isForest := header.after("average_output"); isForest {
		scale /= float64(len(parts))
	}
	trees, cuts := make([]forest.Tree, len(parts)), make(lgbCuts)
	for i, part := range parts {
		if slices.Equal(section(part).words("is_linear"), []string{"1"}) {
			return forest.Model{}, errors.New("the LightGBM model has linear trees; train it without linear_tree")
		}
		if trees[i], err = readLightGBMTree(section(part), scale, cuts); err != nil {
			return forest.Model{}, Damaged(fmt.Errorf("tree %d: %w", i, err))
		}
	}
	inputs := make([]forest.Input, len(names))
	for i, name := range names {
		inputs[i].Name = strings.Clone(name) // lets go of the file
	}
	if input := cuts.blurred(); input >= 0 && input < len(names) {
		return forest.Model{}, fmt.Errorf("the LightGBM model tells apart values of %q that are one float32, as fraudd's numbers are; "+
			"subtract an offset from that feature, or train on float32", names[input])
	}
	return twoClasses(inputs, forest.Sum{Trees: trees}), addPandasCodes(inputs, header, section(rest))
}

// lgbSlope returns what the sum of the trees is multiplied by to give the log-odds.
func lgbSlope(header section) (float64, error) {
	const remedy = "train it on one 0-or-1 label with the objective binary"
	objective := header.words("objective")
	switch {
	case len(objective) == 0:
		return 0, errors.New("the LightGBM model has a custom objective, whose scores could mean anything; " + remedy)
	case !slices.Equal(header.words("num_class"), []string{"1"}):
		return 0, errors.New("the LightGBM model is multi-class; " + remedy)
	case objective[0] == "cross_entropy" || objective[0] == "xentropy":
		return 1, nil
	case objective[0] != "binary":
		return 0, fmt.Errorf("the LightGBM model's objective is %.40q, which gives no probability; %s", objective[0], remedy)
	}
	slope, err := strconv.ParseFloat(strings.TrimPrefix(objective[len(objective)-1], "sigmoid:"), 64)
	if err != nil || !(slope > 0) || math.IsInf(slope, 0) {
		return 0, Damaged(errors.New("its objective has no positive sigmoid"))
	}
	return slope, nil
}

// addPandasCodes makes texts of the inputs that were pandas categories. The file lists
// their words in order, but not which inputs they belong to. They are taken for those
// that were split as categories, if they are as many and have a word for every code.
func addPandasCodes(inputs []forest.Input, header, footer section) error {
	text, found := footer.after("pandas_categorical:")
	if !found {
		if _, ended := footer.after("end of parameters"); !ended && strings.Contains(string(footer), "\nparameters:") {
			return Damaged(errors.New(`it is cut off before the line "end of parameters"`))
		}
		return nil
	}
	var lists [][]json.RawMessage
	if err := json.Unmarshal([]byte(text), &lists); err != nil {
		return Damaged(fmt.Errorf("pandas_categorical: %.200w", err))
	}
	if len(lists) == 0 {
		return nil
	}
	categorical := lgbCategorical(len(inputs), header, footer)
	if !slices.EqualFunc(categorical, lists, func(c lgbCategories, list []json.RawMessage) bool { return c.largest < len(list) }) {
		return fmt.Errorf("the LightGBM model's %d pandas categories do not fit the %d features that it splits as categories, so which is which is unknown; "+
			"train it with unordered categories alone, or delete the file's pandas_categorical line and send the codes", len(lists), len(categorical))
	}
	for i, list := range lists {
		codes := make(map[string]float32)
		for code, raw := range list {
			var word string
			switch literal := string(raw); {
			case json.Unmarshal(raw, &word) == nil:
				codes[word] = float32(code)
			case literal == "true" || literal == "false":
				codes[literal], codes[strings.ToUpper(literal[:1])+literal[1:]] = float32(code), float32(code)
			default:
				// A column of whole numbers is written with ".0" once it has gaps.
				codes[literal], codes[strings.TrimSuffix(literal, ".0")] = float32(code), float32(code)
			}
		}
		inputs[categorical[i].input].Codes = codes
	}
	return nil
}

// lgbCategories is an input, and the largest of its codes that training used.
type lgbCategories struct{ input, largest int }

// lgbCategorical lists the inputs that were declared as categories. The header shows
// their codes in place of a [range], but shows "none" for any input that training left
// unused. Those are found among the parameters.
func lgbCategorical(inputs int, header, footer section) (categorical []lgbCategories) {
	text, _ := footer.after("[categorical_feature:")
	declared := make(map[string]bool)
	for _, index := range strings.SplitN(strings.TrimSuffix(text, "]"), ",", inputs) {
		declared[index] = true
	}
	infos := header.words("feature_infos")
	for i, info := range infos[:min(len(infos), inputs)] {
		if declared[strconv.Itoa(i)] || info != "none" && info[0] != '[' {
			c := lgbCategories{input: i}
			for word := range strings.SplitSeq(info, ":") {
				code, _ := strconv.Atoi(word) // 0 for "none"
				c.largest = max(c.largest, code)
			}
			categorical = append(categorical, c)
		}
	}
	return categorical
}
