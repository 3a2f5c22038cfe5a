// Command my-plugin is a fraudd scorer: the nearer an input is to a limit, the likelier fraud is.
package main

import (
	"context"
	"math"

	"github.com/fraudd/fraudd/plugins/sdk"
)

// limit's fields are the plugin's settings.
type limit struct {
	Input string  `json:"input"`
	Max   float32 `json:"max"`
}

func (l *limit) Inputs() []string { return []string{l.Input} }

func (l *limit) Score(_ context.Context, rows sdk.Rows, out sdk.Scores) error {
	for i := range rows.Len() {
		p := min(max(rows.At(i, 0)/l.Max, 0), 1)
		if math.IsNaN(float64(p)) {
			p = 0.25 // the input is missing, which is worth a review
		}
		out.SetFraud(i, p)
	}
	return nil
}

func main() { sdk.Serve("my-plugin", "0.1.0", &limit{Input: "amount_vs_avg", Max: 10}) }
