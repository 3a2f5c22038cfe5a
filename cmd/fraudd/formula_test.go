package main

import (
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
)

var formulas = []string{"=1+1", "+a", "-2+3", "@SUM(A1)", "\t=2", "\r=3", "  =4", "\u00a0=5", "'=6", "''@7", "' =8", "-inf", "+0x1p3", `=A("b,c")`}

// wantInert checks each cell of a CSV file, and returns them.
func wantInert(t *testing.T, text []byte) [][]string {
	t.Helper()
	runs, number := regexp.MustCompile(`^(\pZ*[-=+@]|[\t\r]).`), regexp.MustCompile(`^-[\d.]+(e[-+]\d+)?$`)
	rows := records(text)
	for _, cell := range slices.Concat(rows...) {
		if runs.MatchString(cell) && !number.MatchString(cell) {
			t.Errorf("a spreadsheet would run %q", cell)
		}
	}
	return rows
}

func TestFormulasStayTextInAnExportAndItsScores(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	write(t, dir, "fraudd.hcl", reviewAll)
	d := serve(t, dir, "-c", "fraudd.hcl", "--state-dir", "first")
	for _, formula := range formulas {
		text, name := must(json.Marshal(formula)), must(json.Marshal(strings.TrimSpace(formula)))
		d.ok(t, "/v1/decisions", fmt.Sprintf(`{"id":%[1]s,"account":%[1]s,"amount":-1.5,"currency":%[1]s,"merchant":%[1]s,"category":%[1]s,
			"country":%[1]s,"home_country":%[1]s,"device":%[1]s,"attributes":{%[2]s:%[1]s},"features":{%[2]s:-1}}`, text, name))
		d.ok(t, "/v1/labels", fmt.Sprintf(`{"id":%[1]s,"label":"fraudulent","by":%[1]s}`, text))
	}
	export := fraudd(t, dir, "export", "--state-dir", "first")
	write(t, dir, "log.csv", string(export))
	exported, scored := wantInert(t, export), wantInert(t, fraudd(t, dir, "score", "log.csv", "-c", "fraudd.hcl", "--explain"))
	if !slices.EqualFunc(exported, scored, func(a, b []string) bool { return a[0] == b[0] }) {
		t.Errorf("the scores have other ids: %q", scored)
	}

	fraudd(t, dir, "import", "log.csv", "--state-dir", "second")
	copied := serve(t, dir, "--state-dir", "second")
	for _, formula := range formulas {
		path, want := "/v1/decisions/"+url.PathEscape(formula), strings.TrimSpace(formula)
		was, is := asRecord(d.text(t, path, "")), asRecord(copied.text(t, path, ""))
		if was.Payment.String() != is.Payment.String() || is.Payment.Merchant != want || is.Payment.Attributes[want] != want || is.Labels[0].By != want {
			t.Errorf("%v\ncame back as\n%v", was, is)
		}
	}
	d.stop(t, syscall.SIGTERM)

	write(t, dir, "rule.hcl", strings.Replace(reviewAll, `"all"`, `"-all"`, 1))
	mustMatch(t, refused(t, dir, "check", "-c", "rule.hcl"), "-all")
	mustMatch(t, refused(t, dir, "key", "new", "=desk", "--roles", "label"), "=desk")
}

func TestFormulasStayTextInNewRowsAndScoresOfATable(t *testing.T) {
	t.Parallel()
	dir, table := t.TempDir(), [][]string{{"=risk", " @shop", "+verdict"}}
	for i := range 40 * len(formulas) {
		table = append(table, []string{fmt.Sprint(-i%97 - 100*(i%5/4)), formulas[i%len(formulas)], []string{"=fine", "=bad"}[i%5/4]})
	}
	write(t, dir, "table.csv", csvOf(table))
	labels := []string{"--label", "+verdict", "--positive", "=bad"}
	made := fraudd(t, dir, append([]string{"augment", "table.csv", "--rows", "400", "--with", "random"}, labels...)...)
	rows := wantInert(t, made)

	// Were an apostrophe left on, the columns would not be found, or the texts would gain another.
	write(t, dir, "more.csv", csvOf(slices.Concat(rows, slices.DeleteFunc(table[1:], func(row []string) bool { return row[2] == "=bad" }))))
	again := wantInert(t, fraudd(t, dir, append([]string{"augment", "more.csv", "--rows", "400", "--with", "random"}, labels...)...))
	texts := func(rows [][]string) (all []string) {
		for _, row := range rows {
			all = append(all, row[1], row[2])
		}
		return slices.Compact(slices.Sorted(slices.Values(all)))
	}
	if len(texts(rows)) != len(formulas)+3 || !slices.Equal(texts(again), texts(rows)) {
		t.Errorf("%q came back as %q", texts(rows), texts(again))
	}
	fraudd(t, dir, append([]string{"train", "table.csv", "--plugin", "trees", "--out", "m"}, labels...)...)
	write(t, dir, "made.csv", string(made))
	if scores := wantInert(t, fraudd(t, dir, "score", "made.csv", "-c", "m/fraudd.hcl", "--explain")); len(scores) != len(rows) || !strings.HasPrefix(scores[1][len(scores[1])-1], "'") {
		t.Errorf("the first score is %q", scores[1])
	}
}
