package report_test

import (
	"strings"
	"testing"

	"github.com/fraudd/fraudd/adapters/report"
	"github.com/fraudd/fraudd/core/rule"
)

func TestEveryFormatSaysThatNoRuleSurvived(t *testing.T) {
	for format, want := range map[string]string{
		"text": rule.NoRule + "\n",
		"hcl":  "# " + rule.NoRule + "\n",
		"sql":  "-- " + rule.NoRule + "\nSELECT * FROM payments WHERE\n  1 = 0;\n",
		"json": "{\n  \"rules\": [],\n",
	} {
		var out strings.Builder
		if err := report.RuleFormats[format](&out, new(rule.Book)); err != nil || !strings.HasPrefix(out.String(), want) {
			t.Errorf("%s: got %q, %v", format, &out, err)
		}
	}
}
