package training_test

import (
	"math"
	"testing"

	"github.com/fraudd/fraudd/core/training"
)

func TestABaselineHasTheMixOfRealTraffic(t *testing.T) {
	data := table(8000, 1)
	addText(data, "channel", func(i int) string { return [2][2]string{{"shop", "web"}, {"web", "web"}}[data.Labels.Of[i]][i%2] })
	addNumbers(data, "flag", func(i int) float32 { return float32(int(data.Labels.Of[i]) * (i % 2)) })
	var flagged float64
	for _, x := range data.Columns[3].Numbers {
		flagged += float64(x)
	}
	var frauds float64
	for _, label := range data.Labels.Of {
		frauds += float64(label)
	}
	for _, weight := range []float64{1, 5} {
		opts := defaults
		opts.LegitWeight = weight
		b := fit(t, training.Data{Table: data}, opts).Model.Baseline
		all := frauds + weight*(8000-frauds)
		flag, channel := b.Inputs["flag"], b.Inputs["channel"]
		if got := float64(flag.Shares[flag.OfNumber(1)]); math.Abs(got-flagged/all) > 0.004 {
			t.Errorf("weight %v: the flag has the share %v, want %v", weight, got, flagged/all)
		}
		if got, want := float64(channel.Shares[channel.OfWord("web")]), 0.5+frauds/all/2; math.Abs(got-want) > 0.02 {
			t.Errorf("weight %v: the web has the share %v, want %v", weight, got, want)
		}
	}
}

func TestALogsBaselineIsOfItsLaterRowsAndKnowsWhatCreeps(t *testing.T) {
	const n = 12_000
	data := table(n, 1) // whose latest row is the first
	addNumbers(data, "age", func(i int) float32 { return float32(n - i) })
	addNumbers(data, "hour_sin", func(i int) float32 { return float32(math.Sin(float64(i))) })
	addNumbers(data, "filling", func(i int) float32 { return min(float32(n-i), n/4) })
	inputs := fit(t, timed(data, 120), defaults).Model.Baseline.Inputs
	if age := inputs["age"]; age.Cuts[0] < n/2 || age.Usual < 1 {
		t.Errorf("age: %+v", age)
	}
	if inputs["signal"].Usual > 0.02 || inputs["filling"].Usual > 0.02 || inputs["hour_sin"] != nil {
		t.Errorf("signal: %+v, filling: %+v, hour_sin: %+v", inputs["signal"], inputs["filling"], inputs["hour_sin"])
	}
}

func TestAChainsBaselineHasItsOwnScores(t *testing.T) {
	outcome, served := trainChain(t, glimpsed(8000, 1), defaults, 0.05)
	rows, err := served.Encode(glimpsed(4000, 2))
	if err != nil {
		t.Fatal(err)
	}
	scores, _, err := served.Probabilities(t.Context(), rows)
	if err != nil {
		t.Fatal(err)
	}
	d := outcome.Model.Baseline.Score
	counts := make([]float64, d.Bins())
	for i := range rows.N {
		counts[d.OfNumber(scores.Fraud(i))]++
	}
	if drift := d.Drift(counts, 4000); drift > 0.01 || len(d.Cuts) != 4 {
		t.Errorf("new rows drift by %v from %+v", drift, d)
	}
	if stage := served.Parts()[2]; stage.Baseline != nil {
		t.Errorf("the stage %q has a baseline too", stage.Name)
	}
}

func TestTooFewRowsGiveNoBaseline(t *testing.T) {
	if b := fit(t, training.Data{Table: table(150, 1)}, defaults).Model.Baseline; b != nil {
		t.Errorf("got %+v", b)
	}
}
