package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"
)

func feedArgs(d *daemon, flags ...string) []string {
	return append([]string{"simulate", "--to", "http://" + d.HTTP, "--accounts", "100", "--days", "20", "--rate", "100"}, flags...)
}

func TestSimulateFeedsADaemonAgainAndAgain(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	d := serve(t, dir, "--state-dir", "state")
	d.ok(t, "/v1/decisions", `{"id": "p1", "account": "a1", "amount": 12.5}`)
	var payments, review, fraudulent, labels int
	summary := string(fraudd(t, dir, feedArgs(d, "--for", "1ns")...))
	must(fmt.Sscanf(summary, "Sent %d payments (%d for review, %d fraudulent) and %d labels.", &payments, &review, &fraudulent, &labels))

	export := records(fraudd(t, dir, "export", "--state-dir", "state"))
	column := func(row []string, name string) string { return row[slices.Index(export[0], name)] }
	counts := map[string]int{}
	for _, row := range export[1:] {
		if column(row, "id") == "p1" {
			continue
		}
		age, label, held := time.Since(must(time.Parse(time.RFC3339, column(row, "time")))), column(row, "label"), column(row, "decision") != "legitimate"
		if !strings.HasPrefix(column(row, "id"), "sim-") || age < 0 || held && (label == "review" || label == "" && age > 49*time.Hour || label != "" && age < 48*time.Hour) {
			t.Errorf("got %q", row)
		}
		if counts[column(row, "decision")]++; label != "" {
			counts["labels"]++
		}
	}
	if len(export)-2 != payments || payments < 1500 || counts["review"] != review || counts["fraudulent"] != fraudulent || counts["labels"] != labels || labels == 0 {
		t.Errorf("%d rows with %v, after: %s", len(export)-2, counts, summary)
	}
	if late := d.samples(t).sum(`fraudd_missing_inputs_total.*history`); late > 0 {
		t.Errorf("%v payments came too late for their windows", late)
	}

	var out strings.Builder
	began, again := time.Now(), exec.CommandContext(t.Context(), "fraudd", feedArgs(d)...)
	again.Stdout = &out
	if err := again.Start(); err != nil {
		t.Fatal(err)
	}
	eventually(t, "live payments come", func() bool {
		page := d.text(t, "/v1/decisions?label=none&from="+began.UTC().Format(time.RFC3339Nano), "")
		return len(decode[struct{ Decisions []decision }](page).Decisions) >= 10
	})
	if err := cmp.Or(again.Process.Signal(os.Interrupt), again.Wait()); err != nil || !strings.HasPrefix(out.String(), "Sent ") {
		t.Errorf("once interrupted: %v, %q", err, &out)
	}
	past := records(fraudd(t, dir, "export", "--state-dir", "state", "--until", began.UTC().AddDate(0, 0, -2).Format(time.DateOnly)))
	if !slices.EqualFunc(past, export[:len(past)], slices.Equal) {
		t.Error("the second run has changed the past")
	}
}

func TestSimulateSparesADaemonThatIsInUse(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	d := serve(t, dir)
	for i := range 21 {
		d.ok(t, "/v1/decisions", fmt.Sprintf(`{"id": "p%d", "account": "a1", "amount": 12.5}`, i))
	}
	expect(t, dir, false, feedArgs(d), "payments that were not simulated", "--force")
	if page := d.text(t, "/v1/decisions", ""); strings.Contains(string(page), "sim-") {
		t.Errorf("the store has %s", page)
	}
	expect(t, dir, true, feedArgs(d, "--force", "--days", "1", "--for", "1ms"), "Sent ")
	expect(t, dir, false, []string{"simulate", "--to", "http://" + d.GRPC}, "give the daemon's HTTP address")
	for flags, want := range map[string]string{"--rate 0": "make it 0.01 to", "--rate NaN": "make it 0.01 to", "--for -1s": "such as 30s", "--start 2025-01-01": "use --days"} {
		expect(t, dir, false, feedArgs(d, strings.Fields(flags)...), want)
	}
	expect(t, dir, false, []string{"simulate", "--for", "1s"}, "--for needs --to")
}

func TestSimulateTakesItsKeyFromAVariable(t *testing.T) {
	t.Parallel()
	dir, whole, weak := t.TempDir(), issueKey(t, "whole", "decide,label,read"), issueKey(t, "weak", "decide,read")
	write(t, dir, configName, whole.block+weak.block)
	d := serve(t, dir, "-c", configName)
	const remedy = "Set FRAUDD_KEY to the secret of a key with the roles decide, label and read\n$"
	for header, want := range map[string]string{"": remedy, "wrong": remedy, "two\nlines": remedy, weak.header: `^http.*label.*\n` + remedy, whole.header: "Sent [1-9]"} {
		cmd := exec.CommandContext(t.Context(), "fraudd", feedArgs(d, "--days", "1", "--for", "1ms")...)
		cmd.Env = append(os.Environ(), "FRAUDD_KEY="+strings.TrimPrefix(header, "Bearer "))
		out, err := cmd.CombinedOutput()
		if mustMatch(t, string(out), want); (err == nil) != (header == whole.header) {
			t.Errorf("%v: %s", err, out)
		}
	}
}
