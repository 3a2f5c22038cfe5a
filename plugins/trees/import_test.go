package trees_test

import (
	"cmp"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/fuzztest"
	"github.com/fraudd/fraudd/plugins/trees"
)

// The two samples are one model. An amount from 100, or none, adds 2 to the log-odds and
// any other takes 1. The shop "é" adds 0.5, and any other 0.25.
const (
	xgboost  = "testdata/xgboost.json"
	lightgbm = "testdata/lightgbm.txt"
)

var nan = fraud.Missing()

func read(tb testing.TB, path string) []byte {
	tb.Helper()
	file, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	return file
}

// edited returns a sample with each old text replaced by the new one after it.
func edited(t *testing.T, path string, edits ...string) string {
	t.Helper()
	file := string(read(t, path))
	for edit := range slices.Chunk(edits, 2) {
		if !strings.Contains(file, edit[0]) {
			t.Fatalf("%s lacks %q", path, edit[0])
		}
		file = strings.ReplaceAll(file, edit[0], edit[1])
	}
	return file
}

func imported(t *testing.T, file string) *trees.Trees {
	t.Helper()
	model := trees.New()
	if err := model.Import([]byte(file)); err != nil {
		t.Fatal(err)
	}
	return model
}

func frauds(t *testing.T, model *trees.Trees, rows fraud.Rows) []float64 {
	t.Helper()
	out := fraud.NewScores(rows.N, 2)
	if err := cmp.Or(model.Score(t.Context(), rows, out), out.Check()); err != nil {
		t.Fatal(err)
	}
	scores := make([]float64, rows.N)
	for i := range scores {
		scores[i] = float64(out.Fraud(i))
	}
	return scores
}

func wantLogOdds(t *testing.T, model *trees.Trees, rows fraud.Rows, want ...float64) {
	t.Helper()
	for i, p := range frauds(t, model, rows) {
		if got := math.Log(p / (1 - p)); math.Abs(got-want[i]) > 1e-4 {
			t.Errorf("%v %q has the log-odds %.4f, want %v", rows.Row(i), rows.TextRow(i), got, want[i])
		}
	}
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) || !strings.Contains(err.Error(), "; ") {
		t.Errorf("got %v, want an error with %q and a remedy", err, words)
	}
}

func payments(amounts []float32, shops ...string) fraud.Rows {
	return fraud.Rows{N: len(amounts), Numbers: amounts, Width: 1, Texts: shops, TextWidth: 1}
}

func TestImportScores(t *testing.T) {
	const stopped = `"attributes": {"best_iteration": "0"`
	plain := []float64{-0.75, 2.5, 2.25, -0.75}
	for name, c := range map[string]struct {
		file string
		want []float64
	}{
		"XGBoost":              {edited(t, xgboost), plain},
		"XGBoost from Windows": {"\ufeff" + edited(t, xgboost, "\n", "\r\n"), plain},
		"older spellings":      {edited(t, xgboost, "[5E-1]", "0.5", `left": [1, 0, 0]`, `left": [true, false, false]`, "1E-45", "NaN"), plain},
		"base score":           {edited(t, xgboost, "5E-1", "7.310586E-1"), []float64{0.25, 3.5, 3.25, 0.25}},
		"infinite threshold":   {edited(t, xgboost, "1E2", "Infinity"), []float64{-0.75, -0.5, 2.25, -0.75}},
		"stopped booster":      {edited(t, xgboost, `"attributes": {`, stopped), plain},
		"stopped classifier":   {edited(t, xgboost, `"attributes": {`, stopped+`, "scikit_learn": "{}"`), []float64{-1, 2, 2, -1}},
		"older stopped classifier": {
			edited(t, xgboost, `"attributes": {`, stopped+`, "best_ntree_limit": "2", "scikit_learn": "{}"`, `"num_parallel_tree": "1", `, ""),
			plain,
		},
		"wrapped dart": {
			edited(t, xgboost, `"gbtree", `, `"dart", "weight_drop": [0.5, 2], "gbtree": {`, "]}},\n", "]}}},\n"),
			[]float64{0, 2, 1.5, 0},
		},
		"LightGBM":              {edited(t, lightgbm), plain},
		"LightGBM from Windows": {"\ufeff" + edited(t, lightgbm, "\n", "\r\n"), plain},
		"NaN goes left":         {edited(t, lightgbm, "type=8", "type=10"), []float64{-0.75, 2.5, -0.75, -0.75}},
		"NaN is zero":           {edited(t, lightgbm, "type=8", "type=0"), []float64{-0.75, 2.5, -0.75, -0.75}},
		"zero is missing":       {edited(t, lightgbm, "type=8", "type=4"), []float64{-0.75, 2.5, 2.25, 2.25}},
		"sigmoid":               {edited(t, lightgbm, "sigmoid:1", "sigmoid:2"), []float64{-1.5, 5, 4.5, -1.5}},
		"random forest":         {edited(t, lightgbm, "feature_names", "average_output\nfeature_names"), []float64{-0.375, 1.25, 1.125, -0.375}},
	} {
		t.Run(name, func(t *testing.T) {
			model := imported(t, c.file)
			if got := slices.Concat(model.Inputs(), model.TextInputs()); !slices.Equal(got, []string{"amount", "shop"}) {
				t.Fatalf("the inputs are %q", got)
			}
			wantLogOdds(t, model, payments([]float32{99, 100, nan, 0}, "a", "é", "", "unknown"), c.want...)
		})
	}
}

func TestCategoriesWithNoWordsAreCodes(t *testing.T) {
	rows := fraud.Rows{N: 5, Width: 2, Numbers: []float32{0, 0, 0, 1, 0, 1.5, 0, -1, 0, nan}}
	for _, file := range []string{edited(t, xgboost, `"cats"`, `"other"`), edited(t, lightgbm, `[["a", "\u00e9", "c"]]`, "null")} {
		wantLogOdds(t, imported(t, file), rows, -0.75, -0.5, -0.5, -0.75, -0.75)
	}
}

func TestWhatFrauddCannotTellApartIsRefused(t *testing.T) {
	wantError(t, trees.New().Import([]byte(edited(t, lightgbm, `"c"]]`, `" a"]]`))), `the words " a" and "a" of "shop"`)
	times := func(second string) []byte {
		return []byte(edited(t, lightgbm, "=99.5", "=1700000010.5", "split_feature=1\nthreshold=0\ndecision_type=1", "split_feature=0\nthreshold="+second+"\ndecision_type=8"))
	}
	wantError(t, trees.New().Import(times("1700000020.5")), `values of "amount" that are one float32`)
	imported(t, string(times("1700000200.5")))
}

func TestCategoriesArriveAsFrauddSpellsThem(t *testing.T) {
	for list, words := range map[string][]string{"4, 7": {"7", "7", "4"}, "4.0, 7.0": {"7", "7", "4"}, `"a", "b "`: {"b", "b", "a"}, `"a", "N/A"`: {"", "", "a"}, "false, true": {"true", "True", "false"}} {
		model := imported(t, edited(t, lightgbm, `"a", "\u00e9", "c"`, list, "-1:0:1:2", "-1:0:1"))
		wantLogOdds(t, model, payments(make([]float32, 3), words...), -0.5, -0.5, -0.75)
	}
}

func TestLightGBMThresholdsAreComparedAsInFloat64(t *testing.T) {
	for threshold, lastLeft := range map[string]float32{
		"0.5":                     0.5,
		"0.49999999999":           math.Nextafter32(0.5, 0),
		"0.50000000001":           0.5,
		"12.3500001":              math.Nextafter32(12.35, 0), // float32 has 12.35000038
		"12.350000000000001":      12.35,
		"12.349999999999998":      math.Nextafter32(12.35, 0),
		"1.0000000180025095e-35":  1e-35,
		"-1.0000000180025095e-35": math.Nextafter32(-1e-35, -1),
	} {
		amounts := []float32{lastLeft, math.Nextafter32(lastLeft, 100)}
		wantLogOdds(t, imported(t, edited(t, lightgbm, "99.5", threshold)), payments(amounts, "", ""), -0.75, 2.25)
	}
	for _, threshold := range []string{"1e300", "inf"} {
		wantLogOdds(t, imported(t, edited(t, lightgbm, "99.5", threshold)), payments([]float32{math.MaxFloat32, nan}, "", ""), -0.75, 2.25)
	}
}

func TestFeatureNames(t *testing.T) {
	unnamed := edited(t, xgboost, `["amount", "shop"]`, "[]")
	if got := imported(t, unnamed).Inputs(); !slices.Equal(got, []string{"f0"}) {
		t.Errorf("with no names, the numbers are %q", got)
	}
	model := trees.New()
	model.FeatureNames = []string{"sum"}
	wantError(t, model.Import([]byte(unnamed)), "has 1 names, but the model has 2")
	model.FeatureNames = []string{"sum", "store"}
	if err := model.Import([]byte(unnamed)); err != nil || model.Inputs()[0] != "sum" || model.TextInputs()[0] != "store" {
		t.Errorf("renaming failed: %v", err)
	}
}

func TestImportRefuses(t *testing.T) {
	const huge = "999999999999"
	for _, c := range []struct{ words, file string }{
		{"neither", ""},
		{"neither", "amount,shop\n1,a\n"},
		{"UBJSON", "{L\x00\x00\x00\x00\x00\x00\x00\x07learner"},
		{"pickle", "\x80\x04\x95"},
		{"compressed", "\x1f\x8b\x08"},
		{`no "learner"`, `{"tree_info": []}`},
		{"unreadable", edited(t, xgboost)[:300]},
		{"unreadable", `{"learner":` + strings.Repeat("[", 1e6)},
		{"gblinear", edited(t, xgboost, `"gbtree"`, `"gblinear"`)},
		{"multi-class", edited(t, xgboost, `"num_class": "0"`, `"num_class": "3"`)},
		{"rank:pairwise", edited(t, xgboost, "binary:logistic", "rank:pairwise")},
		{"vector leaves", edited(t, xgboost, `vector": "1"`, `vector": "2"`)},
		{huge + " features", edited(t, xgboost, `feature": "2"`, `feature": "`+huge+`"`)},
		{"counts " + huge, edited(t, xgboost, `trees": "2"`, `trees": "`+huge+`"`)},
		{"base_score", edited(t, xgboost, "5E-1", "1")},
		{"best_iteration is 2", edited(t, xgboost, `"attributes": {`, `"attributes": {"best_iteration": "2", "scikit_learn": "{}"`)},
		{"reached before", edited(t, xgboost, "[2, -1, -1]", "[0, -1, -1]")},
		{"leads to node " + huge, edited(t, xgboost, "[2, -1, -1]", "["+huge+", -1, -1]")},
		{"reads input 2", edited(t, xgboost, `indices": [1`, `indices": [2`)},
		{"differ in length", edited(t, xgboost, "[2, -1, -1]", "[2]")},
		{"has no threshold", edited(t, xgboost, "1E2", "NaN")},
		{"a leaf has the value NaN", edited(t, xgboost, "0.25", "NaN")},
		{"categories are cut off", edited(t, xgboost, `sizes": [1]`, `sizes": [`+huge+`]`)},
		{"the category -1", edited(t, xgboost, `"categories": [1]`, `"categories": [-1]`)},
		{"disagrees", edited(t, xgboost, `nodes": [0]`, `nodes": []`)},
		{"word 1 is cut off", edited(t, xgboost, "[0, 1, 3, 4]", "[0, 1, 2, 4]")},
		{"named twice", edited(t, xgboost, `"shop"`, `"amount"`)},

		{"end of trees", edited(t, lightgbm)[:250]},
		{"end of parameters", strings.Split(edited(t, lightgbm), "[categorical")[0]},
		{"multi-class", edited(t, lightgbm, "num_class=1", "num_class=3")},
		{"poisson", edited(t, lightgbm, "binary sigmoid:1", "poisson")},
		{"custom objective", edited(t, lightgbm, "objective=binary sigmoid:1\n", "")},
		{"sigmoid", edited(t, lightgbm, "sigmoid:1", "sigmoid:0")},
		{"linear trees", edited(t, lightgbm, "is_linear=0", "is_linear=1")},
		{"counts 3", edited(t, lightgbm, "120 160", "120 160 90")},
		{"max_feature_idx", edited(t, lightgbm, "amount shop", "amount")},
		{"2 values, not " + huge, edited(t, lightgbm, "num_leaves=2", "num_leaves="+huge)},
		{`threshold has the value "nan"`, edited(t, lightgbm, "99.5", "nan")},
		{"reached before", edited(t, lightgbm, "left_child=-1", "left_child=0")},
		{"leads to node", edited(t, lightgbm, "left_child=-1", "left_child=1")},
		{"leads to node", edited(t, lightgbm, "left_child=-1", "left_child=-3")},
		{"reads input -1", edited(t, lightgbm, "split_feature=0", "split_feature=-1")},
		{"set of categories 1", edited(t, lightgbm, "\nthreshold=0", "\nthreshold=1")},
		{"do not rise", edited(t, lightgbm, "boundaries=0 1", "boundaries=5 1")},
		{"the limit", edited(t, lightgbm, "boundaries=0 1", "boundaries=0 2000", "cat_threshold=2", "cat_threshold="+strings.Repeat("4294967295 ", 2000))},
		{"which is which", edited(t, lightgbm, `"c"]`, `"c"], ["d"]`)},
		{"which is which", edited(t, lightgbm, "-1:0:1:2", "-1:0:1:5411")},
	} {
		wantError(t, trees.New().Import([]byte(c.file)), c.words)
	}
}

func FuzzImport(f *testing.F) {
	f.Add(read(f, xgboost), float32(1), "é")
	f.Add(read(f, lightgbm), nan, "")
	f.Fuzz(func(t *testing.T, file []byte, number float32, text string) {
		fuzztest.Budget(t, 32<<20+1000*len(file)) // a file may count 32,767 features and name none
		model := trees.New()
		if model.Import(file) != nil {
			return
		}
		width, texts := len(model.Inputs()), len(model.TextInputs())
		frauds(t, model, fraud.Rows{
			N: 1, Width: width, TextWidth: texts,
			Numbers: slices.Repeat([]float32{number}, width), Texts: slices.Repeat([]string{text}, texts),
		})
	})
}
