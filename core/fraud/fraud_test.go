package fraud_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/fraudd/fraudd/core/fraud"
)

func TestCheckPassesOnlyDistributions(t *testing.T) {
	for want, row := range map[string][]float32{
		"":                                {0.25, 0.75},
		"NaN is not a probability":        {fraud.Missing(), 0.5},
		"+Inf is not a probability":       {0, float32(math.Inf(1))},
		"-0.5 is not a probability":       {-0.5, 1.5},
		"the probabilities add up to 0,":  {0, 0},
		"the probabilities add up to 1.5": {1, 0.5},
	} {
		err := fraud.Scores{P: append([]float32{1, 0}, row...), Classes: 2}.Check()
		if (err == nil) != (want == "") || err != nil && !strings.HasPrefix(err.Error(), "row 2: "+want) {
			t.Errorf("Check(%v) = %v, want %q", row, err, want)
		}
	}
}

func TestSetFraudClearsTheReviewClass(t *testing.T) {
	scores := fraud.Scores{P: []float32{9, 9, 9}, Classes: 3}
	scores.SetFraud(0, 0.25)
	if want := []float32{0.75, 0, 0.25}; !slices.Equal(scores.P, want) {
		t.Errorf("got %v, want %v", scores.P, want)
	}
}

func TestNarrowSaturates(t *testing.T) {
	for x, want := range map[float64]float32{0.1: 0.1, 1e300: math.MaxFloat32, math.Inf(-1): -math.MaxFloat32} {
		if got := fraud.Narrow(x); got != want {
			t.Errorf("Narrow(%v) = %v, want %v", x, got, want)
		}
	}
	if !fraud.IsMissing(fraud.Narrow(math.NaN())) {
		t.Error("NaN did not stay missing")
	}
}

func TestPickAndSliceKeepTextsWithTheirNumbers(t *testing.T) {
	rows := fraud.Rows{N: 3, Numbers: []float32{1, 2, 3, 4, 5, 6}, Width: 2, Texts: []string{"a", "b", "c"}, TextWidth: 1}
	got := rows.Pick([]int{1, 2, 0}).Slice(1, 3)
	if got.Len() != 2 || !slices.Equal(got.Numbers, []float32{5, 6, 1, 2}) || !slices.Equal(got.Texts, []string{"c", "a"}) {
		t.Errorf("got %+v", got)
	}
}

func TestIsCardNumber(t *testing.T) {
	for s, want := range map[string]bool{
		"4111111111111111":    true,
		"5555 5555 5555 4444": true,
		"3782-822463-10005":   true,
		"4111111111111112":    false, // fails the Luhn check
		"1700000000004":       false, // a time in milliseconds that passes it
		"411111111117":        false, // too short
		"41111111111111x1":    false,
		"":                    false,
	} {
		if got := fraud.IsCardNumber(s); got != want {
			t.Errorf("IsCardNumber(%q) = %v", s, got)
		}
	}
}
