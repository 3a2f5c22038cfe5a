package sdk

import (
	"context"
	"strings"
	"testing"

	"github.com/fraudd/fraudd/core/fraud"
)

type panicker struct{}

func (*panicker) MarshalJSON() ([]byte, error)              { panic("in MarshalJSON") }
func (*panicker) Validate() SettingErrors                   { panic("in Validate") }
func (*panicker) Inputs() []string                          { return nil }
func (*panicker) Load(Fit) error                            { panic("in Load") }
func (*panicker) Score(context.Context, Rows, Scores) error { panic("in Score") }
func (*panicker) Train(context.Context, Job, func(Progress)) (Fit, error) {
	panic("in Train")
}

func failure[T any](_ T, err error) error { return err }

func TestAuthorsMistakesBecomeErrors(t *testing.T) {
	type leaky struct {
		noScores
		Done chan int
	}
	h, plain := &handler{scorer: new(panicker)}, &handler{scorer: new(noScores)}
	for want, err := range map[string]error{
		"panicked: in MarshalJSON":    failure(h.Describe()),
		"panicked: in Validate":       failure(h.Configure([]byte("{}"))),
		"panicked: in Load":           failure(h.Load(new(Fit))),
		"panicked: in Score":          h.Score(t.Context(), Rows{}, Scores{}),
		"panicked: in Train":          failure(h.Train(t.Context(), Job{}, nil)),
		"if, and only if, it trains":  failure(h.Load(nil)),
		"does not train":              failure(plain.Train(t.Context(), Job{}, nil)),
		"needs a pointer to a struct": failure((&handler{scorer: noScores{}}).Describe()),
		"or be tagged `json:\"-\"`":   failure((&handler{scorer: new(leaky)}).Describe()),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

type reader struct{ noScores }

func (reader) TextInputs() []string { return []string{"merchant"} }

func TestAPlainScorerHasTwoClassesAndItsOwnTexts(t *testing.T) {
	layout, err := (&handler{scorer: new(reader)}).Load(nil)
	if err != nil || !layout.Equal(Layout{Texts: []string{"merchant"}, Classes: fraud.TwoClasses()}) {
		t.Errorf("got %v and %v", layout, err)
	}
}
