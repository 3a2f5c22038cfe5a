package inference_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/fraudd/fraudd/core/deciding"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/inference"
	"github.com/fraudd/fraudd/core/policy"
	"github.com/fraudd/fraudd/core/scoring"
	"github.com/fraudd/fraudd/core/scoring/scoringtest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// summing returns a scorer that adds up its columns.
func summing(name string, weights map[int]float32, inputs ...scoring.Input) (*scoring.Scorer, *scoringtest.Sum) {
	schema := scoring.Schema{Inputs: inputs, Classes: fraud.TwoClasses()}
	sum := &scoringtest.Sum{Schema: schema, Weights: weights}
	return scoring.NewScorer(name, sum, &scoring.Model{Schema: schema, Thresholds: policy.Unfitted()}), sum
}

func modelOf(scorer *scoring.Scorer) inference.Model {
	service := &scoring.Service{Scorers: []*scoring.Scorer{scorer}, Mode: policy.Standard, OnFailure: fraud.Review}
	return must(inference.Find(service, scorer.Name, ""))
}

func tensor(name string, datatype inference.Datatype, data inference.Data, shape ...int64) inference.Input {
	return inference.Input{Header: inference.Header{Name: name, Datatype: datatype, Shape: shape}, Data: data}
}

func floats(name string, n int, shape ...int64) inference.Input {
	return tensor(name, inference.FP32, inference.List(make([]float32, n)), shape...)
}

func TestEachDatatypeGivesItsNumberAndItsDigits(t *testing.T) {
	for _, c := range []struct {
		datatype inference.Datatype
		value    any
		number   float32
		digits   string
	}{
		{inference.Bool, true, 1, "true"},
		{inference.Int8, int8(-100), -100, "-100"},
		{inference.Int16, int16(-300), -300, "-300"},
		{inference.Int32, int32(-70000), -70000, "-70000"},
		{inference.Int64, int64(-1<<62 - 1), -1 << 62, "-4611686018427387905"},
		{inference.Uint8, uint8(200), 200, "200"},
		{inference.Uint16, uint16(40000), 40000, "40000"},
		{inference.Uint32, uint32(1 << 31), 1 << 31, "2147483648"},
		{inference.Uint64, uint64(1<<63 + 1), 1 << 63, "9223372036854775809"},
		{inference.FP32, float32(0.1), 0.1, "0.1"},
		{inference.FP64, 0.1, 0.1, "0.1"},
		{inference.Bytes, []byte("\x03\x00\x00\x00yes"), 1, "yes"},
	} {
		// The number adds a quarter, and the right digits a half.
		scorer, _ := summing("m", map[int]float32{0: 0.25 / c.number, 1: 0.5}, scoring.Input{Name: "x"}, scoring.Input{Name: "code", Vocabulary: []string{c.digits}})
		one := must(binary.Append(nil, binary.LittleEndian, c.value))
		matrix := tensor("any", c.datatype, inference.Packed(c.datatype, append(one, one...)), 1, 2)
		answer, err := modelOf(scorer).Infer(t.Context(), inference.Request{Inputs: []inference.Input{matrix}})
		if err != nil || math.Abs(float64(answer.Outputs[0].Numbers[0])-0.75) > 1e-6 {
			t.Errorf("%s: got %v, %v", c.datatype, answer, err)
		}
	}
}

func TestTheOnlyInputTakesAnyName(t *testing.T) {
	scorer, _ := summing("m", nil, scoring.Input{Name: "x"})
	column := tensor("input-0", inference.FP64, inference.List([]float64{0.25, 0.5}), 2, 1)
	answer, err := modelOf(scorer).Infer(t.Context(), inference.Request{Inputs: []inference.Input{column}, Outputs: []string{"score"}})
	if got := fmt.Sprint(answer.Outputs); err != nil || got != "[{{score FP32 [2]} [0.25 0.5] []}]" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestMistakes(t *testing.T) {
	service, _ := scoringtest.Service()
	model := must(inference.Find(service, "sum", inference.Version))
	packed := func(datatype inference.Datatype, data string) inference.Input {
		return tensor("risk", datatype, inference.Packed(datatype, []byte(data)), 1)
	}
	for want, inputs := range map[string][]inference.Input{
		`the request has no "inputs"`:                                           nil,
		`tensor "risk": its datatype is "FP16"; use FP32`:                       {packed("FP16", "xx")},
		`tensor "scalar": its shape must be`:                                    {floats("scalar", 1)},
		`tensor "cube": its shape must be`:                                      {floats("cube", 3, 1, 3, 1)},
		`tensor "negative": its shape must be`:                                  {floats("negative", 3, -1, -3)},
		`tensor "x": the request is too large: send at most 100000 rows`:        {floats("x", 0, 1<<62, 4)},
		`it has 4611686018427387904 columns, but model "sum" has 3 inputs`:      {floats("x", 0, 4, 1<<62)},
		`its shape [100000 3] calls for 300000 values, but its FP32 data has 3`: {floats("x", 3, 100_000, 3)},
		`its shape [1] calls for 1 values, but its FP32 data has 2`:             {floats("risk", 2, 1)},
		`tensor "amount": it has 2 rows, but "risk" has 1`:                      {floats("risk", 1, 1), floats("amount", 2, 2)},
		`tensor "risk": its shape is [1 3]; a tensor for one input must be`:     {floats("risk", 3, 1, 3)},
		`tensor "x": its shape is [1 3]; a tensor for one input must be`:        {floats("x", 3, 1, 3), floats("risk", 1, 1)},
		`tensor "riks": unknown input "riks"; did you mean "risk"?`:             {floats("riks", 1, 1, 1)},
		`"risk" is given twice`:                                                 {floats("risk", 1, 1), floats("RISK", 1, 1)},
		`its data has 5 bytes, but each FP32 value takes 4`:                     {packed(inference.FP32, "12345")},
		`its data ends within a text`:                                           {packed(inference.Bytes, "\xff\xff\xff\xffx")},
		`its data ends within a text; each`:                                     {packed(inference.Bytes, "\x00\x00\x00\x00x")},
		`tensor "risk": row 0: "risk" must be a number, not text`:               {packed(inference.Bytes, "\x01\x00\x00\x00x")},
		`the request gives no input a value`:                                    {packed(inference.FP32, "\xff\xff\xff\xff")},
	} {
		if _, err := model.Infer(t.Context(), inference.Request{Inputs: inputs}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	for want, outputs := range map[string][]string{`did you mean "score"?`: {"scores"}, `"rule" is asked for twice`: {"rule", "rule"}} {
		if _, err := model.Infer(t.Context(), inference.Request{Outputs: outputs}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	for _, named := range [][2]string{{"other", ""}, {"sum", "2"}} {
		if _, err := inference.Find(service, named[0], named[1]); !errors.Is(err, deciding.ErrNotFound) {
			t.Errorf("%q: got %v", named, err)
		}
	}
}

func TestALostStageShowsWhicheverOutputsAreAskedFor(t *testing.T) {
	gate, _ := summing("gate", nil, scoring.Input{Name: "x"})
	kept, _ := summing("kept", nil, scoring.Input{Name: "y"})
	lost, port := summing("lost", nil, scoring.Input{Name: "y"})
	chain := fraud.Chain{Prefilters: []fraud.Prefilter{{Scorer: "gate"}}, Members: []fraud.Member{{Scorer: "kept"}, {Scorer: "lost"}}}
	blend := &scoring.Model{
		Schema: scoring.SchemaOf(chain.Layout(fraud.TwoClasses())), Thresholds: policy.Unfitted(),
		Routing: &scoring.Routing{Gates: []scoring.Gate{{Scorer: "gate", Below: 0.01}}},
	}
	model := modelOf(must(scoring.NewChain("all", &scoringtest.Sum{Schema: blend.Schema}, blend, chain, []*scoring.Scorer{gate, kept, lost})))
	infer := func(outputs ...string) string {
		matrix := tensor("rows", inference.FP32, inference.List([]float32{0, 0, 0.02, 0}), 2, 2)
		answer := must(model.Infer(t.Context(), inference.Request{Inputs: []inference.Input{matrix}, Outputs: outputs}))
		return fmt.Sprintf("%v %q %v", model.Ready(), answer.Outputs[0].Texts, answer.Parameters[1:])
	}
	if got := infer("decision"); got != `true ["legitimate" "legitimate"] []` {
		t.Errorf("with every stage, got %s", got)
	}
	port.Close()
	for output, want := range map[string]string{"decision": `["legitimate" "review"]`, "degraded": `["" "lost"]`, "score": `[]`} {
		if got := infer(output); got != "false "+want+" [{degraded lost}]" {
			t.Errorf("%s: got %s, want %s", output, got, want)
		}
	}
}
