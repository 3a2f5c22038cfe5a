package spelling_test

import (
	"testing"

	"github.com/fraudd/fraudd/core/spelling"
)

func TestText(t *testing.T) {
	for _, c := range [][2]string{
		{" New\u00a0York\t", "New York"}, {"cafe\u0301", "caf\u00e9"}, {"N/A", ""}, {"NA", "NA"},
		{"5411.0", "5411"}, {"02134", "02134"}, {"v1.0", "v1.0"}, {".0", ".0"}, {"1.05", "1.05"},
	} {
		if got := string(spelling.Text([]byte(c[0]))); got != c[1] {
			t.Errorf("Text(%q) = %q, want %q", c[0], got, c[1])
		}
	}
}
