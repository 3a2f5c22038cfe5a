package synth_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/synth"
)

const n = 300

func numbers(name string, value func(i int) float32) fraud.Column {
	column := fraud.Column{Name: name}
	for i := range n {
		column.Numbers = append(column.Numbers, value(i))
	}
	return column
}

func words(name string, value func(i int) string) fraud.Column {
	text := new(fraud.Text)
	for i := range n {
		text.Values, text.Codes = append(text.Values, value(i)), append(text.Codes, int32(i))
	}
	return fraud.Column{Name: name, Text: text}
}

func everyRow() (rows []int) {
	for i := range n {
		rows = append(rows, i)
	}
	return rows
}

func cell(column fraud.Column, i int) string {
	if column.Text != nil {
		return column.Text.At(i)
	}
	return fmt.Sprint(column.Numbers[i])
}

func mixed() []fraud.Column {
	nan := fraud.Missing()
	return []fraud.Column{
		numbers("amount", func(i int) float32 { return float32(i*i) / 100 }),
		numbers("count", func(i int) float32 { return float32(i%40*2 - 20) }),
		numbers("flag", func(i int) float32 { return float32(i % 2) }),
		numbers("code", func(i int) float32 { return []float32{4814, 5411, 7995, nan}[i%4] }),
		numbers("constant", func(int) float32 { return 2.5 }),
		numbers("ticked", func(i int) float32 { return []float32{1, nan}[i%2] }),
		numbers("empty", func(int) float32 { return nan }),
		words("channel", func(i int) string { return []string{"web", "shop", ""}[i%3] }),
		words("currency", func(int) string { return "EUR" }),
	}
}

func TestRealRowsComeBackAsTheyWere(t *testing.T) {
	columns := append(mixed(), numbers("wild", func(i int) float32 { return float32(math.Pow(-1.7, float64(i-150))) }))
	codec := synth.Learn(columns, everyRow())
	encoded := codec.Encode(columns, everyRow())
	for j, name := range codec.Names() {
		if c := encoded.SortedColumn(j); !(c[0] < c[n-1]) {
			t.Errorf("%q is constant or has gaps", name)
		}
	}
	for j, got := range codec.Decode(encoded).Columns {
		for i := range n {
			if cell(got, i) != cell(columns[j], i) {
				t.Fatalf("%s: %s came back as %s", got.Name, cell(columns[j], i), cell(got, i))
			}
		}
	}
}

func TestAnyNumbersKeepEachColumnsKind(t *testing.T) {
	codec, random := synth.Learn(mixed(), everyRow()), rand.New(rand.NewPCG(1, 1))
	wild := fraud.NewRows(5000, len(codec.Names()), 0)
	for at := range wild.Numbers {
		wild.Numbers[at] = float32(random.NormFloat64() * math.Pow10(random.IntN(6)))
	}
	valid := map[string]string{
		"amount": `^\d{1,3}(\.\d\d?)?$`, "count": `^(0|-?[1-9]\d?)$`, "flag": `^[01]$`, "code": `^(4814|5411|7995|NaN)$`,
		"constant": `^2\.5$`, "ticked": `^(1|NaN)$`, "empty": `^NaN$`, "channel": `^(web|shop|)$`, "currency": `^EUR$`,
	}
	for _, column := range codec.Decode(wild).Columns {
		pattern := regexp.MustCompile(valid[column.Name])
		for i := range wild.N {
			if !pattern.MatchString(cell(column, i)) {
				t.Fatalf("%s is %s", column.Name, cell(column, i))
			}
		}
	}
}

func TestRareWordsShareACellAndCardNumbersAreLost(t *testing.T) {
	const card = "4111111111111111"
	columns := []fraud.Column{words("shop", func(i int) string {
		if i < 10 {
			return card
		}
		return fmt.Sprint("shop", i)
	})}
	codec := synth.Learn(columns, everyRow())
	if len(codec.Names()) != 100 {
		t.Errorf("got %d cells", len(codec.Names()))
	}
	got := codec.Decode(codec.Encode(columns, everyRow())).Columns[0].Text
	if distinct := slices.Compact(slices.Sorted(slices.Values(got.Codes))); len(distinct) != n-9 || slices.Contains(got.Values, card) {
		t.Errorf("got %d different words among %q", len(distinct), got.Values)
	}
}
