// Command stump is a third party's trainer, whose one rule is a cut on the risk.
// Files in its folder steer it: "version" holds its version, and "crash CUT" or
// "hang CUT" makes it do that. It leaves a file "trained CUT" when it starts to train.
package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/sdk"
)

type stump struct {
	Cut   float32 `json:"cut"`
	Slope float64 `json:"slope"`

	inputs []string
}

var _ sdk.Trainer = (*stump)(nil)

func (s *stump) Grid() sdk.Grid { return sdk.Grid{"cut": {"-1", "2", "9"}, "slope": {"-1", "1"}} }

func (s *stump) Inputs() []string { return s.inputs }

func (s *stump) told(what string) bool {
	_, err := os.Stat(fmt.Sprint(what, " ", s.Cut))
	return err == nil
}

func (s *stump) Train(ctx context.Context, job sdk.Job, _ func(sdk.Progress)) (sdk.Fit, error) {
	if err := os.WriteFile(fmt.Sprint("trained ", s.Cut), nil, 0o600); err != nil {
		return sdk.Fit{}, err
	}
	switch {
	case s.told("crash"):
		os.Exit(3)
	case s.told("hang"):
		<-ctx.Done()
		return sdk.Fit{}, ctx.Err()
	case s.Cut > 5:
		return sdk.Fit{}, errors.New("no row is above the cut")
	}
	when := []fraud.Condition{{Column: slices.Index(job.Layout.Numbers, "risk"), Above: true, Cut: s.Cut}}
	return sdk.Fit{Layout: job.Layout, Rules: &sdk.RuleSet{Rules: []fraud.Rule{{When: when, Confidence: 1}}}}, nil
}

func (s *stump) Load(fit sdk.Fit) error {
	s.inputs = fit.Layout.Numbers
	return nil
}

func (s *stump) Score(_ context.Context, rows sdk.Rows, out sdk.Scores) error {
	risk := slices.Index(s.inputs, "risk")
	for i := range rows.Len() {
		out.SetFraud(i, float32(1/(1+math.Exp(-s.Slope*float64(rows.At(i, risk))))))
	}
	return nil
}

func (s *stump) Explain(context.Context, sdk.Rows, []sdk.Remarks) error { return nil }

func main() {
	version, _ := os.ReadFile("version")
	sdk.Serve("stump", "1"+string(version), &stump{Slope: 1})
}
