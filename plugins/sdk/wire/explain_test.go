package wire_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/grpc"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/sdk/wire"
)

type explainer struct {
	fake
	remark func(ctx context.Context, row []float32) fraud.Remarks
}

func (e *explainer) Explain(ctx context.Context, rows fraud.Rows, out []fraud.Remarks) error {
	for i := range out {
		out[i] = e.remark(ctx, rows.Row(i))
	}
	return nil
}

var ruled = fraud.Fit{
	Layout: fraud.Layout{Numbers: []string{"x"}, Classes: fraud.TwoClasses()},
	Rules:  &fraud.RuleSet{Alpha: 0.5, Rules: []fraud.Rule{{Confidence: 0.9, When: []fraud.Condition{{Above: true, Cut: 0.1}}}}},
}

func (e *explainer) load(t *testing.T, timeout time.Duration) *wire.Scorer {
	t.Helper()
	server := grpc.NewServer()
	wire.Register(server, e)
	scorer, err := connect(t, server).Load(t.Context(), &ruled, wire.Description{MaxStreams: 1, Abilities: wire.Abilities{Explains: true}}, timeout)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { scorer.Close() })
	return scorer
}

func branches(network float32) []fraud.Branch {
	return []fraud.Branch{{Name: fraud.NetworkBranch, Value: network}, {Name: fraud.RulesBranch}}
}

func TestRulesAndRemarksCrossInOrder(t *testing.T) {
	e := &explainer{remark: func(_ context.Context, row []float32) fraud.Remarks {
		return fraud.Remarks{Fired: []int{0}, Branches: branches(row[0])}
	}}
	rows := fraud.NewRows(10_000, 1, 0) // several pieces
	got, want := make([]fraud.Remarks, rows.N), make([]fraud.Remarks, rows.N)
	for i := range want {
		rows.Numbers[i] = float32(i) / 1e4
		want[i] = e.remark(t.Context(), rows.Row(i))
	}
	if err := e.load(t, time.Minute).Explain(t.Context(), rows, got); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got) + cmp.Diff(ruled.Rules, e.fit.Rules); diff != "" {
		t.Error(diff)
	}
}

func TestUnusableRemarksAreRefused(t *testing.T) {
	for want, remarks := range map[string]fraud.Remarks{
		"no such rule":           {Fired: []int{1}, Branches: branches(0)},
		`"network" is NaN`:       {Branches: branches(fraud.Missing())},
		"must give the branches": {},
	} {
		e := &explainer{remark: func(context.Context, []float32) fraud.Remarks { return remarks }}
		err := e.load(t, time.Minute).Explain(t.Context(), fraud.NewRows(1, 1, 0), make([]fraud.Remarks, 1))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestExplainingHasTheTimeout(t *testing.T) {
	e := &explainer{remark: func(ctx context.Context, _ []float32) fraud.Remarks {
		<-ctx.Done()
		time.Sleep(50 * time.Millisecond)
		return fraud.Remarks{}
	}}
	err := e.load(t, 10*time.Millisecond).Explain(t.Context(), fraud.NewRows(1, 1, 0), make([]fraud.Remarks, 1))
	if err == nil || !strings.Contains(err.Error(), "within its timeout of 10ms") {
		t.Errorf("got %v", err)
	}
}

func TestRulesNeedAPluginThatExplains(t *testing.T) {
	_, err := new(fake).serve(t, grpc.NewServer()).Load(t.Context(), &ruled, wire.Description{MaxStreams: 1}, time.Minute)
	if err == nil || !strings.Contains(err.Error(), "must also explain") {
		t.Errorf("got %v", err)
	}
}
