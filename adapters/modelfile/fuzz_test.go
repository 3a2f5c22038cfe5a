package modelfile

import (
	"context"
	"encoding/binary"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/fuzztest"
	"github.com/fraudd/fraudd/core/policy"
	"github.com/fraudd/fraudd/core/rule"
	"github.com/fraudd/fraudd/core/scoring"
	"github.com/fraudd/fraudd/core/scoring/scoringtest"
	"github.com/fraudd/fraudd/plugins/ensemble"
	"github.com/fraudd/fraudd/plugins/gullnet"
	"github.com/fraudd/fraudd/plugins/isoforest"
	"github.com/fraudd/fraudd/plugins/kestrel"
	"github.com/fraudd/fraudd/plugins/rulelearner"
	"github.com/fraudd/fraudd/plugins/sdk"
	"github.com/fraudd/fraudd/plugins/trees"
)

// smallPlugins returns the built-in scorers, set to train models of a few numbers.
func smallPlugins() map[string]sdk.Trainer {
	k, g, r, i, t, e := kestrel.New(), gullnet.New(), rulelearner.New(), isoforest.New(), trees.New(), ensemble.New()
	k.Hidden, g.Hidden, g.Embedding, r.Hidden = []int{2}, []int{1, 1}, 1, []int{2}
	k.Epochs, g.Epochs, r.Epochs = 1, 1, 1
	i.Trees, i.SampleSize, t.Trees = 2, 4, 2
	e.Prefilters, e.Members = []string{"a"}, []string{"b"}
	return map[string]sdk.Trainer{kestrel.Name: k, gullnet.Name: g, rulelearner.Name: r, isoforest.Name: i, trees.Name: t, ensemble.Name: e}
}

func smallModel(t testing.TB, name string) *scoring.Model {
	t.Helper()
	model := example()
	model.Plugin, model.Settings, model.Origin = name, nil, scoring.Origin{}
	model.Inputs[0].Name = "amount"
	switch name {
	case ensemble.Name:
		chain := smallPlugins()[name].(sdk.Ensemble).Chain()
		model.Schema = scoring.SchemaOf(chain.Layout(model.Classes))
		gate := scoring.Gate{Scorer: "a", MissBudget: chain.Prefilters[0].MissBudget, Below: 0.1, Calibration: model.Calibration}
		model.Routing = &scoring.Routing{Gates: []scoring.Gate{gate}, Passed: model.Calibration}
	case rulelearner.Name:
		model.Rules = &rule.Book{Alpha: 0.5, Rules: []rule.Rule{{Name: "r", Confidence: 0.5, Conditions: []rule.Condition{
			{Input: "amount", Cut: 3e7}, {Input: "country", Above: true, Cut: 0.5, Word: &rule.Word{Text: "DE"}},
		}}}}
	}
	job := fraud.Job{Layout: model.Layout(), LegitWeight: 1}
	job.Train.Rows = fraud.NewRows(300, len(job.Layout.Numbers), 0)
	for i := range job.Train.Rows.N {
		job.Train.Labels = append(job.Train.Labels, int32(i%3))
		job.Train.Rows.Row(i)[0] = float32(i%3)/3 + float32(i)/1000
	}
	fit, err := smallPlugins()[name].Train(t.Context(), job, func(fraud.Progress) {})
	if err != nil {
		t.Fatal(name, err)
	}
	model.Tensors = fit.Tensors
	return model
}

// sealed makes a file of its parts, and mends both checksums.
func sealed(header, data []byte) []byte {
	file := slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header, data)
	metadata, _, _ := unmarshalHeader(header)
	if sum := metadata[keyTensorChecksum]; len(sum) == len(noChecksum) && header[0] == '{' {
		return resealed(file, sum, checksum(data))
	}
	return file
}

// inProcess is a loaded plugin as a port. A panic is not caught, as the SDK would catch it.
type inProcess struct {
	sdk.Trainer
	layout fraud.Layout
}

func (p inProcess) Layout() fraud.Layout { return p.layout }
func (inProcess) Ready() error           { return nil }
func (inProcess) Close() error           { return nil }

func (p inProcess) Explain(ctx context.Context, rows fraud.Rows, out []fraud.Remarks) error {
	if explainer, ok := p.Trainer.(sdk.Explainer); ok {
		return explainer.Explain(ctx, rows, out)
	}
	return nil
}

// A file with sound checksums is refused, or else can be written again and gives a row
// its probabilities.
func FuzzModel(f *testing.F) {
	models := []*scoring.Model{example()}
	for _, name := range slices.Sorted(maps.Keys(smallPlugins())) {
		models = append(models, smallModel(f, name))
	}
	for _, model := range models {
		file, err := Marshal(model)
		if err != nil {
			f.Fatal(err)
		}
		header, data, _ := cut(file)
		f.Add(header, data)
	}
	f.Fuzz(func(t *testing.T, header, data []byte) {
		fuzztest.Budget(t, 4<<20+1000*(len(header)+len(data)))
		model, err := Unmarshal("m", sealed(header, data))
		if err != nil {
			return
		}
		file, err := Marshal(model)
		if err != nil {
			t.Fatalf("a model that was read cannot be written: %v", err)
		}
		if again, err := Unmarshal("m", file); err != nil || again.Digest() != model.Digest() {
			t.Fatalf("the model does not read back: %v", err)
		}
		plugin := smallPlugins()[model.Plugin]
		if plugin == nil || plugin.Load(model.Fit()) != nil {
			return
		}
		if scorer, err := scorerOf(plugin, model); err == nil {
			scoreOneRow(t, scorer)
		}
	})
}

func scorerOf(plugin sdk.Trainer, model *scoring.Model) (*scoring.Scorer, error) {
	port := inProcess{plugin, model.Layout()}
	blend, ok := plugin.(sdk.Ensemble)
	if !ok {
		return scoring.NewScorer("s", port, model), nil
	}
	_, sum := scoringtest.Service()
	stage := &scoring.Model{Schema: sum.Schema}
	return scoring.NewChain("s", port, model, blend.Chain(), []*scoring.Scorer{scoring.NewScorer("a", sum, stage), scoring.NewScorer("b", sum, stage)})
}

func scoreOneRow(t *testing.T, scorer *scoring.Scorer) {
	service := scoring.Service{Scorers: []*scoring.Scorer{scorer}, Default: scorer.Name, Mode: policy.Standard}
	batch, err := service.Begin(scoring.Request{Explain: true})
	if err != nil || batch.AddRow() != nil {
		t.Fatal("no row can be added: ", err)
	}
	for _, input := range scorer.Inputs() {
		field, err := batch.Field(input.Name)
		if err == nil {
			err = batch.SetNumber(field, 0.5)
		}
		if err != nil {
			t.Fatalf("input %q cannot be given: %v", input.Name, err)
		}
	}
	if batch.Score(t.Context()) == nil {
		p := batch.Result(0).Probabilities
		if err := (fraud.Scores{Classes: len(scorer.Classes), P: p}).Check(); err != nil || p == nil {
			t.Errorf("the probabilities are %v: %v", p, err)
		}
	}
}

func TestNoRoomIsMadeForWeightsThatAreNotThere(t *testing.T) {
	zeros := func(name string, n int) fraud.Tensor { return fraud.Tensor{Name: name, Floats: make([]float32, n)} }
	names := make([]string, 5000)
	for plugin, fit := range map[string]fraud.Fit{
		kestrel.Name: {
			Layout:  fraud.Layout{Numbers: names[:1], Classes: names},
			Tensors: []fraud.Tensor{zeros("dense1.weight", 5000), zeros("dense2.weight", 1)},
		},
		gullnet.Name: {
			Layout:  fraud.Layout{Numbers: names, Classes: names[:2]},
			Tensors: []fraud.Tensor{zeros("signature", 4), zeros("linear1.bias", 2048)},
		},
	} {
		t.Run(plugin, func(t *testing.T) {
			fuzztest.Budget(t, 4<<20)
			if err := smallPlugins()[plugin].Load(fit); err == nil || !strings.Contains(err.Error(), ".weight") {
				t.Errorf("got %v", err)
			}
		})
	}
}
