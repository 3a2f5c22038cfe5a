package modelfile

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fraudd/fraudd/core/metric"
	"github.com/fraudd/fraudd/core/scoring"
)

func TestABaselineReadsBackAndIsNoPartOfTheDigest(t *testing.T) {
	model := example()
	model.Baseline = &scoring.Baseline{
		Inputs: map[string]*metric.Distribution{"country": {Words: []string{"DE"}, Shares: []float32{0.5, 0.25, 0.25}, Rows: 300}},
		Score:  &metric.Distribution{Cuts: []float32{1e-45}, Shares: []float32{0.75, 0.25, 0}, Rows: 200, Usual: 0.1},
	}
	file, err := Marshal(model)
	if err != nil {
		t.Fatal(err)
	}
	got, err := Unmarshal("m", file)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(model.Baseline, got.Baseline); diff != "" || got.Digest() != example().Digest() {
		t.Errorf("digest %s, diff %s", got.Digest(), diff)
	}
	for from, to := range map[string]string{"0.5,0.25,0.25": "0.500000,0.25", "0.75,0.25,0": "0.75,-0.2,0", ":300": ":-30"} {
		if _, err := Unmarshal("m", resealed(file, from, to)); err == nil || !strings.Contains(err.Error(), "a baseline without") {
			t.Errorf("with %s: got %v", to, err)
		}
	}
}
