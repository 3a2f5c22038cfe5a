package formula_test

import (
	"strings"
	"testing"

	"github.com/fraudd/fraudd/core/formula"
	"github.com/fraudd/fraudd/core/fuzztest"
)

func TestWhatDoublesAsItNestsIsRefused(t *testing.T) {
	fuzztest.Budget(t, 16<<20)
	for _, around := range [][2]string{{"(", " in [1, 2])"}, {"(0 < ", " < 2)"}, {"[0 < ", " < 2]"}} {
		source := strings.Repeat(around[0], 60) + "amount" + strings.Repeat(around[1], 60)
		if _, err := formula.Compile(source, oneRow()); err == nil || !strings.Contains(err.Error(), "more than 100000 parts") {
			t.Errorf("%q: got %v", around, err)
		}
	}
}

func TestALongListIsNotTooLarge(t *testing.T) {
	if _, err := formula.Compile(`lower($env["attributes.a b"]) in [`+strings.Repeat(`"a",`, 9000)+"]", oneRow()); err != nil {
		t.Error(err)
	}
}
