package sdk

import (
	"context"
	"encoding/json"
	"net/netip"
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"
)

type noScores struct{}

func (noScores) Inputs() []string                          { return nil }
func (noScores) Score(context.Context, Rows, Scores) error { return nil }

type schedule struct {
	Epochs int     `json:"epochs"`
	Rate   float32 `json:"rate"`
}

type stage struct {
	Name string `json:"name"`
	Gate *bool  `json:"gate,omitempty"`
}

type network struct {
	noScores
	schedule
	Hidden  []int              `json:"hidden"`
	Band    [2]float64         `json:"band"`
	Stages  []stage            `json:"stages"`
	Weights map[string]float64 `json:"weights"`
	Warmup  *schedule          `json:"warmup"`
	Peer    netip.Addr         `json:"peer"`
	Depth   uint8
	Cache   []float32 `json:"-"`
}

func (n *network) Validate() SettingErrors {
	if n.Epochs < 1 {
		return SettingErrors{{Path: "epochs", Message: "too few epochs"}}
	}
	return nil
}

func defaults() *network {
	return &network{schedule: schedule{Epochs: 10, Rate: 0.5}, Hidden: []int{32, 16}, Weights: map[string]float64{"a": 1}}
}

func TestSettingsAreDecodedOverTheDefaults(t *testing.T) {
	const settings = `{"epochs": 3, "rate": null, "hidden": [8], "band": [0.25, 1], "Depth": 4, "weights": {"b": 2},
		"stages": [{"name": "first", "gate": true}], "warmup": {"rate": 2}, "peer": "192.0.2.1"}`
	got, want := defaults(), defaults()
	if problems := configure(got, []byte(settings)); problems != nil {
		t.Fatal(problems)
	}
	if err := json.Unmarshal([]byte(settings), want); err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, but encoding/json gives %+v", got, want)
	}
}

func TestEveryMistakeIsReported(t *testing.T) {
	got := configure(defaults(), []byte(`{"epochs": 0, "Rate": 1, "hiden": [], "hidden": [8, 1.5, "x"], "band": [1], "Depth": 300,
		"Cache": [], "weights": {"b": true}, "stages": [{"name": 5, "colour": 1}, {"gate": "yes"}, 7], "warmup": [], "peer": 1}`))
	want := SettingErrors{
		{Path: "Cache", Message: `unknown setting "Cache"; the known ones are Depth, band, epochs, hidden, peer, rate, stages, warmup, weights`},
		{Path: "Depth", Message: `setting "Depth" must be a whole number from 0 to 255, not 300`},
		{Path: "Rate", Message: `unknown setting "Rate"; did you mean "rate"?`},
		{Path: "band", Message: `setting "band" must be a list of 2, not [1]`},
		{Path: "hidden.1", Message: `setting "hidden.1" must be a whole number, not 1.5`},
		{Path: "hidden.2", Message: `setting "hidden.2" must be a whole number, not "x"`},
		{Path: "hiden", Message: `unknown setting "hiden"; did you mean "hidden"?`},
		{Path: "peer", Message: `setting "peer" must be text in quotes, not 1`},
		{Path: "stages.0.colour", Message: `unknown setting "stages.0.colour"; the known ones are gate, name`},
		{Path: "stages.0.name", Message: `setting "stages.0.name" must be text in quotes, not 5`},
		{Path: "stages.1.gate", Message: `setting "stages.1.gate" must be true or false, not "yes"`},
		{Path: "stages.2", Message: `setting "stages.2" must be a block, not 7`},
		{Path: "warmup", Message: `setting "warmup" must be a block, not []`},
		{Path: "weights.b", Message: `setting "weights.b" must be a number, not true`},
		{Path: "epochs", Message: "too few epochs"},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestSingleMistakes(t *testing.T) {
	for _, tc := range []struct {
		scorer         Scorer
		settings, want string
	}{
		{new(noScores), `{"x": 1}`, `unknown setting "x"; there are none to set`},
		{defaults(), `[1]`, `the settings must be a block, not [1]`},
		{defaults(), `{"hidden": "x"}`, `setting "hidden" must be a list, not "x"`},
		{defaults(), `{"rate": 1e99}`, `setting "rate" must be a number of a smaller size, not 1e99`},
		{defaults(), `{"peer": "nowhere"}`, `setting "peer": ParseAddr("nowhere"): unable to parse IP`},
		// The validator would object as well, to the default that stayed in place.
		{new(network), `{"epochs": "ten"}`, `setting "epochs" must be a whole number, not "ten"`},
	} {
		if got := configure(tc.scorer, []byte(tc.settings)).Error(); got != tc.want {
			t.Errorf("%s gave %q, want %q", tc.settings, got, tc.want)
		}
	}
}
