// Package telemetry keeps a daemon's Prometheus metrics.
package telemetry

import (
	"net/http"
	"runtime"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// The sources of rows.
const (
	ofPayments = "decisions"
	ofRows     = "score"
)

// Metrics outlast a daemon's reloads. They are safe for concurrent use, but one goroutine at a
// time starts a config: it calls Watch and Expect, and then Open or Reloaded.
type Metrics struct {
	registry *prometheus.Registry
	families []interface{ retire(gone func(string) bool) }

	decisions, scoredRows, ruleHits, missing, degraded, lost *counters
	shadows, unshadowed, unstored, reloads                   *counters
	stageRows, stageCleared, requests                        *counters
	stageTime, requestTime                                   *histograms
	routes                                                   memo[answer, route]
	started                                                  time.Time
	trend                                                    trend

	// inForce is nil until the daemon is open. next is the config that is being started.
	inForce atomic.Pointer[lineup]
	next    *lineup
}

// New returns the metrics of a fraudd of that version.
func New(version string) *Metrics {
	m := &Metrics{registry: prometheus.NewRegistry(), next: newLineup(), started: time.Now()}
	m.decisions = m.counters("fraudd_decisions_total", "Payments decided and stored, without repeats.", "decision", "stage", "challenger")
	m.scoredRows = m.counters("fraudd_scored_rows_total", "Rows of ready features answered.", "decision", "stage", "scorer")
	m.ruleHits = m.counters("fraudd_rule_hits_total", "Payments and rows that a rule settled.", "source", "rule")
	m.missing = m.counters("fraudd_missing_inputs_total", "Payments and rows that lacked an input which training always had.", "source", "input")
	m.degraded = m.counters("fraudd_degraded_total", "Payments and rows that did without any scorer.", "source")
	m.lost = m.counters("fraudd_lost_scorers_total", "Payments and rows that did without this scorer.", "source", "scorer", "rival")
	m.shadows = m.counters("fraudd_shadow_decisions_total", "What a shadow would have decided, beside the live decision.", "shadow", "live", "would")
	m.unshadowed = m.counters("fraudd_unshadowed_total", "Payments that went without their shadows.")
	m.unstored = m.counters("fraudd_unstored_total", "Requests for a decision that the store failed.")
	m.reloads = m.counters("fraudd_reloads_total", "Reloads of the config.", "result")
	m.stageRows = m.counters("fraudd_stage_rows_total", "Rows sent to a scorer's plugin.", "scorer", "rival")
	m.stageCleared = m.counters("fraudd_stage_cleared_rows_total", "Rows that a scorer settled as a pre-filter.", "scorer", "rival")
	m.stageTime = m.histograms("fraudd_stage_duration_seconds", "Time of a call to a scorer's plugin, queueing included.", "scorer", "rival")
	m.requests = m.counters("fraudd_requests_total", "Requests answered, by HTTP status or gRPC code.", "route", "status")
	m.requestTime = m.histograms("fraudd_request_duration_seconds", "Time taken to answer a request.", "route")

	// A series that first appears at 1 has no rate, so those that alerts need start at 0.
	for f, all := range map[*counters][]labels{
		m.degraded: {{ofPayments}, {ofRows}}, m.reloads: {{"success"}, {"failure"}}, m.unshadowed: {{}}, m.unstored: {{}},
	} {
		for _, values := range all {
			f.of(values)
		}
	}
	build := prometheus.NewGauge(prometheus.GaugeOpts{
		Name: "fraudd_build_info", Help: "Always 1.", ConstLabels: prometheus.Labels{"version": version, "goversion": runtime.Version()},
	})
	build.Set(1)
	m.registry.MustRegister(build, newState(&m.inForce), collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return m
}

// Handler answers a scrape.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError})
}

type answer struct {
	route  string
	status int
}

type route struct {
	count prometheus.Counter
	time  prometheus.Observer
}

// Observe counts a request. pattern is one of a fixed few, and never a client's own text.
func (m *Metrics) Observe(pattern string, status int, took time.Duration) {
	r, ok := m.routes.load(answer{pattern, status})
	if !ok {
		r = route{m.requests.of(labels{pattern, strconv.Itoa(status)}), m.requestTime.of(labels{pattern})}
		m.routes.change(func(all map[answer]route) { all[answer{pattern, status}] = r })
	}
	r.count.Inc()
	r.time.Observe(took.Seconds())
}
