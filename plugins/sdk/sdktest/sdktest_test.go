package sdktest

import (
	"context"
	"errors"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/fraudd/fraudd/plugins/sdk"
	"github.com/fraudd/fraudd/ports"
	"github.com/fraudd/fraudd/ports/porttest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// linear is porttest's trainer in the shape of a plugin.
type linear struct {
	porttest.Linear
	ports.Scorer `json:"-"`
}

func (l *linear) Inputs() []string { return l.Layout().Numbers }

func (l *linear) Load(fit sdk.Fit) (err error) {
	l.Scorer, err = l.Linear.Load(context.Background(), fit)
	return err
}

func TestASoundTrainerPasses(t *testing.T) {
	Run(t, func() sdk.Scorer { return new(linear) })
}

// scoreFunc scores with a function of the test's.
type scoreFunc struct {
	Limit int `json:"limit"`
	score func(sdk.Rows, sdk.Scores)
}

func (*scoreFunc) Inputs() []string { return []string{"x"} }

func (f *scoreFunc) Score(_ context.Context, rows sdk.Rows, out sdk.Scores) error {
	f.score(rows, out)
	return nil
}

func (f *scoreFunc) Validate() sdk.SettingErrors {
	if f.Limit < 0 {
		return sdk.SettingErrors{{Path: "limit", Message: "the limit is negative"}}
	}
	return nil
}

type amnesiac struct{ linear }

func (*amnesiac) Load(sdk.Fit) error { return errors.New("what fit?") }

func TestFlawsAreCaught(t *testing.T) {
	for want, fresh := range map[string]func() sdk.Scorer{
		"row 2: the probabilities add up to 0": func() sdk.Scorer {
			return &scoreFunc{score: func(_ sdk.Rows, out sdk.Scores) { out.SetFraud(0, 0.5) }}
		},
		"taken out of its batch": func() sdk.Scorer {
			return &scoreFunc{score: func(rows sdk.Rows, out sdk.Scores) {
				for i := range rows.Len() {
					out.SetFraud(i, 1/float32(rows.Len()))
				}
			}}
		},
		"scoring a test row":                func() sdk.Scorer { return &scoreFunc{score: func(sdk.Rows, sdk.Scores) {}} },
		"the limit is negative":             func() sdk.Scorer { return &scoreFunc{Limit: -1} },
		"it refused its own fit: what fit?": func() sdk.Scorer { return new(amnesiac) },
	} {
		t.Run(want, func(t *testing.T) {
			var err error
			for _, check := range checks(fresh) {
				err = errors.Join(err, check.Run(t.Context()))
			}
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v", err)
			}
		})
	}
}
