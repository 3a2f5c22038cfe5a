package htmlreport_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/fraudd/fraudd/adapters/htmlreport"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/metric"
	"github.com/fraudd/fraudd/core/policy"
	"github.com/fraudd/fraudd/core/rule"
	"github.com/fraudd/fraudd/core/training"
	"github.com/fraudd/fraudd/ports/porttest"
)

func markup(name string) string { return `"'></title></svg><script>` + name + `</script>&amp;` }

// train fits a scorer to random rows, in which the class moves each of the columns.
// They also have a category called "shop".
func train(t *testing.T, classes fraud.Classes, columns ...string) (*training.Plan, *training.Outcome) {
	t.Helper()
	const n = 600
	rng := rand.New(rand.NewPCG(1, 1))
	table := &fraud.Table{N: n, Labels: &fraud.Labels{Classes: classes}}
	shop := &fraud.Text{Values: []string{markup("word"), "web"}}
	table.Columns = []fraud.Column{{Name: "shop", Text: shop}}
	for i := range n {
		shop.Codes = append(shop.Codes, rng.Int32N(2))
		table.Labels.Of = append(table.Labels.Of, int32(i%len(classes)))
	}
	for _, name := range columns {
		column := fraud.Column{Name: name}
		for _, class := range table.Labels.Of {
			column.Numbers = append(column.Numbers, float32(class)+float32(rng.NormFloat64()))
		}
		table.Columns = append(table.Columns, column)
	}
	plan, err := training.Prepare(training.Data{Table: table}, training.Options{Shares: training.Shares{0.7, 0.15, 0.15}, Seed: 1, LegitWeight: 1})
	if err != nil {
		t.Fatal(err)
	}
	outcome, err := plan.Fit(t.Context(), porttest.Linear{}, func(float64) {})
	if err != nil {
		t.Fatal(err)
	}
	stage, err := outcome.Stage(t.Context(), "s", porttest.Linear{}, nil)
	if err == nil {
		outcome.Study, err = plan.Study(t.Context(), stage, nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	outcome.History, outcome.Model.Rules = nil, nil
	return plan, outcome
}

// document is a page as a browser parses it.
type document struct {
	source string
	root   *html.Node
}

func draw(t *testing.T, data string, plan *training.Plan, s htmlreport.Scorer, a *htmlreport.Augmenter) document {
	t.Helper()
	about := htmlreport.About{Data: data, Mode: policy.Standard, Cards: []htmlreport.Card{{Name: s.Name, Plugin: s.Model.Plugin, Model: s.Model}}}
	page, err := htmlreport.Training(about, plan, []htmlreport.Scorer{s}, a)
	return parse(t, page, err)
}

func parse(t *testing.T, page []byte, err error) document {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	source := string(page)
	root, err := html.Parse(strings.NewReader(source))
	if err != nil {
		t.Fatal(err)
	}
	// The last is what the template writes in place of a value that it distrusts.
	for _, flaw := range []string{"NaN", "Inf", "%!", "ZgotmplZ"} {
		if strings.Contains(source, flaw) {
			t.Errorf("the page holds %s", flaw)
		}
	}
	return document{source, root}
}

// texts returns the text of each element with that tag.
func (d document) texts(tag string) (texts []string) {
	for element := range d.root.Descendants() {
		if element.Type != html.ElementNode || element.Data != tag {
			continue
		}
		var text strings.Builder
		for n := range element.Descendants() {
			if n.Type == html.TextNode {
				text.WriteString(n.Data)
			}
		}
		texts = append(texts, text.String())
	}
	return texts
}

func (d document) want(t *testing.T, tag string, want ...string) {
	t.Helper()
	if got := d.texts(tag); !slices.Equal(got, want) {
		t.Errorf("got %s %q, want %q", tag, got, want)
	}
}

func (d document) says(t *testing.T, phrases ...string) {
	t.Helper()
	body := d.texts("body")[0]
	for _, phrase := range phrases {
		if !strings.Contains(body, phrase) {
			t.Errorf("the page does not say %s", phrase)
		}
	}
}

func (d document) omits(t *testing.T, phrases ...string) {
	t.Helper()
	body := d.texts("body")[0]
	for _, phrase := range phrases {
		if strings.Contains(body, phrase) {
			t.Errorf("the page says %s", phrase)
		}
	}
}

func cloud(n int) []metric.Point {
	rng, points := rand.New(rand.NewPCG(uint64(n), 1)), make([]metric.Point, n)
	for i := range points {
		points[i] = metric.Point{X: rng.NormFloat64(), Y: rng.NormFloat64()}
	}
	return points
}

func TestSectionsWithNoDataAreLeftOut(t *testing.T) {
	plan, o := train(t, fraud.TwoClasses(), "a")
	scorer := htmlreport.Scorer{Name: "s", Outcome: o}
	d := draw(t, "data", plan, scorer, nil)
	d.want(t, "h2", "Verdict", "What it costs", "Calibration", "Inputs that matter", "Model card", "s")
	d.want(t, "a", "Verdict", "What it costs", "Calibration", "Inputs that matter", "Model card", "s")
	d.want(t, "h4", "Each mode", "Frauds missed", "Each threshold", "Scores against what happened", "Precision and recall", "ROC", "Scores by class")
	d.says(t, fmt.Sprintf("PR-AUC%.4f", o.Test.PRAUC))

	o.Test, o.Model.Rules = nil, &rule.Book{Alpha: 1}
	d = draw(t, "data", plan, scorer, nil)
	d.want(t, "svg")
	d.want(t, "h2", "Verdict", "Model card", "s")
	d.says(t, "not tested", "No rule survived")
}

func TestEverySectionKeepsMarkupAsText(t *testing.T) {
	plan, o := train(t, fraud.ThreeClasses(), markup("column"))
	o.Model.Plugin, o.Model.PluginVersion = markup("plugin"), markup("version")
	o.Model.Settings = fmt.Appendf(nil, `{%q: "<script>", "card": "4111111111111111"}`, markup("setting"))
	plan.Omitted = []training.Omission{{Column: markup("omitted"), Why: "is constant"}}
	o.History = []fraud.Progress{{Step: 1, Cuts: [][]float32{{0}, nil, nil}, Figures: map[string]float64{
		markup("loss"): 1, "loss": 2, markup("figure"): 3, "temperature": 5, "alpha": 0.5,
	}}}
	o.Model.Rules = &rule.Book{Rules: []rule.Rule{{Name: markup("rule"), Conditions: []rule.Condition{
		{Input: markup("column"), Above: true, Cut: 1.5, Sigma: 2},
		{Input: "shop", Above: true, Cut: 0.5, Word: &rule.Word{Text: markup("word")}},
	}}}}
	o.Seeds = &training.Seeds{
		Seeds:      []uint64{1, 2},
		Figures:    []training.Spread{{Title: markup("spread"), Mean: 0.5, Deviation: 0.1, Values: []float64{0.4300, 0.5700}}},
		Recurrence: []training.Recurrence{{Input: markup("input"), Seeds: 1}},
	}
	o.Augmentation = &training.Augmentation{Augmenter: markup("augmenter"), Rows: 5, TestWithout: o.Test}
	augmenter := &htmlreport.Augmenter{
		Name:     markup("augmenter"),
		Portrait: &training.Portrait{Real: cloud(9), Made: cloud(5), Snapshots: []training.Snapshot{{Step: 10, Made: cloud(3)}}},
		Trial:    &training.Trial{Likeness: metric.Likeness{Novelty: math.NaN()}},
	}
	d := draw(t, markup("file"), plan, htmlreport.Scorer{Name: markup("scorer"), Outcome: o}, augmenter)

	d.want(t, "script")
	d.want(t, "title", "Training report: "+markup("file"))
	d.want(t, "h3", "Data", "How it was trained", "Limits", markup("scorer"), "Results", "With and without new frauds", "Rules", "Cuts", "Training", "Seeds", "Inputs that recur", "Real against synthetic rows", "As it learned")
	d.says(t, "Losses", "Annealing", "The network's share, α", "> 1.5 (+2.00σ)", "shop = "+strconv.Quote(markup("word")), "0.4300, 0.5700", "1 of 2 seeds", "After epoch 10")
	for _, name := range []string{"file", "scorer", "plugin", "version", "column", "word", "loss", "figure", "rule", "spread", "input", "augmenter", "setting", "omitted"} {
		d.says(t, markup(name))
	}
	d.omits(t, "4111111111111111")
}

func TestAPlainClassifierHasCurvesForEachClass(t *testing.T) {
	plan, o := train(t, fraud.Classes{"<b>cat", "dog", "eel"}, "a")
	d := draw(t, "data", plan, htmlreport.Scorer{Outcome: o}, nil)
	d.want(t, "b")
	d.want(t, "h2", "Verdict", "Inputs that matter", "Model card", "")
	d.says(t, fmt.Sprintf("names the right class for %.0f%% of 90 rows. Always naming the commonest class gets 33%%.", 100*o.Test.Accuracy))
	d.want(t, "h4", "Precision and recall", "ROC", "<b>cat", "dog", "eel")
	if legends := d.texts("ul"); strings.Count(strings.Join(legends, "|"), "|<b>catdogeel") != 2 {
		t.Errorf("got legends %q", legends)
	}
}

func TestAPageStaysSmallWhateverPluginsSend(t *testing.T) {
	columns := make([]string, 300)
	cuts := make([][]float32, 2+len(columns)) // the shop's words come first
	for j := range columns {
		columns[j], cuts[2+j] = fmt.Sprint("v", j), []float32{-1, 0, 1}
	}
	plan, o := train(t, fraud.TwoClasses(), columns...)
	cuts[2] = make([]float32, 100_000)
	for i := range cuts[2] {
		cuts[2][i] = float32(i) / 100_000
	}
	o.Model.Rules = &rule.Book{Rules: []rule.Rule{{Conditions: []rule.Condition{{Input: "v0"}}}}}
	portrait := &training.Portrait{Real: cloud(400), Made: cloud(400)}
	for step := range 2000 {
		figures := map[string]float64{"a huge one": math.MaxFloat64 * float64(step%3-1), "a tiny one": 1e-44 * float64(step%2), "a flat one": 0}
		for k := range 100 {
			figures[fmt.Sprint("figure", k)] = float64(step % 7)
		}
		o.History = append(o.History, fraud.Progress{Step: step, Figures: figures, Cuts: cuts})
		portrait.Snapshots = append(portrait.Snapshots, training.Snapshot{Step: step, Made: portrait.Made})
	}
	d := draw(t, "data", plan, htmlreport.Scorer{Outcome: o}, &htmlreport.Augmenter{Portrait: portrait})
	d.says(t, "of the 300 inputs are drawn", "of the 103 figures are drawn", "of the 2,000 snapshots are drawn", "After epoch 1,999")
	if len(d.source) > 1e6 {
		t.Errorf("the page has %d bytes", len(d.source))
	}
}
