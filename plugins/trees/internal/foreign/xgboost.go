package foreign

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/fraudd/fraudd/plugins/trees/internal/forest"
)

// xgbLearner is the part of XGBoost's JSON that decides a score.
type xgbLearner struct {
	Attributes struct {
		BestIteration *int   `json:"best_iteration,string"`
		ScikitLearn   string `json:"scikit_learn"`
		// BestTrees is in older files, which may not say how many trees a round has.
		BestTrees int `json:"best_ntree_limit,string"`
	} `json:"attributes"`
	Names   []string   `json:"feature_names"`
	Booster xgbBooster `json:"gradient_booster"`
	Shape   struct {
		BaseScore string `json:"base_score"`
		Classes   int    `json:"num_class,string"`
		Features  int    `json:"num_feature,string"`
		Targets   int    `json:"num_target,string"`
	} `json:"learner_model_param"`
	Objective struct {
		Name string `json:"name"`
	} `json:"objective"`
}

type xgbBooster struct {
	Name  string   `json:"name"`
	Model xgbModel `json:"model"`
	// A booster named dart wraps its model, and keeps the weights beside it.
	Wrapped struct {
		Model xgbModel `json:"model"`
	} `json:"gbtree"`
	Weights []xgbFloat `json:"weight_drop"`
}

// xgbModel leaves its lists raw until they have been counted.
type xgbModel struct {
	Shape struct {
		Trees    int `json:"num_trees,string"`
		PerRound int `json:"num_parallel_tree,string"`
	} `json:"gbtree_model_param"`
	Trees      []json.RawMessage `json:"trees"`
	Weights    []xgbFloat        `json:"weight_drop"`
	Categories struct {
		OfInputs []json.RawMessage `json:"enc"`
	} `json:"cats"`
}

func readXGBoost(file []byte) (forest.Model, error) {
	var document struct {
		Learner *xgbLearner `json:"learner"`
	}
	if err := json.Unmarshal(quoteNonFinite(file), &document); err != nil {
		return forest.Model{}, Damaged(fmt.Errorf("its JSON is unreadable: %.200w", err))
	}
	l := document.Learner
	if l == nil {
		return forest.Model{}, errors.New(`the file is JSON with no "learner", such as the dump_model of LightGBM or a CatBoost model; ` + howToSave)
	}
	model := l.Booster.Model
	if l.Booster.Name == "dart" {
		model = l.Booster.Wrapped.Model
	}
	if l.Booster.Weights != nil {
		model.Weights = l.Booster.Weights
	}
	if err := cmp.Or(l.checkKind(), checkSize(l.Shape.Features, len(model.Trees))); err != nil {
		return forest.Model{}, err
	}
	inputs, inputsErr := l.inputs(model.Categories.OfInputs)
	base, baseErr := l.base()
	if err := cmp.Or(inputsErr, baseErr); err != nil {
		return forest.Model{}, Damaged(err)
	}
	trees, err := l.trees(model)
	return twoClasses(inputs, forest.Sum{Base: base, Trees: trees, Coarse: true}), err
}

func (l *xgbLearner) checkKind() error {
	const remedy = "train it on one 0-or-1 label with the objective binary:logistic"
	switch name := l.Objective.Name; {
	case l.Booster.Name != "gbtree" && l.Booster.Name != "dart":
		return fmt.Errorf("the XGBoost model's booster is %.40q, which has no trees; train it with gbtree", l.Booster.Name)
	case l.Shape.Classes > 1:
		return fmt.Errorf("the XGBoost model is multi-class, with %d classes; %s", l.Shape.Classes, remedy)
	case l.Shape.Targets > 1:
		return fmt.Errorf("the XGBoost model has %d targets, in vector leaves or trees of their own; %s", l.Shape.Targets, remedy)
	case name != "binary:logistic" && name != "reg:logistic":
		return fmt.Errorf("the XGBoost model's objective is %.40q, which gives no probability; %s", name, remedy)
	}
	return nil
}

// base returns the log-odds of the base score, which newer files write as a list of one.
func (l *xgbLearner) base() (float64, error) {
	p, err := strconv.ParseFloat(strings.Trim(l.Shape.BaseScore, "[]"), 32)
	if err != nil || !(p > 0 && p < 1) {
		return 0, fmt.Errorf("its base_score is %.40q, not a probability", l.Shape.BaseScore)
	}
	return -math.Log(float64(1/float32(p) - 1)), nil // in float32, as the library rounds it
}

func (l *xgbLearner) inputs(categories []json.RawMessage) ([]forest.Input, error) {
	inputs := make([]forest.Input, l.Shape.Features)
	if len(l.Names) > 0 && len(l.Names) != len(inputs) || len(categories) > 0 && len(categories) != len(inputs) {
		return nil, fmt.Errorf("it has %d features, but %d names and %d lists of categories", len(inputs), len(l.Names), len(categories))
	}
	for i := range inputs {
		inputs[i].Name = fmt.Sprint("f", i)
	}
	for i, name := range l.Names {
		inputs[i].Name = name
	}
	for i, raw := range categories {
		var err error
		if inputs[i].Codes, err = xgbCodes(raw); err != nil {
			return nil, fmt.Errorf("the categories of %.40q: %.200w", inputs[i].Name, err)
		}
	}
	return inputs, nil
}

// xgbCodes reads a list of whole numbers, or of words as the bytes of all and the offset
// of each. It returns nil for an input that is no category.
func xgbCodes(raw json.RawMessage) (map[string]float32, error) {
	var list struct {
		Offsets []int   `json:"offsets"`
		Values  []int64 `json:"values"`
	}
	if err := json.Unmarshal(raw, &list); err != nil || len(list.Values) == 0 {
		return nil, err
	}
	codes := make(map[string]float32)
	if len(list.Offsets) == 0 {
		for code, value := range list.Values {
			codes[strconv.FormatInt(value, 10)] = float32(code)
		}
		return codes, nil
	}
	text := make([]byte, len(list.Values))
	for i, value := range list.Values {
		text[i] = byte(value)
	}
	from := 0
	for code, to := range list.Offsets[1:] {
		if to < from || to > len(text) || !utf8.Valid(text[from:to]) {
			return nil, fmt.Errorf("word %d is cut off", code)
		}
		codes[string(text[from:to])], from = float32(code), to
	}
	return codes, nil
}

// trees returns those that the saver's own predict uses. After early stopping, the
// scikit-learn classes end at the best round, while a Booster uses all.
func (l *xgbLearner) trees(model xgbModel) ([]forest.Tree, error) {
	n := len(model.Trees)
	if model.Shape.Trees != n || len(model.Weights) > 0 && len(model.Weights) != n {
		return nil, Damaged(fmt.Errorf("it has %d trees, but counts %d and weighs %d", n, model.Shape.Trees, len(model.Weights)))
	}
	if best := l.Attributes.BestIteration; best != nil && l.Attributes.ScikitLearn != "" {
		perRound := max(cmp.Or(model.Shape.PerRound, l.Attributes.BestTrees/max(*best+1, 1)), 1)
		if *best < 0 || *best >= n/perRound {
			return nil, Damaged(fmt.Errorf("its best_iteration is %d, but it has %d rounds", *best, n/perRound))
		}
		n = (*best + 1) * perRound
	}
	trees := make([]forest.Tree, n)
	for i := range trees {
		weight := xgbFloat(1)
		if len(model.Weights) > 0 {
			weight = model.Weights[i]
		}
		var err error
		if trees[i], err = readXGBoostTree(model.Trees[i], weight); err != nil {
			return nil, Damaged(fmt.Errorf("tree %d: %.200w", i, err))
		}
	}
	return trees, nil
}

// xgbFloat is a number, or what [quoteNonFinite] made of one.
type xgbFloat float32

func (f *xgbFloat) UnmarshalJSON(text []byte) error {
	x, err := strconv.ParseFloat(strings.Trim(string(text), `"`), 32)
	*f = xgbFloat(x)
	return err
}

// xgbFlag is 0 or 1, which older files write as false or true.
type xgbFlag bool

func (f *xgbFlag) UnmarshalJSON(text []byte) error {
	set, err := strconv.ParseBool(string(text))
	*f = xgbFlag(set)
	return err
}

// quoteNonFinite makes JSON of a file with the bare NaN and Infinity that XGBoost writes.
func quoteNonFinite(file []byte) []byte {
	if !bytes.Contains(file, []byte("NaN")) && !bytes.Contains(file, []byte("Infinity")) {
		return file // spares a slow search
	}
	return regexp.MustCompile(`"((?:[^"\\]|\\.)*)"|(NaN|-?Infinity)`).ReplaceAll(file, []byte(`"$1$2"`))
}
