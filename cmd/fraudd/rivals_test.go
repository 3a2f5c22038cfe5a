package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fraudd/fraudd/core/deciding"
	"github.com/fraudd/fraudd/core/fraud"
)

func TestEvalComparesTheManualsRivalsAsTheyWereRecorded(t *testing.T) {
	t.Parallel()
	const payments = 200
	dir := t.TempDir()
	limit := func(most int) string {
		return fmt.Sprintf("plugin \"limit\" { command = [\"limit\"] }\nscorer \"limit\" {\nconfig { max = %d }\n}\n", most)
	}
	for rival, most := range map[string]int{"april": 200, "may": 400} {
		if err := os.Mkdir(filepath.Join(dir, rival), 0o700); err != nil {
			t.Fatal(err)
		}
		write(t, dir, rival+"/fraudd.hcl", limit(most))
	}
	page := string(must(os.ReadFile("../../docs/trying.md")))
	write(t, dir, "fraudd.hcl", limit(100_000)+strings.Replace(fenced(page, "hcl")[0], "0.05", "0.3", 1))
	if out := string(fraudd(t, dir, "check", "fraudd.hcl")); !strings.Contains(out, `challenger "may": ok`) {
		t.Errorf("check says:\n%s", out)
	}

	// Every fourth payment is a fraud of 350, which only the rivals stop. The others are of 10.
	d := serve(t, dir, "-c", "fraudd.hcl", "--state-dir", "state")
	var challenged, challengedFrauds int
	for i := range payments {
		amount, label := 10, fraud.Legitimate
		if i%4 == 0 {
			amount, label = 350, fraud.Fraudulent
		}
		got := decode[struct{ Decision, Challenger string }](d.text(t, "/v1/decisions", fmt.Sprintf(`{"id":%d,"account":%[1]d,"amount":%d}`, i, amount)))
		if stopped := got.Decision != "legitimate"; stopped != (got.Challenger == "may" && amount > 10) {
			t.Fatalf("payment %d got %+v", i, got)
		} else if stopped {
			challengedFrauds++
		}
		if got.Challenger != "" {
			challenged++
		}
		d.ok(t, "/v1/labels", fmt.Sprintf(`{"id":%d,"label":%q}`, i, label))
	}
	eventually(t, "the last has its shadows", func() bool {
		return strings.Contains(string(d.text(t, fmt.Sprint("/v1/decisions/", payments-1), "")), `"shadows":[{"name"`)
	})
	write(t, dir, "export.csv", string(fraudd(t, dir, "export", "--state-dir", "state")))

	type summary struct {
		name                                string
		payments, stopped, reviewed, missed int
		liveMissed                          int
	}
	var got []summary
	for _, c := range decode[struct{ Trials []deciding.Comparison }](fraudd(t, dir, "eval", "export.csv", "-c", "fraudd.hcl", "--json")).Trials {
		got = append(got, summary{c.Name, c.Payments, c.New.FraudsStopped.Payments, c.New.FraudsReviewed.Payments, c.New.FraudsMissed.Payments, c.Old.FraudsMissed.Payments})
	}
	const frauds = payments / 4
	missed := frauds - challengedFrauds
	want := []summary{
		{"april", payments, frauds, 0, 0, missed},
		{"may", challenged, challengedFrauds, 0, 0, challengedFrauds},
		{"large", payments, 0, frauds, 0, missed},
		{"strict", payments, 0, 0, frauds, missed},
	}
	if !slices.Equal(got, want) || challengedFrauds == 0 {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
	text := string(fraudd(t, dir, "eval", "export.csv", "-c", "fraudd.hcl", "--report", "trials.html"))
	if page := string(must(os.ReadFile(filepath.Join(dir, "trials.html")))); !strings.Contains(page, "<h4>The challenger may: ") {
		t.Error("the report lacks the challenger")
	}
	if !strings.Contains(text, `The challenger "may", as recorded`) || !strings.Contains(text, `The shadow "large", as recorded`) {
		t.Errorf("eval says:\n%s", text)
	}
	t.Log(text)
	fraudd(t, dir, "import", "export.csv", "--state-dir", "moved")
}

func TestCheckPlacesTheMistakesOfRivals(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	write(t, dir, "other.hcl", `scorer "kestrel" { model = "gone.safetensors" }`)
	write(t, dir, "fraudd.hcl", `plugin "limit" { command = ["limit"] }
scorer "limit" {}
shadow "same" {}
shadow "typo" { scorer = "limt" }
shadow "champion" { mode = "standard" }
shadow "broken" { from = "other.hcl" }
challenger "most" { share = 5 }
challenger "second" { mode = "standard" }`)
	out := refused(t, dir, "check", "fraudd.hcl")
	for _, want := range []string{
		`fraudd.hcl:3,1: shadow "same": it is no different`, `fraudd.hcl:4,17: shadow "typo": unknown scorer "limt"; did you mean "limit"?`,
		`fraudd.hcl:5,1: shadow "champion": the name is taken`, `fraudd.hcl:6,1: shadow "broken": `, "gone.safetensors does not exist",
		`"5" is not a share`, `challenger "second": there can be only one`, `challenger "second": there is no share`,
	} {
		if !strings.Contains(out, want) {
			t.Errorf("%s\nlacks %s", out, want)
		}
	}
}
