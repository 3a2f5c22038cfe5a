package main

import (
	"encoding/json"
	"net/http"
	"time"

	"github.com/fraudd/fraudd/adapters/telemetry"
	"github.com/fraudd/fraudd/core/deciding"
)

// monitor keeps a daemon's metrics, across reloads.
type monitor struct{ metrics *telemetry.Metrics }

func newMonitor() *monitor { return &monitor{telemetry.New(version())} }

func (m *monitor) watcher() deciding.Watcher { return m.metrics }

// follow is called once the service is open.
func (m *monitor) follow(service *deciding.Service) { m.metrics.Open(service.StoreReady) }

// reloaded is called after each reload, with its error.
func (m *monitor) reloaded(err error) { m.metrics.Reloaded(err) }

// observe is called after each request, with its HTTP pattern and status or its gRPC method and code.
func (m *monitor) observe(route string, status int, took time.Duration) {
	m.metrics.Observe(route, status, took)
}

// handler answers GET /metrics.
func (m *monitor) handler() http.Handler { return m.metrics.Handler() }

// overview is the metrics as the console reads them.
func (m *monitor) overview() ([]byte, error) { return json.Marshal(m.metrics.Snapshot()) }

// meter has a daemon count the work of a scorer that has just started.
func (a *app) meter(r running) {
	if a.monitor == nil {
		return
	}
	a.monitor.metrics.Watch(a.rival, r.scorer, r.plugin)
	if r.scorer.Name != a.Policy.Scorer {
		return
	}
	for _, rule := range a.Rules {
		a.monitor.metrics.Expect(rule.Name)
	}
	if r.scorer.Baseline == nil {
		a.log.Info("drift is not measured, since the scorer has no baseline; fraudd train stores one in a lone model or an ensemble's", "scorer", r.scorer.Name)
	}
}
