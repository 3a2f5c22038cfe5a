package telemetry_test

import (
	"errors"
	"math"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/fraudd/fraudd/adapters/telemetry"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/metric"
	"github.com/fraudd/fraudd/core/policy"
	"github.com/fraudd/fraudd/core/scoring"
	"github.com/fraudd/fraudd/core/scoring/scoringtest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// restarted is a plugin that has been so, that many times.
type restarted int

func (r restarted) Restarts() int { return int(r) }
func (restarted) Shares() bool    { return true }

type rig struct {
	*telemetry.Metrics
	t       testing.TB
	service *scoring.Service
	port    *scoringtest.Sum
}

func open(tb testing.TB) *rig {
	r := &rig{Metrics: telemetry.New("1.2.3"), t: tb}
	r.start("sum", 0.25)
	r.Open(func() error { return nil })
	return r
}

// start watches a scorer whose score is the risk. In its training half the risks were below cut,
// and every country was DE.
func (r *rig) start(name string, cut float32) {
	r.service, r.port = scoringtest.Service()
	halves := &metric.Distribution{Cuts: []float32{cut}, Shares: []float32{0.5, 0.5, 0}, Rows: 10_000, Usual: 0.125}
	model := &scoring.Model{Schema: r.port.Schema, Thresholds: policy.Unfitted(), Baseline: &scoring.Baseline{
		Score:  halves,
		Inputs: map[string]*metric.Distribution{"risk": halves, "country": {Words: []string{"DE"}, Shares: []float32{1, 0, 0}, Rows: 10_000}},
	}}
	r.service.Scorers[0], r.service.Default = scoring.NewScorer(name, r.port, model), name
	r.Watch("", r.service.Scorers[0], restarted(2))
}

// batch has n rows that take turns with the risks, and lack an amount.
func (r *rig) batch(request scoring.Request, n int, country string, risks ...float64) *scoring.Batch {
	b := must(r.service.Begin(request))
	risk, place := must(b.Field("risk")), must(b.Field("country"))
	for i := range n {
		if err := errors.Join(b.AddRow(), b.SetNumber(risk, risks[i%len(risks)]), b.SetText(place, []byte(country))); err != nil {
			r.t.Fatal(err)
		}
	}
	return b
}

func (r *rig) score(n int, country string, risks ...float64) {
	b := r.batch(scoring.Request{}, n, country, risks...)
	defer b.Release()
	if err := b.Score(r.t.Context()); (err == nil) != (r.port.Ready() == nil) {
		r.t.Errorf("scoring gave %v", err)
	}
}

func (r *rig) scrape() string {
	reply := httptest.NewRecorder()
	r.Handler().ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "/metrics", http.NoBody))
	return reply.Body.String()
}

// value is NaN for a series that is absent.
func (r *rig) value(series string) float64 {
	_, rest, found := strings.Cut(r.scrape(), "\nfraudd_"+series+" ")
	if !found {
		return math.NaN()
	}
	return must(strconv.ParseFloat(rest[:strings.IndexByte(rest, '\n')], 64))
}

func (r *rig) want(values map[string]float64) {
	r.t.Helper()
	for series, want := range values {
		if got := r.value(series); got != want && !(math.IsNaN(got) && math.IsNaN(want)) {
			r.t.Errorf("%s is %v, want %v", series, got, want)
		}
	}
}

const (
	riskDrift    = `input_drift{input="risk",rival="",scorer="sum",source="score"}`
	countryDrift = `input_drift{input="country",rival="",scorer="sum",source="score"}`
	scoreDrift   = `score_drift{rival="",scorer="sum",source="score"}`
	driftRows    = `drift_rows{rival="",scorer="sum",source="score"}`
)

func TestEveryRowIsCountedOnce(t *testing.T) {
	r := open(t)
	r.service.UseRules([]policy.Rule{{Name: "odd", When: "risk == 0.125", Decision: fraud.Review}}, nil)
	r.score(10, "DE", 0, 0, 0.125, 1, 0)
	if err := r.batch(scoring.Request{Explain: true}, 1, "DE", 1).Score(t.Context()); err != nil {
		t.Fatal(err)
	}
	r.port.Close()
	r.score(3, "DE", 0.125)
	r.want(map[string]float64{
		`scored_rows_total{decision="legitimate",scorer="sum",stage="sum"}`: 6,
		`scored_rows_total{decision="review",scorer="sum",stage="sum"}`:     2,
		`scored_rows_total{decision="fraudulent",scorer="sum",stage="sum"}`: 3,
		`scored_rows_total{decision="review",scorer="sum",stage=""}`:        3,
		`rule_hits_total{rule="odd",source="score"}`:                        2,
		`degraded_total{source="score"}`:                                    3,
		`lost_scorers_total{rival="",scorer="sum",source="score"}`:          3,
		`missing_inputs_total{input="amount",source="score"}`:               14,
		`missing_inputs_total{input="risk",source="score"}`:                 math.NaN(),
		`stage_rows_total{rival="",scorer="sum"}`:                           14,
		`stage_duration_seconds_count{rival="",scorer="sum"}`:               3,
		`plugin_up{rival="",scorer="sum"}`:                                  0,
	})
}

func TestDecisionsAndRequestsAreCounted(t *testing.T) {
	r := open(t)
	record := &fraud.Record{Outcome: &fraud.Outcome{
		Decision: fraud.Review, Stage: "sum", Rule: "big", Challenger: "next", Degraded: []string{"a", "b"}, Missing: []string{"device"},
		Shadows: []fraud.Shadow{{Name: fraud.Champion, Decision: fraud.Legitimate}},
	}}
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() {
			r.Decided(record)
			r.Shadowed(record)
			r.Unshadowed(2)
			r.Unstored()
			r.Observe("/v1/score", 429, 250*time.Millisecond)
			r.score(200, "DE", 0)
			r.scrape()
		})
	}
	callers.Wait()
	r.want(map[string]float64{
		`decisions_total{challenger="next",decision="review",stage="sum"}`:           8,
		`rule_hits_total{rule="big",source="decisions"}`:                             8,
		`degraded_total{source="decisions"}`:                                         8,
		`lost_scorers_total{rival="next",scorer="b",source="decisions"}`:             8,
		`missing_inputs_total{input="device",source="decisions"}`:                    8,
		`shadow_decisions_total{live="review",shadow="champion",would="legitimate"}`: 8,
		`unshadowed_total`: 16,
		`unstored_total`:   8,
		`requests_total{route="/v1/score",status="429"}`:  8,
		`request_duration_seconds_sum{route="/v1/score"}`: 2,
		driftRows: 1600,
	})
}

func TestAReloadKeepsWhatStaysAndEndsWhatGoes(t *testing.T) {
	r := open(t)
	r.score(1000, "DE", 0)
	r.start("unborn", 0.25)
	r.Reloaded(errors.New("a bad config"))
	r.want(map[string]float64{`last_reload_successful`: 0, `reloads_total{result="failure"}`: 1, `plugin_up{rival="",scorer="sum"}`: 1})

	r.start("sum", 0.25)
	r.Reloaded(nil)
	r.score(500, "DE", 0)
	r.want(map[string]float64{
		`last_reload_successful`: 1, `stage_rows_total{rival="",scorer="sum"}`: 1500, `plugin_restarts_total{rival="",scorer="sum"}`: 4, driftRows: 1500,
	})
	r.start("sum", 0.5)
	r.Reloaded(nil)
	r.want(map[string]float64{driftRows: 0, riskDrift: math.NaN()})

	r.start("other", 0.25)
	r.Reloaded(nil)
	if text := r.scrape(); strings.Contains(text, `"sum"`) || strings.Contains(text, `"unborn"`) || !strings.Contains(text, `"other"`) {
		t.Errorf("got\n%s", text)
	}
}

func TestDriftIsThatOfARecentWindow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := open(t)
		r.score(998, "DE", 0, 0.5)
		r.want(map[string]float64{riskDrift: math.NaN(), scoreDrift: math.NaN()})
		r.score(2, "DE", 0, 0.5)
		r.want(map[string]float64{riskDrift: 0, countryDrift: 0, scoreDrift: 0, `score_drift_usual{rival="",scorer="sum",source="score"}`: 0.125})

		time.Sleep(time.Hour)
		r.score(1000, "new", 0.5)
		if got, want := r.value(riskDrift), 0.25*math.Log(3)-1.0/2000-1.0/10_000; math.Abs(got-want) > 1e-6 || r.value(scoreDrift) != got || r.value(countryDrift) < 3 {
			t.Errorf("the risk drifts by %v, want %v\n%s", got, want, r.scrape())
		}
		for range 2 {
			time.Sleep(time.Hour)
			r.score(1000, "DE", 0, 0.5)
		}
		r.want(map[string]float64{riskDrift: 0, countryDrift: 0})
		r.score(100_000, "DE", 0) // which thins the sample, but not the next span's
		time.Sleep(25 * time.Hour)
		r.want(map[string]float64{riskDrift: math.NaN(), driftRows: 0})
		r.score(100, "DE", 0)
		r.want(map[string]float64{driftRows: 100})
	})
}

func TestASampleWeighsLateRowsLikeEarlyOnes(t *testing.T) {
	r := open(t)
	for _, risk := range []float64{0, 0.5} {
		for range 5000 {
			r.score(10, "DE", risk)
		}
	}
	if drift, rows := r.value(riskDrift), r.value(driftRows); !(drift < 0.01) || rows < 5000 || rows > 12_000 {
		t.Errorf("a drift of %v from %v rows", drift, rows)
	}
}

func TestCountingAllocatesNothing(t *testing.T) {
	r := open(t)
	b, record := r.batch(scoring.Request{}, 1, "DE", 0), &fraud.Record{Outcome: &fraud.Outcome{Decision: fraud.Legitimate, Missing: []string{"device"}}}
	if n := testing.AllocsPerRun(100, func() {
		_ = b.Score(t.Context())
		r.Decided(record)
		r.Observe("/v1/score", http.StatusOK, time.Millisecond)
	}); n > 0 {
		t.Errorf("%v allocations", n)
	}
}
