package pluginhost

import (
	"context"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/sdk"
	"github.com/fraudd/fraudd/ports/porttest"
)

// copier draws frauds at random.
type copier struct {
	Mishap string `json:"mishap"`
}

func (c *copier) Augment(_ context.Context, order sdk.Order, _ func(sdk.Progress)) (sdk.Rows, error) {
	random, made := rand.New(rand.NewPCG(order.Seed, 0)), order.NewRows()
	for i := range made.N {
		copy(made.Row(i), order.Frauds.Row(random.IntN(order.Frauds.N)))
	}
	switch c.Mishap {
	case "panic":
		panic("no rows")
	case "exit":
		os.Exit(3)
	case "nan":
		made.Numbers[1] = fraud.Missing()
	case "short":
		made = made.Slice(0, 1)
	}
	return made, nil
}

func TestAugmenterContract(t *testing.T) {
	plugin, _ := logged(t, playing("copier"))
	porttest.Run(t, porttest.AugmenterChecks(plugin))
}

func TestAnAugmentersMishapsBecomeErrors(t *testing.T) {
	order := fraud.Order{Columns: []string{"x"}, Frauds: fraud.NewRows(2, 1, 0), Count: 2}
	augment := func(spec Spec) error {
		plugin, _ := logged(t, spec)
		_, err := plugin.Augment(t.Context(), order, func(fraud.Progress) {})
		return err
	}
	for mishap, want := range map[string]string{
		"panic": "panicked: no rows", "exit": "status 3", "nan": `"x" is NaN in new row 2`, "short": "not 2 rows of 1",
	} {
		spec := playing("copier")
		spec.Settings = []byte(`{"mishap": "` + mishap + `"}`)
		wantError(t, augment(spec), want)
	}
	wantError(t, augment(playing("puppet")), ErrCannotAugment.Error())
	wantError(t, startError(t, playing("copier")), errCannotScore.Error())
}
