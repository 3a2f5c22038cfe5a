// Command watchlist is a fraudd scorer that mixes two signs of fraud: a listed merchant,
// and a large amount. It shows text inputs, checked settings, explaining and logging.
package main

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/fraudd/fraudd/plugins/sdk"
)

type watchlist struct {
	// Merchants gives the probability of fraud at each listed merchant.
	Merchants map[string]float32 `json:"merchants"`
	// Large is the amount that alone makes fraud as likely as not.
	Large float64 `json:"large"`
}

// A slip in a method's signature would otherwise only lose the ability.
var _ sdk.Explainer = (*watchlist)(nil)

func (w *watchlist) Validate() (problems sdk.SettingErrors) {
	if w.Large <= 0 {
		problems = append(problems, sdk.SettingError{Path: "large", Message: `setting "large" must be above 0`})
	}
	for _, merchant := range slices.Sorted(maps.Keys(w.Merchants)) {
		if p, path := w.Merchants[merchant], "merchants."+merchant; p < 0 || p > 1 {
			problems = append(problems, sdk.SettingError{Path: path, Message: fmt.Sprintf("setting %q must be from 0 to 1, not %v", path, p)})
		}
	}
	if len(w.Merchants) == 0 {
		sdk.Logger().Warn("no merchant is listed, so only the amount counts")
	}
	return problems
}

func (*watchlist) Inputs() []string     { return []string{"amount"} }
func (*watchlist) TextInputs() []string { return []string{"merchant"} }

// signs returns the probability of fraud that each sign alone gives row i.
func (w *watchlist) signs(rows sdk.Rows, i int) (merchant, amount float32) {
	if x := math.Abs(float64(rows.At(i, 0))); !math.IsNaN(x) {
		amount = float32(x / (x + w.Large))
	}
	return w.Merchants[rows.Text(i, 0)], amount
}

func (w *watchlist) Score(_ context.Context, rows sdk.Rows, out sdk.Scores) error {
	for i := range rows.Len() {
		merchant, amount := w.signs(rows, i)
		out.SetFraud(i, 1-(1-merchant)*(1-amount))
	}
	return nil
}

func (w *watchlist) Explain(_ context.Context, rows sdk.Rows, out []sdk.Remarks) error {
	for i := range out {
		merchant, amount := w.signs(rows, i)
		out[i].Branches = []sdk.Branch{{Name: "merchant", Value: merchant}, {Name: "amount", Value: amount}}
	}
	return nil
}

func main() { sdk.Serve("watchlist", "0.1.0", &watchlist{Large: 2000}) }
