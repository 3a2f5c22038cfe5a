package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/fraudd/fraudd/adapters/telemetry"
	"github.com/fraudd/fraudd/core/fraud"
)

const alertRules = "../../deploy/alerts.yml"

// samples are those of one scrape, by series.
type samples map[string]float64

func (d *daemon) samples(t *testing.T) samples {
	t.Helper()
	all := make(samples)
	for line := range strings.Lines(string(d.text(t, "/metrics", ""))) {
		if at := strings.LastIndexByte(line, ' '); line[0] != '#' {
			all[line[:at]] = must(strconv.ParseFloat(strings.TrimSpace(line[at:]), 64))
		}
	}
	return all
}

// sum adds up the series that match a pattern.
func (s samples) sum(pattern string) (sum float64) {
	matches := regexp.MustCompile("^fraudd_" + pattern).MatchString
	for series, value := range s {
		if matches(series) {
			sum += value
		}
	}
	return sum
}

// awaitSum scrapes until the series that match a pattern add up to want.
func (d *daemon) awaitSum(t *testing.T, pattern string, want float64) samples {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		if s := d.samples(t); s.sum(pattern) == want {
			return s
		} else if time.Now().After(deadline) {
			t.Fatalf("%s is %v, want %v", pattern, s.sum(pattern), want)
		}
	}
}

func needPromtool(t *testing.T) {
	t.Helper()
	if _, err := exec.LookPath("promtool"); err != nil {
		t.Skip("promtool is not on the PATH")
	}
}

func TestMetricsFollowADaemonThroughFailuresAndReloads(t *testing.T) {
	const payments, trial = 1000, `
shadow "trial" { scorer = "kestrel" }
rule "huge" {
  when     = "amount > 990"
  decision = "review"
}`
	dir := t.TempDir()
	write(t, dir, "fraudd.hcl", trial)
	d := serve(t, dir, "-c", "fraudd.hcl")
	plugins := d.children(t)
	d.post(t, readmeRequest(t))
	for i := range payments {
		d.text(t, "/v1/decisions", fmt.Sprintf(`{"id": "p%d", "account": "a%d", "amount": %d}`, i, i%300, i+1))
	}
	s := d.awaitSum(t, `(shadow_decisions|unshadowed)_total`, payments)
	for pattern, want := range map[string]float64{
		`decisions_total`:                              payments,
		`requests_total{route="/v1/decisions"`:         payments,
		`rule_hits_total.*"huge"`:                      10,
		`scored_rows_total.*stage="kestrel"`:           1,
		`stage_rows_total{rival="",scorer="kestrel"}`:  payments + 1,
		`stage_rows_total{rival="trial"`:               s.sum(`shadow_decisions_total`),
		`stage_cleared_rows_total`:                     s.sum(`(decisions|scored_rows)_total.*stage="kestrel"`),
		`stage_rows_total{rival="",scorer="ensemble"}`: s.sum(`decisions_total.*stage="ensemble"`),
		`missing_inputs_total{input="device"`:          payments,
		`plugin_(up|shared_memory)`:                    2 * float64(len(plugins)),
		`store_up`:                                     1,
	} {
		if got := s.sum(pattern); got != want {
			t.Errorf("%s is %v, want %v", pattern, got, want)
		}
	}
	digest := must(starterModel("trees")).Digest()
	if s.sum(`model_info{digest="`+digest+`"`) != 1 || s["go_goroutines"] == 0 || runtime.GOOS == "linux" && s["process_open_fds"] == 0 {
		t.Errorf("got %v", s)
	}
	wantAllExported(t, d)
	t.Run("promtool", func(t *testing.T) {
		needPromtool(t)
		check := exec.CommandContext(t.Context(), "promtool", "check", "metrics")
		check.Stdin = bytes.NewReader(d.text(t, "/metrics", ""))
		if out, err := check.CombinedOutput(); err != nil {
			t.Errorf("%v\n%s", err, out)
		}
	})

	signal := func(pid int, signal syscall.Signal) {
		if err := syscall.Kill(pid, signal); err != nil {
			t.Fatal(err)
		}
	}
	signal(plugins[0], syscall.SIGKILL)
	d.awaitSum(t, `plugin_restarts_total`, 1)
	write(t, dir, "fraudd.hcl", "nonsense")
	signal(d.Process.Pid, syscall.SIGHUP)
	d.awaitSum(t, `last_reload_successful`, 0)
	write(t, dir, "fraudd.hcl", "")
	signal(d.Process.Pid, syscall.SIGHUP)
	d.awaitSum(t, `reloads_total{result="success"}`, 1)
	after := d.awaitSum(t, `.*"(trial|huge)"`, 0)
	if after.sum(`decisions_total`) != payments || after.sum(`drift_rows`) != payments+1 || after.sum(`last_reload_successful`) != 1 {
		t.Errorf("after a reload: %v", after)
	}
}

// wantAllExported looks for each metric that the manual or an alert names, in a daemon's and in
// others that have met trouble.
func wantAllExported(t *testing.T, d *daemon) {
	t.Helper()
	troubled, reply := telemetry.New(""), httptest.NewRecorder()
	troubled.Observe("/v1/score", http.StatusServiceUnavailable, time.Second)
	troubled.Decided(&fraud.Record{Outcome: &fraud.Outcome{Degraded: []string{"trees"}}})
	troubled.Handler().ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "/metrics", http.NoBody))
	exported := append(d.text(t, "/metrics", ""), reply.Body.Bytes()...)
	for _, file := range []string{alertRules, "../../docs/monitoring.md"} {
		for _, name := range regexp.MustCompile(`fraudd_\w+`).FindAllString(string(must(os.ReadFile(file))), -1) {
			if !regexp.MustCompile(`\n` + name + `(_sum)?[{ ]`).Match(exported) {
				t.Errorf("%s names %s, which is not exported", file, name)
			}
		}
	}
}

func TestEachExampleAlertFiresOnlyPastItsLimit(t *testing.T) {
	needPromtool(t)
	runIn(t, ".", "promtool", "check", "rules", alertRules)
	runIn(t, ".", "promtool", "test", "rules", "testdata/alerts_test.yml")
}

// wantAlerts has promtool run the example rules on a scrape that stays the same for two hours.
// Those that fire must be for the drift of just these inputs, whatever the score does if any do.
func wantAlerts(t *testing.T, s samples, inputs ...string) {
	t.Helper()
	var file strings.Builder
	fmt.Fprintf(&file, "rule_files: [%q]\ntests:\n- interval: 1m\n  input_series:\n", must(filepath.Abs(alertRules)))
	for series, value := range s {
		if strings.HasPrefix(series, "fraudd_") {
			fmt.Fprintf(&file, "  - {series: %q, values: '%f+0x120'}\n", series, value)
		}
	}
	query, firing := `ALERTS`, ""
	for _, input := range inputs {
		query = `sum by (alertname, input) (ALERTS{alertstate="firing", alertname!="FrauddScoreDrift"})`
		firing += fmt.Sprintf(`{labels: '{alertname="FrauddInputDrift", input=%q}', value: 1},`, input)
	}
	fmt.Fprintf(&file, "  promql_expr_test:\n  - {expr: %q, eval_time: 2h, exp_samples: [%s]}\n", query, firing)
	dir := t.TempDir()
	write(t, dir, "test.yml", file.String())
	if out, err := exec.CommandContext(t.Context(), "promtool", "test", "rules", filepath.Join(dir, "test.yml")).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestOnlyShiftedTrafficTripsTheDriftAlert(t *testing.T) {
	needPromtool(t)
	dir := trained(t)
	for input, shift := range map[string]func(row []any){
		"amount": func(row []any) { row[1] = row[1].(float64) * 100 },
		"risk":   func(row []any) { row[0] = row[0].(float64) + 1.25 }, // its standard deviation
		"channel": func(row []any) {
			if row[2] == "phone" {
				row[2] = "app"
			}
		},
	} {
		t.Run(input, func(t *testing.T) {
			d := serve(t, dir, "-c", "m/fraudd.hcl")
			send := func(n int, seed uint64, change func([]any)) samples {
				var rows [][]any
				for _, r := range records([]byte(cards(n, seed)))[1:] {
					rows = append(rows, []any{must(strconv.ParseFloat(r[1], 64)), must(strconv.ParseFloat(r[2], 64)), r[3]})
					change(rows[len(rows)-1])
				}
				d.text(t, "/v1/score", fmt.Sprintf(`{"columns": ["risk", "amount", "channel"], "rows": %s}`, must(json.Marshal(rows))))
				return d.samples(t)
			}
			honest := send(1000, 2, func([]any) {})
			if _, measured := honest[`fraudd_score_drift{rival="",scorer="kestrel",source="score"}`]; !measured {
				t.Fatalf("no drift is measured: %v", honest)
			}
			wantAlerts(t, honest)
			wantAlerts(t, send(6000, 3, shift), input)
		})
	}
}

func TestAModelWithNoBaselineReportsNoDrift(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "fraudd.hcl", `policy { scorer = "kestrel" }`)
	d := serve(t, dir, "-c", "fraudd.hcl")
	d.post(t, readmeRequest(t))
	s := d.samples(t)
	if d.stop(t, syscall.SIGTERM); s.sum(`scored_rows_total`) != 1 || s.sum(`drift_rows`) != 0 || strings.Count(d.log.String(), "drift is not measured") != 1 {
		t.Errorf("got %v\n%s", s, &d.log)
	}
}
