// Command limit is a third party's plugin, which needs no training.
package main

import (
	"context"

	"github.com/fraudd/fraudd/plugins/sdk"
)

type limit struct {
	Max float32 `json:"max"`
}

func (l *limit) Inputs() []string { return []string{"amount"} }

func (l *limit) Score(_ context.Context, rows sdk.Rows, out sdk.Scores) error {
	for i := range rows.Len() {
		out.SetFraud(i, min(rows.At(i, 0)/l.Max, 1))
	}
	return nil
}

func main() { sdk.Serve("limit", "0.1.0", &limit{Max: 500}) }
