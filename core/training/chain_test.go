package training_test

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/scoring"
	"github.com/fraudd/fraudd/core/scoring/scoringtest"
	"github.com/fraudd/fraudd/core/training"
	"github.com/fraudd/fraudd/ports/porttest"
)

// glimpsed is a table with a column "glimpse": the risk, but far too low in one row of six.
func glimpsed(n int, seed uint64) *fraud.Table {
	t, rng := table(n, seed), rand.New(rand.NewPCG(seed, 3))
	addNumbers(t, "glimpse", func(i int) float32 {
		logit := 2*float64(t.Columns[0].Numbers[i]) - 3.5
		if i%6 == 0 {
			logit -= 10 * rng.Float64()
		}
		return float32(1 / (1 + math.Exp(-logit)))
	})
	return t
}

// trainChain puts the glimpse, as it is, ahead of a linear model.
func trainChain(t *testing.T, data *fraud.Table, opts training.Options, budget float64) (*training.Outcome, *scoring.Scorer) {
	t.Helper()
	ctx, plan, quiet := context.WithoutCancel(t.Context()), prepare(t, training.Data{Table: data}, opts), func(float64) {}
	check := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	schema := scoring.Schema{Inputs: []scoring.Input{{Name: "glimpse"}}, Classes: fraud.TwoClasses()}
	prefilter, err := plan.AsStage(ctx, scoring.NewScorer("glimpse", &scoringtest.Sum{Schema: schema}, nil))
	check(err)
	linear, err := plan.Fit(ctx, porttest.Linear{}, quiet)
	check(err)
	member, err := linear.Stage(ctx, "linear", porttest.Linear{}, nil)
	check(err)
	chain := fraud.Chain{Prefilters: []fraud.Prefilter{{Scorer: "glimpse", MissBudget: budget}}, Members: []fraud.Member{{Scorer: "linear"}}}
	outcome, err := plan.FitChain(ctx, "chain", porttest.Linear{}, chain, []*training.Stage{prefilter, member}, quiet)
	check(err)

	blend, err := porttest.Linear{}.Load(ctx, outcome.Model.Fit())
	check(err)
	served, err := scoring.NewChain("chain", blend, outcome.Model, chain, []*scoring.Scorer{prefilter.Scorer, serve(t, linear.Model)})
	check(err)
	return outcome, served
}

func evaluateOn(t *testing.T, scorer *scoring.Scorer, data *fraud.Table) *training.Verdict {
	t.Helper()
	e := training.NewEvaluation(scorer)
	if err := e.Add(t.Context(), data); err != nil {
		t.Fatal(err)
	}
	verdict, err := e.Finish(training.Scope{})
	if err != nil {
		t.Fatal(err)
	}
	return verdict
}

func TestAGateKeepsToItsBudgetOnNewData(t *testing.T) {
	fresh := glimpsed(40_000, 2)
	var settled []float64
	for _, budget := range []float64{0, 0.01, 0.04} {
		_, chain := trainChain(t, glimpsed(6000, 1), defaults, budget)
		v := evaluateOn(t, chain, fresh)
		gate := v.Funnel.Stages[0]
		if share := float64(gate.Avoidable) / float64(v.Frauds); share < budget/3 || share > 2*budget {
			t.Errorf("with a budget of %v, %v of the frauds are missed avoidably", budget, share)
		}
		if member := v.Funnel.Stages[1]; gate.Seen != fresh.N || member.Seen != fresh.N-gate.Cleared || gate.Missed < gate.Avoidable {
			t.Errorf("the funnel does not add up: %+v, %+v", gate, member)
		}
		settled = append(settled, v.Funnel.Settled)
	}
	if settled[0] != 0 || settled[1] < 0.02 || settled[2] < settled[1]+0.02 {
		t.Errorf("the gate settles %v", settled)
	}
}

func TestScoresAreCalibratedOnBothSidesOfAGate(t *testing.T) {
	_, chain := trainChain(t, glimpsed(8000, 1), defaults, 0.03)
	fresh := glimpsed(40_000, 2)
	rows, err := chain.Encode(fresh)
	if err != nil {
		t.Fatal(err)
	}
	scores, routes, err := chain.Probabilities(t.Context(), rows)
	if err != nil {
		t.Fatal(err)
	}
	var expected, found [2]float64
	for i, route := range routes {
		expected[route.Passed] += float64(scores.Fraud(i))
		found[route.Passed] += float64(fresh.Labels.Of[i])
	}
	for side := range expected {
		if ratio := expected[side] / found[side]; !(ratio > 0.8 && ratio < 1.25) {
			t.Errorf("after %d gates, the scores add up to %.0f frauds, and there are %.0f", side, expected[side], found[side])
		}
	}
}

func TestTestRowsDoNotShapeAChain(t *testing.T) {
	data := glimpsed(3000, 1)
	before, chain := trainChain(t, data, defaults, 0.02)
	if v := evaluateOn(t, chain, data); !v.TestRows || v.PRAUC != before.Test.PRAUC || v.Funnel.Settled != before.Funnel.Settled {
		t.Errorf("eval gives %+v, and training gave %+v", v.Detection, before.Test.Detection)
	}
	for _, row := range prepare(t, training.Data{Table: data}, defaults).Split.Test {
		data.Columns[0].Numbers[row], data.Columns[2].Numbers[row] = 0.5, 0.5
	}
	after, _ := trainChain(t, data, defaults, 0.02)
	after.Model.Origin.Digest = before.Model.Origin.Digest
	if diff := cmp.Diff(before.Model, after.Model); diff != "" {
		t.Error(diff)
	}
}

func TestARefittedChainServesTheRefittedStages(t *testing.T) {
	opts := defaults
	opts.Refit = true
	refitted, _ := trainChain(t, glimpsed(2000, 1), opts, 0.02) // which checks the digests
	tested, _ := trainChain(t, glimpsed(2000, 1), defaults, 0.02)
	if refitted.Test.PRAUC != tested.Test.PRAUC || !slices.Equal(refitted.Model.Tensors[2].Floats, tested.Model.Tensors[2].Floats) {
		t.Error("the refit changed the test or the blend")
	}
	if refitted.Model.Routing.Digests["linear"] == tested.Model.Routing.Digests["linear"] {
		t.Error("the chain is tied to the stage that was tested")
	}
}

func TestAGateStaysAmongTheGoodRowsWhenNoFraudIsNear(t *testing.T) {
	data := glimpsed(3000, 1)
	for row, class := range data.Labels.Of {
		data.Columns[0].Numbers[row] += 20 * float32(class)
		data.Columns[2].Numbers[row] = 0.01*data.Columns[1].Numbers[row] + 0.98*float32(class)
	}
	opts := defaults
	opts.Keep = []string{"signal", "glimpse"} // they give the label away
	outcome, _ := trainChain(t, data, opts, 0.05)
	routing := outcome.Model.Routing
	if below := routing.Gates[0].Below; below > 0.0101 || outcome.Funnel.Settled < 0.8 {
		t.Errorf("the gate is at %v, and settles %v", below, outcome.Funnel.Settled)
	}
	if !slices.Equal(routing.Passed, outcome.Model.Calibration) {
		t.Errorf("the calibration %v was fitted to frauds alone", routing.Passed)
	}
}

func TestAPrefilterIsVitalIfTheBlendRestsOnIt(t *testing.T) {
	data := glimpsed(3000, 1)
	if outcome, _ := trainChain(t, data, defaults, 0.01); outcome.Model.Routing.Gates[0].Vital {
		t.Error("it is vital although the member knows more")
	}
	data.Columns = data.Columns[1:] // the member has the glimpse alone, so the two share the weight
	if outcome, _ := trainChain(t, data, defaults, 0.01); !outcome.Model.Routing.Gates[0].Vital {
		t.Error("it is not vital although the blend takes it for average when it is lost")
	}
}
