package sdk_test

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

// A whole plugin, with this as its main function.
func Example() { sdk.Serve("limit", "0.1.0", &limit{Max: 500}) }
