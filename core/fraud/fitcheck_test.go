package fraud_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/fraudd/fraudd/core/fraud"
)

func TestFitCheck(t *testing.T) {
	sound := fraud.Tensor{Name: "bias", Shape: []int{2, 1}, Floats: []float32{1, 2}}
	for want, tensor := range map[string]fraud.Tensor{
		"<nil>":                  {Name: "w", Shape: []int{1}, Bytes: []byte{1}},
		"tensor 2 has no name":   {Floats: []float32{1}},
		"named twice":            sound,
		"both numbers and bytes": {Name: "w", Shape: []int{2}, Floats: []float32{1}, Bytes: []byte{1}},
		"to its 3 elements":      {Name: "w", Bytes: []byte{1, 2, 3}},
		"element 1 is NaN":       {Name: "w", Floats: []float32{fraud.Missing()}},
	} {
		if err := (fraud.Fit{Tensors: []fraud.Tensor{sound, tensor}}).Check(); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%+v gave %v, want %q", tensor, err, want)
		}
	}
}
