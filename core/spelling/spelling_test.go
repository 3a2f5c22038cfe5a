package spelling_test

import (
	"strings"
	"testing"
	"time"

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

func TestGuard(t *testing.T) {
	for text, guarded := range map[string]bool{
		"=1+1": true, "@SUM(A1)": true, "-2+3": true, "+x": true, "\t=1": true, "'=1": true, "''=1": true, "1.5E+10": true, "1042,0": true, "-Inf": true, "+0x1p3": true,
		"": false, "-": false, "-12.5": false, "+4420": false, "a=b": false, "'": false, "'t Hoekje": false, "1,05": false,
	} {
		want := text
		if guarded {
			want = "'" + text
		}
		if got := spelling.Guard(text); got != want || spelling.Unguard(got) != text {
			t.Errorf("%q became %q, and then %q", text, got, spelling.Unguard(got))
		}
	}
}

func TestTime(t *testing.T) {
	zone := time.FixedZone("east", 2*3600)
	for _, text := range []string{
		"2025-03-31", " 2025-03-31 00:00", "2025-03-31T00:00:00.000", "2025-03-30t22:00:00z", "2025-03-30 23:00:00+01:00", "2025-03-30T21:00:00-0100", "2025-03-30T22:00Z",
	} {
		if got, err := spelling.Time(text, zone); err != nil || got.String() != "2025-03-30 22:00:00 +0000 UTC" {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
	for text, want := range map[string]string{"": "not a date", "03/04/2025": "not a date", "2025-02-30": "not a date", "0001-01-01": "outside the years", "2201-01-01": "outside the years"} {
		if _, err := spelling.Time(text, zone); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}
